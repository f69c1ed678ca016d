//! Moves the files that a run has read out of the next run's way.

use std::fs;
use std::path::{Path, PathBuf};

use super::watched::Stamp;
use crate::base::disk::create_unused;
use crate::base::error::{Error, ErrorContext, Result};

pub struct PlannedMove {
    /// Each once, with how it was before it was read.
    files: Vec<(PathBuf, Option<Stamp>)>,
    folder: PathBuf,
}

impl PlannedMove {
    /// Must be made before the files are read.
    pub fn new(mut files: Vec<PathBuf>, folder: PathBuf) -> Result<PlannedMove> {
        if let Some(moved) = files.iter().find(|file| file.starts_with(&folder)) {
            return Err(Error::new(format!(
                "{} is an input, but lies in the folder that inputs are moved to",
                moved.display()
            )));
        }
        // An archive is named once for each of its entries.
        files.dedup();
        let stamps: Vec<_> = files.iter().map(|file| Stamp::of_file(file)).collect();
        Ok(PlannedMove { files: files.into_iter().zip(stamps).collect(), folder })
    }

    /// Moves as many as it can, since the next run reads the others again. Gives the first failure.
    pub fn carry_out(self) -> Result<()> {
        fs::create_dir_all(&self.folder).cannot("make", &self.folder)?;
        let mut outcome = Ok(());
        for (file, stamp) in &self.files {
            let moved = move_file(file, *stamp, &self.folder);
            if outcome.is_ok() {
                outcome = moved;
            }
        }
        outcome
    }
}

/// A file that has changed stays where it is, and none replaces one that was moved earlier.
fn move_file(file: &Path, stamp: Option<Stamp>, folder: &Path) -> Result<()> {
    if Stamp::of_file(file) != stamp {
        return Err(Error::new(format!("{} changed during the run", file.display())));
    }
    let name = file.file_name().expect("an input is a file, and so has a name");
    let (_, target) = create_unused(&folder.join(name)).cannot("move", file)?;
    // Renaming fails across file systems.
    if fs::rename(file, &target).is_err() {
        fs::copy(file, &target).cannot("move", file)?;
        fs::remove_file(file).cannot("move", file)?;
    }
    Ok(())
}
