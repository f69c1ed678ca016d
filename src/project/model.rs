//! The project as a whole.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Detection, OnError, OnNewField, OutputSettings, Reading, Source, Transaction};
use crate::path::Pattern;

/// The format version that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

/// A mapping from JSON to tables, with its source and output: the content of a project file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub(crate) version: u32,
    #[serde(default)]
    pub(crate) source: Option<Source>,
    #[serde(default)]
    pub(crate) reading: Reading,
    #[serde(default)]
    pub(crate) detection: Detection,
    pub(crate) transactions: Vec<Transaction>,
    #[serde(default)]
    pub(crate) ignore: Vec<Pattern>,
    #[serde(default)]
    pub(crate) on_error: OnError,
    #[serde(default)]
    pub(crate) max_rejects: Option<u64>,
    #[serde(default)]
    pub(crate) rejects: Option<String>,
    #[serde(default)]
    pub(crate) on_new_field: OnNewField,
    #[serde(default)]
    pub(crate) output: OutputSettings,
    /// The folder that file paths in the project are relative to.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    /// The file that it was loaded from, beside which `{last_run}` is kept.
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
}

impl Project {
    /// Where a newly detected project writes.
    pub(crate) const USUAL_TARGET: &str = "out";
}

impl Default for Project {
    fn default() -> Project {
        Project {
            version: VERSION,
            source: None,
            reading: Reading::default(),
            detection: Detection::default(),
            transactions: Vec::new(),
            ignore: Vec::new(),
            on_error: OnError::default(),
            max_rejects: None,
            rejects: None,
            on_new_field: OnNewField::default(),
            output: OutputSettings::default(),
            folder: PathBuf::new(),
            file: None,
        }
    }
}
