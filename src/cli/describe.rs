//! `rowsmith check` and `rowsmith ddl`: the commands that read a project, but no data.

use std::path::Path;

use super::outcome::{Done, print};
use super::reading::started;
use super::terminal::say;
use crate::base::error::Result;
use crate::base::secrets::Secrets;
use crate::base::words::counted;
use crate::engine::Plan;
use crate::output::{self, Dialect};
use crate::project::{Mode, Project};
use crate::run;

pub fn check(file: &Path) -> Result<Done> {
    let project = Project::load(file)?;
    run::check(&project, &Secrets::default())?;
    let placed = project.placed();
    let fields: usize = placed.iter().map(|placed| placed.transaction.fields.len()).sum();
    say(&format!(
        "{} is valid: {}, {}",
        file.display(),
        counted(placed.len(), "transaction"),
        counted(fields, "field")
    ));
    Ok(Done::Cleanly)
}

pub fn ddl(file: &Path, dialect: Dialect) -> Result<Done> {
    let project = Project::load(file)?;
    let plan = Plan::compile(&project)?;
    let schema = run::output_options(&project, started(), &Secrets::default())?.schema;
    let merges = project.output.mode == Some(Mode::Merge);
    print(output::script(plan.written_tables(), dialect, schema.as_deref(), merges))
}
