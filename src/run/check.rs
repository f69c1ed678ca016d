//! What a run refuses before it reads anything, so that `rowsmith check` can say the same.

use std::borrow::Cow;

use super::names::{RUN, is_known, known_target};
use super::open::consumption;
use super::prepared::Prepared;
use super::rejects::RejectsFile;
use crate::base::error::{Error, Result};
use crate::base::place::Place;
use crate::base::secrets::Secrets;
use crate::base::template;
use crate::project::{Mode, Project};

/// A target that is left to `--to`, or to a variable that is not set here, is not judged.
pub fn check(project: &Project, secrets: &Secrets) -> Result<()> {
    if project.output.to.is_some() {
        keeps_what_is_used_up(project, project.source.as_ref().and_then(consumption))?;
    }
    let target = known_target(project, secrets)?;
    let prepared = Prepared::as_it_is(Cow::Borrowed(project), project.output.table.as_deref())?;
    prepared.check_tables(target.as_ref())?;
    if let Some(target) = &target
        && project.rejects.as_deref().is_none_or(|name| is_known(name, secrets))
    {
        RejectsFile::new(project, target, &prepared.tables, jiff::Timestamp::now(), secrets)?;
    }
    Ok(())
}

/// `consumption` is what the source does after a run, if that input will not come again.
pub(super) fn keeps_what_is_used_up(project: &Project, consumption: Option<&str>) -> Result<()> {
    let Some(what) = consumption else { return Ok(()) };
    let output = &project.output;
    let is_new_each_run =
        |name: &Option<String>| name.as_ref().is_some_and(|it| template::mentions(it, RUN));
    let has_schemas = matches!(output.to.as_deref().map(Place::parse), Some(Place::Postgres(_)));
    let keeps_earlier_runs = output.mode.is_some_and(Mode::keeps_rows)
        || is_new_each_run(&output.to)
        || (has_schemas && is_new_each_run(&output.schema));
    if keeps_earlier_runs && output.table.is_none() {
        return Ok(());
    }
    let cause = format!("this source {what}, so its output must keep every table of earlier runs");
    Err(Error::new(cause).with_help(
        "use a database with `append` or `merge`, or put `{run}` in the target's name; and write \
         all tables",
    ))
}
