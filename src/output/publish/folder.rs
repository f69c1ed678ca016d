//! A folder of tables. The files of a job replace those of its last run as a set.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file_set::spare_inputs;
use super::staging::{MANIFEST, Manifest, Staging};
use crate::base::error::{Context, Error, Result};
use crate::output::legal::file_stems;
use crate::output::{Committed, Committing, Job, Request};

const ELSEWHERE: &str =
    "choose another folder, rename the table in a project, or delete the other job's files";

/// One job's files, as the manifest lists them. Rowsmith replaces or removes no others.
#[derive(Serialize, Deserialize)]
struct Written {
    /// The main table's comes first.
    files: Vec<String>,
    has_rows: bool,
    #[serde(default)]
    job: Option<Job>,
}

pub struct Folder {
    staging: Staging,
    job: Job,
    options: crate::project::OutputSettings,
    /// The file that each of the job's tables would have.
    job_files: Vec<String>,
    /// Those that the run writes.
    files: Vec<String>,
}

impl Folder {
    /// `tables` are the indexes of those that get a file.
    pub fn open(
        folder: &Path,
        request: &Request,
        tables: &[usize],
        extension: &str,
    ) -> Result<Folder> {
        let stems = file_stems(request.job.tables.iter().map(|table| &table.name));
        let job_files: Vec<_> = stems.iter().map(|stem| format!("{stem}.{extension}")).collect();
        let files: Vec<_> = tables.iter().map(|at| job_files[*at].clone()).collect();
        for name in &files {
            spare_inputs(&folder.join(name), request.inputs)?;
        }
        let staging = Staging::new(folder).cannot("write to", folder)?;
        let own = Folder {
            staging,
            job: request.job.clone(),
            options: request.options.clone(),
            job_files,
            files,
        };
        if !folder.join(MANIFEST).exists() {
            own.staging.clear_leftovers().cannot("write to", folder)?;
            let checked = own.sorted(Vec::new());
            // Another run that is swapping right now has made its manifest by now.
            if !folder.join(MANIFEST).exists() {
                return checked.map(|_| own);
            }
        }
        let (_lock, earlier) = own.open_manifest().cannot("write to", folder)?;
        for name in earlier.iter().flat_map(|set| &set.files) {
            spare_inputs(&folder.join(name), request.inputs).map_err(|error| {
                error.with_help(
                    "an earlier run wrote it; keep the input and the output in different folders",
                )
            })?;
        }
        own.sorted(earlier)?;
        Ok(own)
    }

    /// Where each file is built, and where it will be.
    pub fn paths(&self) -> Vec<(PathBuf, PathBuf)> {
        self.files
            .iter()
            .map(|name| (self.staging.path(name), self.staging.folder.join(name)))
            .collect()
    }

    pub fn commit(mut self, run: &Committing) -> Result<Committed> {
        let folder = self.staging.folder.clone();
        let (manifest, earlier) = self.open_manifest().cannot("write to", &folder)?;
        let (replaced, mut sets) = self.sorted(earlier)?;
        if replaced.iter().any(|set| set.has_rows) {
            run.allow_replacing(folder.display())?;
        }
        let old: Vec<_> = replaced.into_iter().flat_map(|set| set.files).collect();
        let removed: Vec<_> = old.iter().filter(|name| !has(&self.files, name)).cloned().collect();
        if let (Some(other), true) = (removed.first(), run.is_partial) {
            let message = format!(
                "{} has other tables of an earlier run, such as {other}, whose links would no longer match",
                folder.display()
            );
            return Err(
                Error::new(message).with_help("write this table to a file or another folder")
            );
        }
        sets.push(Written {
            files: self.files.clone(),
            has_rows: run.has_records,
            job: Some(self.job),
        });
        let listing = serde_json::to_vec(&sets).expect("a manifest has only text and numbers");
        run.control.begin_commit()?;
        let doubt = self
            .staging
            .swap(&old, &self.files, &manifest, &listing)
            .cannot("write to", &folder)?;
        Ok(Committed { removed, doubt, ..Committed::default() })
    }

    /// Parts the sets that this run replaces from those that stay. Refuses to touch any other file.
    fn sorted(&self, earlier: Vec<Written>) -> Result<(Vec<Written>, Vec<Written>)> {
        let (replaced, others): (Vec<_>, Vec<_>) =
            earlier.into_iter().partition(|set| self.replaces(set));
        for earlier in replaced.iter().filter(|set| set.has_rows).flat_map(|set| &set.job) {
            if self.job.lacks_records_of(earlier) && !self.options.allow_empty {
                return Err(earlier.without_records(self.staging.folder.display()));
            }
        }
        let own: foldhash::HashSet<_> = replaced.iter().flat_map(|set| &set.files).collect();
        for name in self.files.iter().filter(|name| !own.contains(name)) {
            let file = self.staging.folder.join(name);
            if let Some(other) = others.iter().find(|set| has(&set.files, name)) {
                let first =
                    Path::new(&other.files[0]).file_stem().unwrap_or_default().to_string_lossy();
                let job = other.job.clone().unwrap_or_else(|| Job::of_table(&first));
                return Err(job.owns(&file.display().to_string(), &self.job, ELSEWHERE));
            }
            if file.symlink_metadata().is_ok() && !replaced.iter().any(|set| has(&set.files, name))
            {
                return Err(Error::new(format!(
                    "{} exists, and Rowsmith did not write it",
                    file.display()
                ))
                .with_help("move it away, or choose another folder"));
            }
        }
        Ok((replaced, others))
    }

    fn replaces(&self, set: &Written) -> bool {
        match &set.job {
            Some(job) => {
                set.files.iter().any(|name| has(&self.job_files, name))
                    && self.job.continues(job, &self.options)
            }
            None => {
                let mut tables = self.job.tables.iter().zip(&self.job_files);
                tables.any(|(table, name)| {
                    has(&set.files[..1], name) && table.may_come_first(&self.options)
                })
            }
        }
    }

    /// The sets of the files that still exist. The lock keeps two runs from swapping at once.
    fn open_manifest(&self) -> io::Result<(Manifest, Vec<Written>)> {
        let manifest = self.staging.lock_manifest()?;
        // A shorter list may have been written over a longer one that was not yet cut.
        let first =
            serde_json::Deserializer::from_slice(&manifest.read()?).into_iter().flatten().next();
        let mut sets: Vec<Written> = first.unwrap_or_default();
        for set in &mut sets {
            set.files.retain(|name| {
                let is_plain = Path::new(name).file_name().is_some_and(|own| own == &name[..]);
                is_plain && self.staging.folder.join(name).symlink_metadata().is_ok()
            });
        }
        sets.retain(|set| !set.files.is_empty());
        Ok((manifest, sets))
    }
}

/// Many file systems ignore case.
fn has(files: &[String], name: &str) -> bool {
    files.iter().any(|known| known == name)
        || files.iter().any(|known| known.to_lowercase() == name.to_lowercase())
}
