//! What a caller adds to a project's source.

use super::Log;
use crate::project::WebOverrides;

#[derive(Clone, Default)]
pub struct Opening {
    /// Files, folders, globs, URLs or `-` that replace the source, relative to the current folder.
    pub inputs: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub web: WebOverrides,
    /// The start of the run, for `{run}` in `move_to`.
    pub started: Option<jiff::Timestamp>,
    /// Take only the start of a remote source.
    pub is_sample: bool,
    pub log: Option<Log>,
    /// How many projects are reading one another to get here.
    pub depth: usize,
}

impl Opening {
    pub fn sample() -> Opening {
        Opening { is_sample: true, ..Opening::default() }
    }

    /// How many inputs to take at most, from a source whose sample has `in_sample`.
    pub(super) fn most(&self, in_sample: usize) -> Option<usize> {
        self.is_sample.then_some(in_sample)
    }
}
