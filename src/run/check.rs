//! What a run refuses before it reads anything, so that `rowsmith check` can say the same.

use super::rejects::Rejects;
use super::{RUN, chosen_tables, open, target};
use crate::base::error::{Error, Result};
use crate::base::{secrets, template};
use crate::engine::{Plan, Table};
use crate::output::{Target, check_merge};
use crate::project::{Mode, Project};

/// A target that is left to `--to`, or to a variable that is not set here, is not judged.
pub fn check(project: &Project) -> Result<()> {
    let now = jiff::Timestamp::now();
    let is_known =
        |text: &String| secrets::references(text).all(|name| secrets::value_of(name).is_ok());
    let mut known_target = None;
    if let Some(to) = &project.output.to {
        keeps_what_is_used_up(project, project.source.as_ref().and_then(open::consumption))?;
        if is_known(to) {
            known_target = Some(target(project, now)?);
        }
    }
    let tables = writable_tables(project, &Plan::compile(project)?, known_target.as_ref())?;
    if let Some(target) = known_target.filter(|_| project.rejects.iter().all(is_known)) {
        Rejects::new(project, &target, &tables, now)?;
    }
    Ok(())
}

/// `consumption` is what the source does after a run, if that input will not come again.
pub(super) fn keeps_what_is_used_up(project: &Project, consumption: Option<&str>) -> Result<()> {
    let output = &project.output;
    let is_new_each_run = |name: &String| template::mentions(name, RUN);
    let is_postgres = output.to.as_ref().is_some_and(|to| to.starts_with("postgres"));
    let keeps_earlier_runs = output.mode.is_some_and(Mode::keeps_rows)
        || output.to.as_ref().is_some_and(is_new_each_run)
        || (is_postgres && output.schema.as_ref().is_some_and(is_new_each_run));
    match consumption {
        Some(what) if !keeps_earlier_runs || output.table.is_some() => {
            Err(Error::new(format!("this source {what}, so its output must keep every table of earlier runs"))
                .with_help("use a database with `append` or `merge`, or put `{run}` in the target's name; and write all tables"))
        }
        _ => Ok(()),
    }
}

/// The tables that the run writes, if the target and the mode can take them.
pub(super) fn writable_tables(
    project: &Project,
    plan: &Plan,
    target: Option<&Target>,
) -> Result<Vec<Table>> {
    let tables = chosen_tables(plan, project.output.table.as_deref())?;
    if let Some(target) = target {
        target.check(&tables)?;
    }
    if project.output.mode == Some(Mode::Merge) {
        check_merge(&tables)?;
    }
    Ok(tables)
}
