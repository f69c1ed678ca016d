//! The settings that hold for a whole project.

mod reading;

pub use reading::Reading;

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
    /// Objects whose equally long lists are the columns of one table, however short they are.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: Vec<Pattern>,
    /// What is mapped just as it is nested, whatever shape it seems to have.
    #[serde(skip_serializing_if = "is_default")]
    pub plain: Vec<Pattern>,
    #[serde(skip_serializing_if = "is_default")]
    pub header: ColumnNames,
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

/// Where detection takes the names for rows that are arrays, in the lists outside any record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ColumnNames {
    #[default]
    Auto,
    Off,
    FirstRow,
    From(Path),
}

/// What detection makes of a nested array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrays {
    #[default]
    Tables,
    Json,
    Rows,
}

impl Arrays {
    pub const ALL: [Arrays; 3] = [Arrays::Tables, Arrays::Json, Arrays::Rows];

    pub fn name(self) -> &'static str {
        match self {
            Arrays::Tables => "tables",
            Arrays::Json => "json",
            Arrays::Rows => "rows",
        }
    }
}

/// What a run does with a record that has a value which does not fit its field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnError {
    #[default]
    Abort,
    Reject,
}

impl OnError {
    pub const ALL: [OnError; 2] = [OnError::Abort, OnError::Reject];

    pub fn name(self) -> &'static str {
        match self {
            OnError::Abort => "abort",
            OnError::Reject => "reject",
        }
    }
}

/// What a run does with a value that no field reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnNewField {
    #[default]
    Report,
    Fail,
    Add,
    Ignore,
}

impl OnNewField {
    pub const ALL: [OnNewField; 4] =
        [OnNewField::Report, OnNewField::Fail, OnNewField::Add, OnNewField::Ignore];

    pub fn name(self) -> &'static str {
        match self {
            OnNewField::Report => "report",
            OnNewField::Fail => "fail",
            OnNewField::Add => "add",
            OnNewField::Ignore => "ignore",
        }
    }
}
