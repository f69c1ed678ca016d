//! The rejects file of one run. It appears only if the run succeeds, and never replaces another.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use crate::engine::Findings;
use crate::error::{Context, Result};
use crate::output::Target;
use crate::project::Project;
use crate::words::counted;

pub struct Rejects {
    path: PathBuf,
    most: Option<u64>,
    lines: Option<SpooledTempFile>,
}

impl Rejects {
    pub fn new(project: &Project, target: &Target, stamp: &str) -> Result<Rejects> {
        let path = match &project.rejects {
            Some(named) => project.folder.join(named.replace("{run}", stamp)),
            None => {
                target.folder().unwrap_or(&project.folder).join(format!("rejects-{stamp}.jsonl"))
            }
        };
        target.keep_apart(&path, "the rejects")?;
        Ok(Rejects { path, most: project.max_rejects, lines: None })
    }

    pub fn add(&mut self, lines: &[u8], findings: &Findings) -> Result<()> {
        if let (Some(most), Some(first)) =
            (self.most.filter(|most| findings.rejected_records > *most), &findings.first_reject)
        {
            return Err(first.clone().with_help(format!(
                "more than {} were rejected, which is past `max_rejects`; this was the first",
                counted(most, "record")
            )));
        }
        if lines.is_empty() {
            return Ok(());
        }
        self.lines
            .get_or_insert_with(|| SpooledTempFile::new(1 << 20))
            .write_all(lines)
            .cannot("write", &self.path)
    }

    /// Writes the file, if there are rejects, and gives its name.
    pub fn keep(self) -> Result<Option<PathBuf>> {
        self.lines.map(|lines| write_new(lines, &self.path).cannot("write", &self.path)).transpose()
    }
}

fn write_new(mut lines: SpooledTempFile, wanted: &Path) -> std::io::Result<PathBuf> {
    wanted.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let (mut file, path) = crate::disk::create_unused(wanted)?;
    lines.rewind()?;
    std::io::copy(&mut lines, &mut file)
        .and_then(|_| file.sync_all())
        .inspect_err(|_| drop(std::fs::remove_file(&path)))?;
    Ok(path)
}
