//! The files of one run. They appear together, and replace those of the run before as a set.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::legal::file_stems;
use super::sink::Sink;
use super::staging::Staging;
use super::{Committed, Committing};
use crate::error::{Context, Error, Result};

/// Lists the files that Rowsmith wrote in a folder, since it may replace or remove no others.
/// Locking it keeps two runs from swapping at once.
const MANIFEST: &str = ".rowsmith";
const MOST_OPEN_FILES: usize = 100;

/// Where a file format writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Folder(PathBuf),
    File(PathBuf),
    Stdout,
}

pub enum FileSet {
    Folder(Staging, Vec<String>),
    File(Staging, PathBuf),
    Stdout,
}

#[derive(Serialize, Deserialize)]
struct Written {
    files: Vec<String>,
    has_rows: bool,
}

impl FileSet {
    /// Gives a sink for each of `tables`. None may be one of `inputs`.
    pub fn create(
        to: &Destination,
        tables: &[&String],
        extension: &str,
        inputs: &[PathBuf],
    ) -> Result<(FileSet, Vec<Sink>)> {
        if let ([_, _, ..], Destination::File(_) | Destination::Stdout) = (tables, to) {
            let names: Vec<_> = tables.iter().take(6).map(|name| &name[..]).collect();
            let message = format!(
                "there are {} tables ({}), and this target takes one",
                tables.len(),
                names.join(", ") + if tables.len() > names.len() { ", …" } else { "" }
            );
            return Err(Error::usage(message).with_help(
                "name a folder, pick one with `--table`, or detect one flat table with `--arrays rows`",
            ));
        }
        let (set, paths) = match to {
            Destination::Stdout => return Ok((FileSet::Stdout, vec![Sink::stdout()])),
            Destination::File(file) => {
                let (set, staged) = FileSet::single(file, inputs)?;
                (set, vec![(staged, file.clone())])
            }
            Destination::Folder(folder) => {
                let names: Vec<_> = file_stems(tables.iter().copied())
                    .iter()
                    .map(|stem| format!("{stem}.{extension}"))
                    .collect();
                names.iter().try_for_each(|name| spare_inputs(&folder.join(name), inputs))?;
                let staging = Staging::new(folder).cannot("write to", folder)?;
                if folder.join(MANIFEST).exists() {
                    let (_lock, earlier) = open_manifest(&staging).cannot("write to", folder)?;
                    spare_strangers(folder, &names, &earlier)?;
                    let own_output = earlier
                        .iter()
                        .flat_map(|set| &set.files)
                        .try_for_each(|name| spare_inputs(&folder.join(name), inputs));
                    own_output.map_err(|error| error.with_help("an earlier run wrote it; keep the input and the output in different folders"))?;
                } else {
                    staging.clear_leftovers(false).cannot("write to", folder)?;
                    // Another run that is swapping right now has made its manifest by now.
                    spare_strangers(folder, &names, &[]).or_else(|error| {
                        folder.join(MANIFEST).exists().then_some(()).ok_or(error)
                    })?;
                }
                let paths =
                    names.iter().map(|name| (staging.path(name), folder.join(name))).collect();
                (FileSet::Folder(staging, names), paths)
            }
        };
        let keep_open = paths.len() <= MOST_OPEN_FILES;
        let sinks = paths.into_iter().map(|(staged, shown)| {
            Sink::create(staged, shown.display().to_string(), keep_open).cannot("write", &shown)
        });
        Ok((set, sinks.collect::<Result<_>>()?))
    }

    /// A set of the one file `file`, and where to build it.
    pub fn single(file: &Path, inputs: &[PathBuf]) -> Result<(FileSet, PathBuf)> {
        spare_inputs(file, inputs)?;
        let real = fs::canonicalize(file).unwrap_or(file.to_owned());
        let (folder, name) =
            (real.parent().unwrap_or(Path::new("")), real.file_name().unwrap_or_default());
        let staging = Staging::new(folder)
            .and_then(|it| it.clear_leftovers(false).map(|()| it))
            .cannot("write", file)?;
        let staged = staging.path(name);
        Ok((FileSet::File(staging, name.into()), staged))
    }

    /// For a file that is changed in place once it exists: a set to build it in if it does not,
    /// and the file to open.
    pub fn new_or_existing(file: &Path) -> Result<(Option<FileSet>, PathBuf)> {
        let (set, staged) = FileSet::single(file, &[])?;
        // Two runs must not both take the file for new.
        while let (FileSet::File(staging, name), false) = (&set, file.exists()) {
            std::fs::File::create(&staged).cannot("write", file)?;
            if !staging.has_rival(name).cannot("write", file)? && !file.exists() {
                return Ok((Some(set), staged));
            }
            fs::remove_file(&staged).cannot("write", file)?;
            std::thread::sleep(std::time::Duration::from_millis(
                20 + u64::from(std::process::id() % 50),
            ));
            staging.clear_leftovers(false).cannot("write", file)?;
        }
        Ok((None, file.to_owned()))
    }

