//! `{last_run}`: the time of the last committed run, kept in a file beside the project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::base::disk::write_atomically;
use crate::base::error::{ErrorContext, Result};
use crate::base::template::Variables;
use crate::base::words::stable_hash;
use crate::project::Http;

pub const BEFORE_ANY_RUN: &str = "1970-01-01T00:00:00Z";

pub struct LastRunFile(PathBuf);

impl LastRunFile {
    /// Runs with other values of the variables read other records, so each has a time of its own.
    pub fn beside(project: &Path, variables: &Variables) -> LastRunFile {
        if variables.is_empty() {
            return LastRunFile(project.with_extension(Http::LAST_RUN));
        }
        let values: BTreeMap<_, _> = variables.iter().cloned().collect();
        let hash = stable_hash(&serde_json::json!(values).to_string());
        LastRunFile(project.with_extension(format!("{hash:08x}.{}", Http::LAST_RUN)))
    }

    /// `None` before the first run.
    pub fn read(&self) -> Result<Option<String>> {
        if !self.0.exists() {
            return Ok(None);
        }
        let text = std::fs::read_to_string(&self.0).cannot("read", &self.0)?;
        Ok(Some(text.trim().to_owned()))
    }

    pub fn write(&self, started: Timestamp) -> Result<()> {
        // Cut to the second, which errs towards reading a change twice rather than never.
        write_atomically(&self.0, started.strftime("%Y-%m-%dT%H:%M:%SZ\n").to_string().as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_depends_only_on_the_values_that_count() {
        let file = |pairs: &[(&str, &str)]| {
            let variables: Vec<_> = pairs.iter().map(|it| (it.0.into(), it.1.into())).collect();
            LastRunFile::beside(Path::new("p.ron"), &variables).0
        };
        assert_eq!(file(&[]), Path::new("p.last_run"));
        assert_eq!(file(&[("a", "1"), ("b", "2")]), file(&[("b", "0"), ("b", "2"), ("a", "1")]));
        assert_ne!(file(&[("a", "1")]), file(&[("a", "2")]));
    }
}
