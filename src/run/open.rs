//! Turns a project's source into inputs.

use std::path::Path;

use super::upstream;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::project::{Consumption, Project, Source};
pub use crate::source::Opening;
use crate::source::{Inputs, http, mail, places};

/// What opening `source` would give as `Inputs::consumption`.
pub fn consumption(source: &Source) -> Option<&'static str> {
    source.consumption().map(Consumption::words)
}

/// Opening consumes nothing: only a committed run does.
pub fn open(project: &Project, opening: &Opening, control: &Control) -> Result<Inputs> {
    let (source, folder) = chosen_source(project, opening)?;
    source.check_secrets()?;
    let mut variables = Vec::new();
    if let Some(started) = opening.started {
        variables.extend(super::variables(started));
    }
    variables.extend_from_slice(&opening.variables);

    match &source.expanded(folder, &variables)? {
        Source::File { paths, move_to } => {
            places::open(project, paths, move_to.as_deref(), folder, opening, control)
        }
        Source::Http(service) => http::open(project, service, opening, control),
        Source::Email(email) => mail::open(project, email, opening),
        Source::Transaction { project: file, transaction, field } => {
            let file = folder.join(file);
            upstream::inputs(&file, transaction, field, &project.reading, opening, control)
        }
    }
}

/// With the folder that its relative paths start at.
fn chosen_source<'a>(project: &'a Project, opening: &Opening) -> Result<(Source, &'a Path)> {
    if !opening.inputs.is_empty() {
        return Ok((Source::named(&opening.inputs), Path::new("")));
    }
    match &project.source {
        Some(source) => Ok((source.clone(), &project.folder)),
        None => {
            Err(Error::usage("the project has no source")
                .with_help("name an input after the project"))
        }
    }
}
