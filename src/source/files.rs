//! Files, folders, globs and standard input.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::decode::{archive, file_names};
use super::watched::{Stamp, Watched};
use super::{ByteStream, Input};
use crate::base::disk::MANIFEST;
use crate::base::error::{Error, ErrorContext, Result};
use crate::base::place::Place;
use crate::base::words;
use crate::project::{FileChoice, Reading};

const STANDARD_INPUT: &str = "standard input";

/// The inputs that `paths` name, in that order and by name within each. No file comes twice.
pub fn expand(paths: &[String], folder: &Path, reading: &Reading) -> Result<Vec<Input>> {
    let members = archive::members(reading)?;
    let mut inputs = Vec::new();
    let mut seen = HashSet::default();
    let mut has_standard_input = false;
    for path in paths {
        if Place::parse(path) == Place::Standard {
            if !has_standard_input {
                inputs.push(Input::stream(STANDARD_INPUT, standard_input()?));
                has_standard_input = true;
            }
            continue;
        }
        for file in matching(path, folder, members.as_ref())? {
            if seen.insert(std::path::absolute(&file).cannot("read", &file)?) {
                inputs.extend(archive::unpack(input(file)?, reading)?.inputs);
            }
        }
    }
    if inputs.is_empty() {
        return Err(Error::new("the source names no files"));
    }
    Ok(inputs)
}

/// A file that the shell has opened for us can change like any other.
#[cfg(unix)]
fn standard_input() -> Result<ByteStream> {
    use std::os::fd::AsFd;
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(Box::new(file));
    }
    Ok(Box::new(Watched::new(file, STANDARD_INPUT, Stamp::of(&metadata))?))
}

#[cfg(not(unix))]
fn standard_input() -> Result<ByteStream> {
    Ok(Box::new(io::stdin()))
}

/// A path is a glob only if no file has that very name.
fn matching(path: &str, folder: &Path, members: Option<&FileChoice>) -> Result<Vec<PathBuf>> {
    let full = folder.join(path);
    let mut files = if full.is_dir() {
        members.map_or_else(|| in_folder(&full), |members| members_of(&full, members))?
    } else if path.contains(['*', '?', '[']) && !full.exists() {
        matching_glob(path, folder)?
    } else {
        vec![full]
    };
    files.sort();
    Ok(files)
}

fn matching_glob(glob: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(glob);
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let matches = glob::glob_with(&pattern.to_string_lossy(), options)
        .context(|| format!("bad glob `{glob}`"))?;
    let mut files = Vec::new();
    for found in matches {
        let found = found.context(|| format!("cannot list `{glob}`"))?;
        if !found.is_dir() {
            files.push(found);
        }
    }
    if files.is_empty() {
        return Err(Error::new(format!("no file matches {}", folder.join(glob).display())));
    }
    Ok(files)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for name in names_in(folder).cannot("list", folder)? {
        let file = folder.join(&name);
        if file_names::is_input(&name.to_string_lossy()) && !file.is_dir() {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(Error::new(format!("the folder {} holds no JSON files", folder.display()))
            .with_help("`--members '**'` takes subfolders, and a glob such as `folder/**/*.txt` other extensions too"));
    }
    Ok(files)
}

fn members_of(folder: &Path, members: &FileChoice) -> Result<Vec<PathBuf>> {
    let mut files = at_any_depth(folder)?;
    files.retain(|file| {
        archive::is_member(members, &file.strip_prefix(folder).unwrap_or(file).to_string_lossy())
    });
    if files.is_empty() {
        return Err(Error::new(format!("`members` picks no file in {}", folder.display())));
    }
    Ok(files)
}

/// Apart from hidden ones, and those that a run has written. A link to a folder is not followed,
/// since it may lead in a circle.
fn at_any_depth(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for name in names_in(folder).cannot("list", folder)? {
        let path = folder.join(&name);
        if name.to_string_lossy().starts_with('.') {
            continue;
        }
        if !path.is_dir() {
            files.push(path);
        } else if !path.is_symlink() && !path.join(MANIFEST).exists() {
            files.extend(at_any_depth(&path)?);
        }
    }
    Ok(files)
}

/// Whether a folder has inputs in its subfolders, which are read only as `members`.
pub fn has_deeper_inputs(folder: &Path) -> bool {
    let is_deeper = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        *file != folder.join(&*name) && file_names::is_input(&name)
    };
    folder.is_dir() && at_any_depth(folder).is_ok_and(|files| files.iter().any(is_deeper))
}

fn names_in(folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    // The current folder may be the empty path, which cannot be listed.
    fs::read_dir(folder.join("."))?.map(|entry| Ok(entry?.file_name())).collect()
}

fn input(file: PathBuf) -> Result<Input> {
    let name = file.display().to_string();
    let metadata = match fs::metadata(&file).cannot("read", &file) {
        Ok(metadata) => metadata,
        Err(error) => {
            let help = similar_name(&file).map(|similar| format!("did you mean {similar}?"));
            return Err(error.with_any_help(help));
        }
    };
    // A pipe or a device gives its bytes only once.
    if !metadata.is_file() {
        return Ok(Input::stream(&name, Box::new(File::open(&file).cannot("read", &file)?)));
    }
    let stamp = Stamp::of(&metadata);
    let path = file.clone();
    let mut input = Input::new(&name, move || Ok(Box::new(Watched::open(&path, stamp)?)));
    input.file = Some(file);
    if !file_names::is_compressed(&name) {
        input.size = Some(metadata.len());
    }
    Ok(input)
}

/// The name beside `missing` that is one or two slips away from it.
fn similar_name(missing: &Path) -> Option<String> {
    let typed = missing.file_name()?.to_string_lossy();
    let siblings = names_in(missing.parent()?).ok()?;
    let nearest = words::nearest(&typed, siblings.iter().filter_map(|name| name.to_str()))?;
    let slips = strsim::damerau_levenshtein(&typed.to_lowercase(), &nearest.to_lowercase());
    // A link that leads nowhere is there under the very name.
    if slips > 2 || nearest == typed {
        return None;
    }
    Some(nearest.to_owned())
}
