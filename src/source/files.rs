//! Files, folders, globs and standard input.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::decode::{archive, file_names};
use super::watched::{Stamp, Watched};
use super::{ByteStream, Input};
use crate::base::error::{Context, Error, Result};
use crate::base::words;

fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The inputs that `paths` name, in that order and by name within each. No file comes twice.
pub fn expand(paths: &[String], folder: &Path) -> Result<Vec<Input>> {
    let (mut inputs, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for path in paths {
        if path == "-" {
            if seen.insert(path.into()) {
                inputs.push(Input::stream("standard input", standard_input()?));
            }
            continue;
        }
        for file in matching(path, folder)? {
            if seen.insert(std::path::absolute(&file).cannot("read", &file)?) {
                inputs.extend(archive::entries(input(file)?)?);
            }
        }
    }
    if inputs.is_empty() { Err(Error::new("the source names no files")) } else { Ok(inputs) }
}

/// A file that the shell has opened for us can change like any other.
#[cfg(unix)]
fn standard_input() -> Result<ByteStream> {
    use std::os::fd::AsFd;
    let file = File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(Box::new(file));
    }
    Ok(Box::new(Watched::new(file, "standard input", Stamp::of(&metadata))?))
}

#[cfg(not(unix))]
fn standard_input() -> Result<ByteStream> {
    Ok(Box::new(std::io::stdin()))
}

fn matching(path: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let full = folder.join(path);
    let mut files = if full.is_dir() {
        in_folder(&full)?
    } else if is_glob(path) && !full.exists() {
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(path);
        let options = glob::MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let found = glob::glob_with(&pattern.to_string_lossy(), options)
            .context(|| format!("bad glob `{path}`"))?;
        let found =
            found.collect::<Result<Vec<_>, _>>().context(|| format!("cannot list `{path}`"))?;
        let files: Vec<_> = found.into_iter().filter(|it| !it.is_dir()).collect();
        if files.is_empty() {
            return Err(Error::new(format!("no file matches {}", full.display())));
        }
        files
    } else {
        vec![full]
    };
    files.sort();
    Ok(files)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_input = |file: &PathBuf| {
        file.file_name().is_some_and(|name| file_names::is_input(&name.to_string_lossy()))
            && !file.is_dir()
    };
    let files: Vec<_> = list(folder).cannot("list", folder)?.into_iter().filter(is_input).collect();
    if files.is_empty() {
        return Err(Error::new(format!("the folder {} holds no JSON files", folder.display()))
            .with_help("a glob such as `folder/**/*.txt` takes other extensions and subfolders"));
    }
    Ok(files)
}

fn list(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    fs::read_dir(folder.join("."))?.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
}

fn input(file: PathBuf) -> Result<Input> {
    let name = file.display().to_string();
    let metadata = fs::metadata(&file).cannot("read", &file).map_err(|error| {
        let siblings = list(file.parent().unwrap_or(&file)).unwrap_or_default();
        let names = siblings.iter().filter_map(|it| it.file_name()?.to_str());
        let own = file.file_name().unwrap_or_default().to_string_lossy();
        match words::nearest(&own, names).filter(|near| {
            strsim::damerau_levenshtein(&own.to_lowercase(), &near.to_lowercase()) < 3
                && **near != own
        }) {
            Some(near) => error.with_help(format!("did you mean {near}?")),
            None => error,
        }
    })?;
    if !metadata.is_file() {
        return Ok(Input::stream(&name, Box::new(File::open(&file).cannot("read", &file)?)));
    }
    let (opened, stamp) = (file.clone(), Stamp::of(&metadata));
    let input = Input::new(&name, move || Ok(Box::new(Watched::open(&opened, stamp)?)));
    Ok(Input {
        size: Some(metadata.len()).filter(|_| !file_names::is_compressed(&name)),
        file: Some(file),
        ..input
    })
}

/// Gives the work of moving `files` into `folder`. One that has changed by then stays where it is,
/// and none replaces a file that was moved earlier.
pub fn move_files(mut files: Vec<PathBuf>, folder: PathBuf) -> impl FnOnce() -> Result<()> {
    let state = |file: &PathBuf| Stamp::of_file(file);
    files.dedup();
    let states: Vec<_> = files.iter().map(state).collect();
    move || {
        fs::create_dir_all(&folder).cannot("make", &folder)?;
        let moved = files.iter().zip(states).map(|(file, before)| {
            if state(file) != before {
                return Err(Error::new(format!("{} changed during the run", file.display())));
            }
            let (_, target) = crate::base::disk::create_unused(
                &folder.join(file.file_name().unwrap_or_default()),
            )
            .cannot("move", file)?;
            // Renaming fails across file systems.
            fs::rename(file, &target)
                .or_else(|_| fs::copy(file, &target).and_then(|_| fs::remove_file(file)))
                .cannot("move", file)
        });
        moved.collect::<Vec<_>>().into_iter().collect()
    }
}
