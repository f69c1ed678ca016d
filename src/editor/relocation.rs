//! Gives a project the place that it is saved in.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::targets::Proposed;
use crate::base::disk::create_unused;
use crate::base::error::{ErrorContext, Result};
use crate::project::Project;

/// One move, which is applied alike to the project and to every version that undo can bring back.
pub struct Relocation<'a> {
    file: &'a Path,
    departure: Departure,
    /// Each source path that was copied, and the name of the copy beside `file`.
    copies: Vec<(String, String)>,
}

/// Where the project comes from.
pub struct Departure {
    /// It leaves the editor's own folder, so all that it has there goes with it.
    pub takes_everything: bool,
    pub is_first_save: bool,
}

impl<'a> Relocation<'a> {
    /// Copies the sample beside `file`, if it is in the editor's own folder.
    pub fn prepare(
        project: &Project,
        departure: Departure,
        file: &'a Path,
    ) -> Result<Relocation<'a>> {
        let mut relocation = Relocation { file, departure, copies: Vec::new() };
        if relocation.departure.takes_everything
            && let Some(mut source) = project.source.clone()
        {
            for path in source.paths_mut() {
                let sample = project.folder.join(&*path);
                if is_inside(path) && sample.is_file() {
                    let copy = copy_into(relocation.folder(), &sample)?;
                    relocation.copies.push((path.clone(), copy));
                }
            }
        }
        Ok(relocation)
    }

    fn folder(&self) -> &'a Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    pub fn applied_to(&self, old: &Project) -> Project {
        let mut new = Project { file: Some(self.file.to_owned()), ..old.clone() };
        if old.folder == self.folder() {
            return new;
        }
        // Every path now names the file that it named before. Those that go along are put back.
        new.move_to(self.folder());
        let Departure { takes_everything, is_first_save } = self.departure;
        let goes_along =
            |path: &Option<String>| takes_everything && path.as_deref().is_some_and(is_inside);
        if goes_along(&old.output.to) || (is_first_save && Proposed::is_target_of(old)) {
            new.output.to.clone_from(&old.output.to);
        }
        if goes_along(&old.rejects) {
            new.rejects.clone_from(&old.rejects);
        }
        if let (Some(mut before), Some(after)) = (old.source.clone(), &mut new.source) {
            for (before, after) in before.paths_mut().into_iter().zip(after.paths_mut()) {
                if let Some((_, copy)) = self.copies.iter().find(|(path, _)| path == before) {
                    after.clone_from(copy);
                }
            }
        }
        new
    }
}

/// Whether a project's path stays within the project's folder.
fn is_inside(path: &str) -> bool {
    Path::new(path).is_relative() && !Path::new(path).starts_with("..")
}

/// Gives the copy's name. A file that has the name already is used if it is the same, and else kept.
fn copy_into(folder: &Path, sample: &Path) -> Result<String> {
    let content = fs::read(sample).cannot("read", sample)?;
    let mut copy = folder.join(name_of(sample));
    if !holds(&copy, &content) {
        copy = write_unused(folder, &copy, &content).cannot("write", &copy)?;
    }
    Ok(name_of(&copy))
}

fn name_of(file: &Path) -> String {
    file.file_name().expect("a file has a name").to_string_lossy().into_owned()
}

fn holds(file: &Path, content: &[u8]) -> bool {
    // The length comes first, since the file may be huge.
    fs::metadata(file).is_ok_and(|metadata| metadata.len() == content.len() as u64)
        && fs::read(file).is_ok_and(|there| there == content)
}

/// Writes under the name `wanted` or, if that is taken, under one like it.
fn write_unused(folder: &Path, wanted: &Path, content: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let (mut file, path) = create_unused(wanted)?;
    file.write_all(content)?;
    file.sync_all()?;
    Ok(path)
}
