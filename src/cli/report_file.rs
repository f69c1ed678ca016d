//! The file that `--report` names, which a scheduler reads.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::reading::started;
use crate::base::disk::write_atomically;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::base::template;
use crate::run::{self, Report};

/// How every report begins.
const START: &[u8] = b"{\n  \"rowsmith\":";

pub struct ReportFile {
    pub path: PathBuf,
}

impl ReportFile {
    /// `name` may have `{run}` in it.
    pub fn named(name: &Path, secrets: &Secrets) -> Result<ReportFile> {
        let path = match name.to_str() {
            Some(name) => template::expand(name, &run::variables(started()), secrets)?.into(),
            None => name.to_owned(),
        };
        Ok(ReportFile { path })
    }

    pub fn write_success(&self, report: &Report) -> Result<()> {
        self.write(if report.needs_a_look() { "needs_a_look" } else { "done" }, report)
    }

    /// A scheduler must not find yesterday's report after today's failure.
    pub fn write_failure(&self, error: &Error) {
        // Nothing has vouched for the name, which may be an input's, so only a report is overwritten.
        if let Ok(old) = std::fs::read(&self.path)
            && !old.is_empty()
            && !old.starts_with(START)
        {
            return;
        }
        // The run's own error is the one to show.
        let _ = self.write("failed", json!({ "error": error.to_string() }));
    }

    fn write(&self, status: &str, details: impl Serialize) -> Result<()> {
        let mut report = serde_json::Map::new();
        report.insert("rowsmith".to_owned(), env!("CARGO_PKG_VERSION").into());
        report.insert("status".to_owned(), status.into());
        match serde_json::to_value(details) {
            Ok(serde_json::Value::Object(details)) => report.extend(details),
            Ok(_) => unreachable!("the details are a struct"),
            // A path that is not UTF-8 has no JSON.
            Err(_) => {}
        }
        let text = format!("{:#}\n", serde_json::Value::Object(report));
        debug_assert!(text.as_bytes().starts_with(START));
        write_atomically(&self.path, text.as_bytes())
    }
}
