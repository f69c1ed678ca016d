//! The settings that hold for a whole project.

mod reading;

pub use reading::Reading;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::path::{Path, Pattern};

/// How detection proposes a mapping. A refresh uses the same options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Detection {
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<Path>,
    #[serde(skip_serializing_if = "is_default")]
    pub include: Vec<Pattern>,
    #[serde(skip_serializing_if = "is_default")]
    pub keep_json: Vec<Pattern>,
    /// Objects whose keys are data, whatever they look like.
    #[serde(skip_serializing_if = "is_default")]
    pub keyed: Vec<Pattern>,
    /// Objects whose keys are field names, whatever they look like.
    #[serde(skip_serializing_if = "is_default")]
    pub not_keyed: Vec<Pattern>,
    #[serde(skip_serializing_if = "is_default")]
    pub arrays: Arrays,
    #[serde(skip_serializing_if = "is_default")]
    pub separator: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sql_names: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub all_text: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub parse_dates: bool,
    /// A JSON document or record whose values give fields their types.
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<String>,
}

impl Detection {
    pub fn separator(&self) -> &str {
        self.separator.as_deref().unwrap_or("_")
    }
}

/// What detection makes of a nested array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Arrays {
    /// A linked table for each array
    #[default]
    Tables,
    /// JSON text in one column
    Json,
    /// One flat table, with parent rows repeated
    Rows,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum OnError {
    /// Stop, and leave the target as it was
    #[default]
    Abort,
    /// Leave the record out and write it to a rejects file
    Reject,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum OnNewField {
    /// Name the paths and exit with 3
    #[default]
    Report,
    /// Stop, and leave the target as it was
    Fail,
    /// Add columns and tables to this run's output
    Add,
    /// Say nothing
    Ignore,
}
