//! The inputs in a zip archive.

use std::io::{self, BufReader, Read, Seek};
use std::sync::{Arc, Mutex};

use super::file_names::{has_extension, is_input};
use crate::base::error::{Context, Error, Result};
use crate::base::sync::lock;
use crate::source::watched::{Stamp, Watched};
use crate::source::{ByteStream, Input};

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
