//! Compressed inputs and archives, and what a file's name says about it.

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::sync::{Arc, Mutex};

use crate::base::error::{Context, Error, Result};
use crate::base::place::Place;
use crate::base::sync::lock;
use crate::source::watched::{Stamp, Watched};
use crate::source::{ByteStream, Input};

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
    let name = Place::parse(name).without_query();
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

pub fn decompressed(mut raw: ByteStream, name: &str) -> Result<ByteStream> {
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
    Ok(unpacked(input)?.inputs)
}

pub struct Unpacked {
    pub inputs: Vec<Input>,
    /// The names of the archive's other files, apart from those that a system leaves everywhere.
    pub others: Vec<String>,
}

/// Like `entries`, but also tells what is not read.
pub fn unpacked(input: Input) -> Result<Unpacked> {
    if !has_extension(input.name.split('?').next().unwrap_or_default(), &["zip"]) {
        return Ok(Unpacked { inputs: vec![input], others: Vec::new() });
    }
    let failed = || format!("cannot read the archive {}", input.name);
    let file = match input.file.as_ref() {
        Some(file) => std::fs::File::open(file).context(failed)?,
        None => copied(&mut input.open_raw(false)?).context(failed)?,
    };
    let stamp = Stamp::of(&file.metadata().context(failed)?);
    let file = BufReader::with_capacity(1 << 16, Watched::new(file, &input.name, stamp)?);
    let archive = zip::ZipArchive::new(file).context(failed)?;
    // The library shows only one of them, and which was meant is not for us to say.
    if archive.has_duplicate_names() {
        return Err(Error::new(format!("the archive {} has two entries of one name", input.name))
            .with_help("unpack it and keep the right one, or both under different names"));
    }
    let (mut names, mut others) = (Vec::new(), Vec::new());
    for (index, name) in archive.file_names().enumerate() {
        let name = name.context(failed)?.into_owned();
        match Entry::named(&name) {
            Entry::Input => names.push((name, index)),
            Entry::Other => others.push(name),
            Entry::Litter => {}
        }
    }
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
            ) as ByteStream)
        };
        Input { file: input.file.clone(), ..Input::new(&name, open) }
    };
    Ok(Unpacked { inputs: names.into_iter().map(entry).collect(), others })
}

#[derive(Debug, PartialEq, Eq)]
enum Entry {
    Input,
    Other,
    /// A folder, or what a system has noted about the files.
    Litter,
}

impl Entry {
    fn named(path: &str) -> Entry {
        let mut parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "." | ".."));
        let name = parts.next_back().unwrap_or_default();
        let folders: Vec<_> = parts.collect();
        let is_litter = matches!(name, "" | ".DS_Store" | "Thumbs.db") || name.starts_with("._");
        if is_litter || folders.contains(&"__MACOSX") {
            Entry::Litter
        } else if is_input(name) && !folders.iter().any(|folder| folder.starts_with('.')) {
            Entry::Input
        } else {
            Entry::Other
        }
    }
}

fn copied(content: &mut dyn Read) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    io::copy(content, &mut file)?;
    file.rewind().map(|()| file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_hidden_in_an_archive_is_an_input() {
        for (path, expected) in [
            ("a.json", Entry::Input),
            ("./in/a.yaml", Entry::Input),
            ("in/a.pdf", Entry::Other),
            ("in/.a.json", Entry::Other),
            ("in\\.cache\\a.json", Entry::Other),
            ("in.json/", Entry::Litter),
            ("__MACOSX/in/a.json", Entry::Litter),
        ] {
            assert_eq!(Entry::named(path), expected, "{path}");
        }
    }
}
