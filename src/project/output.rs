//! Where the tables go.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Output", default, deny_unknown_fields)]
pub struct OutputSettings {
    /// A folder, a file, a `postgres://` URL or `-`. `{run}` stands for the run's start time.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<Mode>,
    /// Write only this table.
    #[serde(skip_serializing_if = "is_default")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_empty: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub delimiter: Option<char>,
    /// The PostgreSQL schema.
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_object: Nesting,
    #[serde(skip_serializing_if = "is_default")]
    pub nested_object: Nesting,
    #[serde(skip_serializing_if = "is_default")]
    pub root_name: Option<String>,
    /// Take the target's tables and columns for this job's, where it would otherwise ask. It is
    /// not saved: left on, it would hide the next change as well.
    #[serde(skip)]
    pub adopt: bool,
}

impl Mode {
    /// Whether the rows of earlier runs stay.
    pub(crate) fn keeps_rows(self) -> bool {
        matches!(self, Mode::Append | Mode::Merge)
    }
}

/// The format of the files in a folder, of one named file, or of standard output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Format {
    #[default]
    Csv,
    /// CSV with a byte order mark, and cells that look like formulas made inert
    ExcelCsv,
    Tsv,
    Parquet,
    /// JSON Lines, a file per table
    Jsonl,
    /// JSON that nests the tables again
    Json,
    /// Arrow IPC files
    Arrow,
}

/// What a run does with the rows that a database table already has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Mode {
    /// Delete them
    Replace,
    /// Keep them
    Append,
    /// Replace those with the same Key, with their children
    Merge,
}

/// How JSON output writes a list of rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Nesting {
    /// Always an array
    #[default]
    Array,
    /// One object; more than one row is an error
    Object,
    /// An object for one row, an array otherwise
    Variable,
    /// An array under the root name; for the first object only
    NamedObject,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Format::Csv | Format::ExcelCsv => "csv",
            Format::Tsv => "tsv",
            Format::Parquet => "parquet",
            Format::Jsonl => "jsonl",
            Format::Json => "json",
            Format::Arrow => "arrow",
        }
    }
}
