//! Where the documents come from.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Source {
    /// Files, folders and globs; `-` is standard input.
    File { paths: Vec<String> },
}

impl Source {
    pub fn files(paths: Vec<String>) -> Source {
        Source::File { paths }
    }

    /// The file paths in it, which are relative to the project's folder.
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        match self {
            Source::File { paths } => paths.iter_mut().collect(),
        }
    }
}
