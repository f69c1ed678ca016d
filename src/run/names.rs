//! The names that a run writes to, with their placeholders expanded.

use jiff::Timestamp;

use crate::base::error::{Error, Result};
use crate::base::secrets::{Secrets, references};
use crate::base::template;
use crate::output::Target;
use crate::project::{OutputSettings, Project};

/// The variable that stands for a run's start.
pub const RUN: &str = "run";

/// What `{run}` is in the names of a run's target, rejects and report.
pub fn variables(started: Timestamp) -> [(String, String); 1] {
    [(RUN.to_owned(), started.strftime("%Y-%m-%dT%H-%M-%S%.3fZ").to_string())]
}

/// The project's output, with the placeholders in its schema expanded.
pub fn output_options(
    project: &Project,
    started: Timestamp,
    secrets: &Secrets,
) -> Result<OutputSettings> {
    let mut options = project.output.clone();
    if let Some(schema) = &mut options.schema {
        *schema = template::expand(schema, &variables(started), secrets)?;
    }
    Ok(options)
}

pub fn target(project: &Project, started: Timestamp, secrets: &Secrets) -> Result<Target> {
    let Some(to) = &project.output.to else {
        return Err(Error::usage("the project has no output").with_help("name one with `--to`"));
    };
    let to = template::expand_place(to, &variables(started), secrets)?;
    Target::new(&to, &project.output, &project.folder)
}

/// `None` if the target is left to `--to`, or to a variable that is not set here.
pub fn known_target(project: &Project, secrets: &Secrets) -> Result<Option<Target>> {
    match &project.output.to {
        Some(to) if is_known(to, secrets) => target(project, Timestamp::now(), secrets).map(Some),
        _ => Ok(None),
    }
}

/// Whether each `${NAME}` in `text` has a value here.
pub fn is_known(text: &str, secrets: &Secrets) -> bool {
    references(text).all(|name| secrets.is_set(name))
}
