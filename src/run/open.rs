//! Turns a project's source into inputs.

use std::path::Path;

use super::names::variables;
use super::upstream::Upstream;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::features::with_feature;
use crate::project::{Consumption, Project, Source};
pub use crate::source::Opening;
use crate::source::{self, Inputs, places};

/// How many projects may be the sources of one another. More are taken for a circle.
const MOST_DEPTH: usize = 8;

/// What opening `source` would give as `Inputs::consumption`.
pub fn consumption(source: &Source) -> Option<&'static str> {
    source.consumption().map(Consumption::words)
}

/// Opening consumes nothing: only a committed run does.
pub fn open(project: &Project, opening: &Opening, control: &Control) -> Result<Inputs> {
    let (source, folder) = chosen_source(project, opening)?;
    source.check_secrets(&opening.secrets)?;
    let mut values = Vec::new();
    if let Some(started) = opening.started {
        values.extend(variables(started));
    }
    values.extend_from_slice(&opening.variables);
    values.extend_from_slice(&project.given.variables);

    match &source.expanded(folder, &values, &opening.secrets)? {
        Source::File { paths, move_to } => {
            places::open(project, paths, move_to.as_deref(), folder, opening, control)
        }
        Source::Http(service) => {
            with_feature!("http", source::http::open(project, service, opening, control))
        }
        Source::Email(email) => with_feature!("mail", source::mail::open(project, email, opening)),
        Source::Transaction { project: file, transaction, field } => {
            let file = folder.join(file);
            if opening.depth == MOST_DEPTH {
                let file = file.display();
                let cause =
                    format!("{file} reads itself, through the projects that are its source");
                return Err(Error::new(cause));
            }
            let mut upstream = Upstream::load(&file, transaction, field)?;
            upstream.project.given.clone_from(&project.given);
            let further =
                Opening { inputs: Vec::new(), depth: opening.depth + 1, ..opening.clone() };
            let its_inputs = open(&upstream.project, &further, control)?;
            upstream.documents(its_inputs, &project.reading, control)
        }
    }
}

/// With the folder that its relative paths start at.
fn chosen_source<'a>(project: &'a Project, opening: &Opening) -> Result<(Source, &'a Path)> {
    if !opening.inputs.is_empty() {
        return Ok((Source::named(&opening.inputs, &opening.secrets), Path::new("")));
    }
    match &project.source {
        Some(source) => Ok((source.clone(), &project.folder)),
        None => {
            Err(Error::usage("the project has no source")
                .with_help("name an input after the project"))
        }
    }
}
