//! The error for an entry point that leads nowhere.

use super::Path;
use crate::base::error::Error;
use crate::base::words;

/// `lists` are the paths that the input has instead.
pub fn missing_entry(entry: &Path, lists: Vec<String>) -> Error {
    let error = Error::new(format!("no document contains the entry point `{entry}`"));
    match words::nearest(&entry.to_string(), &lists) {
        Some(near) => error.with_help(format!("did you mean `{near}`?")),
        None if lists.is_empty() => {
            error.with_help("the input has no lists; `/` reads each document")
        }
        None => error.with_help(format!(
            "the input has lists at `{}`",
            lists[..lists.len().min(5)].join("`, `")
        )),
    }
}
