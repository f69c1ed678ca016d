//! Compressed inputs and archives, and what a file's name says about it.

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::sync::{Arc, Mutex};

use super::{Input, Reader};
use crate::error::{Context, Error, Result};
use crate::sync::lock;

const JSON: [&str; 5] = ["json", "jsonl", "ndjson", "geojson", "har"];
const YAML: [&str; 2] = ["yaml", "yml"];
const COMPRESSED: [&str; 2] = ["gz", "zst"];

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn is_compressed(name: &str) -> bool {
    has_extension(name, &COMPRESSED)
}

pub fn is_yaml(name: &str) -> bool {
    let name =
        name.split_once('?').filter(|_| name.contains("://")).map_or(name, |(place, _)| place);
    has_extension(
        name.rsplit_once('.').filter(|_| is_compressed(name)).map_or(name, |(inner, _)| inner),
        &YAML,
    )
}

/// Whether a file of this name is read when its folder, archive or message is.
pub fn is_input(name: &str) -> bool {
    !name.starts_with('.')
        && [&JSON[..], &YAML, &COMPRESSED, &["zip"]]
            .iter()
            .any(|extensions| has_extension(name, extensions))
}

pub fn decompressed(mut raw: Reader, name: &str) -> Result<Reader> {
    let mut start = Vec::new();
    (&mut raw).take(4).read_to_end(&mut start).context(|| format!("cannot read {name}"))?;
    let whole = Cursor::new(start.clone()).chain(raw);
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => {
            Box::new(flate2::bufread::MultiGzDecoder::new(BufReader::with_capacity(1 << 17, whole)))
        }
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        [b'P', b'K', 3, 4] => {
            return Err(Error::new(format!("{name} is a zip archive, not JSON"))
                .with_help("an archive is unpacked if it is a file whose name ends in .zip"));
        }
        _ => Box::new(whole),
    })
}

/// The inputs in a zip archive, by name; or any other input itself.
pub fn entries(input: Input) -> Result<Vec<Input>> {
    if !has_extension(input.name.split('?').next().unwrap_or_default(), &["zip"]) {
        return Ok(vec![input]);
    }
    let failed = || format!("cannot read the archive {}", input.name);
    let file = match input.file.as_ref() {
        Some(file) => std::fs::File::open(file).context(failed)?,
        None => copied(&mut input.open_raw(false)?).context(failed)?,
    };
    let archive = zip::ZipArchive::new(file).context(failed)?;
    let mut names: Vec<_> = archive
        .file_names()
        .map(|name| name.map(String::from))
        .zip(0..)
        .map(|(name, index)| name.map(|name| (name, index)))
        .collect::<Result<_, _>>()
        .context(failed)?;
    names.retain(|(name, _)| name.rsplit(['/', '\\']).next().is_some_and(is_input));
    names.sort();
    if names.is_empty() {
        return Err(Error::new(format!("the archive {} holds no JSON files", input.name)));
    }
    let archive = Arc::new(Mutex::new(archive));
    let entry = |(name, index): (String, usize)| {
        let (archive, name) = (archive.clone(), format!("{}/{name}", input.name));
        let failed = format!("cannot read {name}");
        // An entry borrows its archive, so it is copied out to be read on its own.
        let open = move || {
            Ok(Box::new(
                copied(&mut lock(&archive).by_index(index).context(|| failed.clone())?)
                    .context(|| failed.clone())?,
            ) as Reader)
        };
        Input { file: input.file.clone(), ..Input::new(&name, open) }
    };
    Ok(names.into_iter().map(entry).collect())
}

fn copied(content: &mut dyn Read) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    io::copy(content, &mut file)?;
    file.rewind().map(|()| file)
}
