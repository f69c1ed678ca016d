//! The rejects file of one run. It appears only if the run succeeds, and never replaces another.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use crate::base::disk::{self, Access};
use crate::base::error::{Context, Result};
use crate::base::template;
use crate::base::words::counted;
use crate::engine::{Findings, Table};
use crate::output::Target;
use crate::project::Project;

pub struct Rejects {
    path: PathBuf,
    most: Option<u64>,
    lines: Option<SpooledTempFile>,
    readers: Readers,
}

/// Who may read the file. It has the same data as the output, so nobody else may.
enum Readers {
    Usual,
    AsOutput(Access),
    /// The output is behind a login.
    OwnerOnly,
}

impl Rejects {
    pub fn new(
        project: &Project,
        target: &Target,
        tables: &[Table],
        started: jiff::Timestamp,
    ) -> Result<Rejects> {
        let (folder, name) = match &project.rejects {
            Some(named) => (&*project.folder, &named[..]),
            None => (target.folder().unwrap_or(&project.folder), "rejects-{run}.jsonl"),
        };
        let path = folder.join(template::expand(name, &super::variables(started))?);
        target.keep_apart(&path, "the rejects")?;
        let readers = match target {
            Target::Postgres(_) => Readers::OwnerOnly,
            _ => target.access(tables).map_or(Readers::Usual, Readers::AsOutput),
        };
        Ok(Rejects { path, most: project.max_rejects, lines: None, readers })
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
        let Some(lines) = self.lines else { return Ok(None) };
        write_new(lines, &self.path, &self.readers).map(Some).cannot("write", &self.path)
    }
}

fn write_new(
    mut lines: SpooledTempFile,
    wanted: &Path,
    readers: &Readers,
) -> std::io::Result<PathBuf> {
    let folder = wanted.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let (mut file, path) = disk::create_unused(wanted)?;
    let mut fill = || {
        match readers {
            Readers::Usual => {}
            Readers::AsOutput(access) => access.give_to(&path)?,
            Readers::OwnerOnly => disk::make_private(&file)?,
        }
        lines.rewind()?;
        std::io::copy(&mut lines, &mut file)?;
        disk::sync(&file)?;
        disk::sync_folder(folder)
    };
    fill().inspect_err(|_| drop(std::fs::remove_file(&path)))?;
    Ok(path)
}
