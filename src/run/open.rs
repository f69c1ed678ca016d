//! Turns a project's source into inputs.

use std::path::Path;

use crate::error::{Error, Result};
use crate::pipeline::Control;
use crate::project::{Project, Source};
use crate::source::{self, Inputs};

/// What a caller adds to a project's source.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    /// Files, folders, globs or `-` that replace the source, relative to the current folder.
    pub inputs: Vec<String>,
}

pub fn open(project: &Project, opening: &Opening, _control: &Control) -> Result<Inputs> {
    let (paths, folder) = match &project.source {
        _ if !opening.inputs.is_empty() => (&opening.inputs, Path::new("")),
        Some(Source::File { paths }) => (paths, project.folder.as_path()),
        None => {
            return Err(Error::usage("the project has no source")
                .with_help("name an input after the project"));
        }
    };
    Ok(Inputs::listed(source::expand(paths, folder)?, &project.reading))
}
