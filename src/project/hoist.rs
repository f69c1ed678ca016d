//! A list that is read as numbered columns of its parent.

use serde::{Deserialize, Serialize};

use super::{Detection, Field, is_default};
use crate::path::{Path, name_parts};

/// A list that was folded into its parent as numbered columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hoist {
    pub path: Path,
    pub count: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub extras: Extras,
    /// The child's name, where it was not the list's key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The child's fields that have no numbered form or are required, each with its place from 0, where they
    /// were not the usual links. Restoring the child puts them back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aside: Option<Vec<(usize, Field)>>,
}

impl Hoist {
    /// The name of the child transaction that it was, and would be again.
    pub fn child_name(&self, naming: &Detection) -> String {
        self.name
            .clone()
            .unwrap_or_else(|| naming.name(name_parts(&self.path.steps).pop().as_slice()))
    }
}

/// What becomes of items beyond a hoist's count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extras {
    #[default]
    Fail,
    Drop,
}