    pub fn commit(
        self,
        sinks: impl IntoIterator<Item = Sink>,
        run: &Committing,
    ) -> Result<Committed> {
        sinks.into_iter().try_for_each(|mut sink| sink.finish())?;
        match self {
            FileSet::Stdout => {}
            FileSet::File(staging, name) => {
                let target = staging.folder.join(&name);
                let size = |file: &Path| fs::metadata(file).map_or(0, |it| it.len());
                // Without a manifest, being larger than headers alone is the sign of rows.
                let headers = if run.has_records { 0 } else { size(&staging.path(&name)) };
                run.guard(size(&target) > headers, target.display())?;
                staging.replace(name).cannot("write", &target)?;
            }
            FileSet::Folder(staging, names) => {
                return Ok(Committed {
                    removed: commit_folder(staging, names, run)?,
                    ..Committed::default()
                });
            }
        }
        Ok(Committed::default())
    }
}

/// Gives the files of the earlier run that have no successor, and so are gone.
fn commit_folder(
    mut staging: Staging,
    names: Vec<String>,
    run: &Committing,
) -> Result<Vec<String>> {
    let folder = staging.folder.clone();
    let (mut manifest, earlier) = open_manifest(&staging).cannot("write to", &folder)?;
    spare_strangers(&folder, &names, &earlier)?;
    let mut all_so_far = serde_json::to_value(&earlier).unwrap_or_default();
    // Two projects may share a folder; a set is this project's if a first table is in both.
    let is_own = |set: &Written| {
        set.files.contains(&names[0])
            || set.files.first().is_some_and(|first| names.contains(first))
    };
    let (replaced, mut kept): (Vec<_>, Vec<_>) = earlier.into_iter().partition(is_own);
    run.guard(
        replaced
            .iter()
            .any(|set| set.has_rows && set.files.iter().any(|it| folder.join(it).exists())),
        folder.display(),
    )?;
    let mut old: Vec<_> =
        replaced.into_iter().flat_map(|set| set.files).chain(names.clone()).collect();
    old.sort();
    old.dedup();
    let removed: Vec<_> = old
        .iter()
        .filter(|name| !names.contains(name) && folder.join(name).exists())
        .cloned()
        .collect();
    if let Some(other) = removed.first().filter(|_| run.is_partial) {
        let message = format!(
            "{} has other tables of an earlier run, such as {other}, whose links would no longer match",
            folder.display()
        );
        return Err(Error::new(message).with_help("write this table to a file or another folder"));
    }
    let written = Written { files: names.clone(), has_rows: run.has_records };
    let mut save = |sets: String| {
        manifest.rewind()?;
        manifest.write_all(sets.as_bytes())?;
        manifest.set_len(sets.len() as u64)
    };
    // Until the swap is complete, both the old files and the new may be in the folder.
    all_so_far
        .as_array_mut()
        .into_iter()
        .for_each(|sets| sets.extend(serde_json::to_value(&written)));
    save(all_so_far.to_string())
        .and_then(|()| staging.swap(&old, &names))
        .cannot("write to", &folder)?;
    kept.iter_mut().for_each(|set| set.files.retain(|name| !names.contains(name)));
    kept.push(written);
    // The longer list that stands if this fails is still true enough.
    let _ = save(serde_json::to_string(&kept).unwrap_or_default());
    Ok(removed)
}

fn open_manifest(staging: &Staging) -> std::io::Result<(File, Vec<Written>)> {
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(staging.folder.join(MANIFEST))?;
    file.lock()?;
    staging.clear_leftovers(true)?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let mut sets: Vec<Written> =
        serde_json::Deserializer::from_str(&text).into_iter().flatten().next().unwrap_or_default();
    sets.iter_mut().for_each(|set| {
        set.files.retain(|name| Path::new(name).file_name().is_some_and(|own| own == &name[..]))
    });
    Ok((file, sets))
}

fn spare_strangers(folder: &Path, names: &[String], earlier: &[Written]) -> Result<()> {
    let ours: foldhash::HashSet<_> =
        earlier.iter().flat_map(|set| &set.files).map(|name| name.to_lowercase()).collect();
    match names
        .iter()
        .find(|name| !ours.contains(&name.to_lowercase()) && folder.join(name).exists())
    {
        None => Ok(()),
        Some(name) => Err(Error::new(format!(
            "{} exists, and Rowsmith did not write it",
            folder.join(name).display()
        ))
        .with_help("move it away, or choose another folder")),
    }
}

pub fn spare_inputs(file: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(real) = fs::canonicalize(file) else { return Ok(()) };
    let may_be_same =
        |input: &&PathBuf| input.file_name() == real.file_name() || input.is_symlink();
    if inputs
        .iter()
        .filter(may_be_same)
        .any(|input| fs::canonicalize(input).is_ok_and(|input| input == real))
    {
        return Err(Error::new(format!("{} is an input, so it cannot be written", file.display())));
    }
    Ok(())
}
