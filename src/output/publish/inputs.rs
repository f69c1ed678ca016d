//! Keeps a run from writing over what it reads.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

/// Refuses to write `file` if it is one of `inputs`.
pub fn spare_inputs(file: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(real) = fs::canonicalize(file) else { return Ok(()) };
    for input in inputs {
        // Asked first, since resolving each of many thousand inputs would be slow.
        let may_be_same = input.file_name() == real.file_name() || input.is_symlink();
        if may_be_same && fs::canonicalize(input).is_ok_and(|input| input == real) {
            let message = format!("{} is an input, so it cannot be written", file.display());
            return Err(Error::new(message));
        }
    }
    Ok(())
}
