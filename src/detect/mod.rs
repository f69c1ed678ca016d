//! Proposes a mapping from a profile, such that every value in the sample lands in some cell.

mod entry;
mod naming;
mod recursion;
mod rows;
mod shape;
mod template;

pub use entry::{Candidate, candidates, link_to_document};
pub use shape::Proposer;

use crate::error::{Error, Result};
use crate::path::Pattern;
use crate::pipeline::Control;
use crate::profile::Profile;
use crate::project::Project;
use crate::source::Inputs;

/// Reads all of `inputs` and gives `settings` the transactions that they need.
pub fn detect(inputs: &Inputs, settings: &Project, control: &Control) -> Result<Project> {
    let profile = Profile::scan(inputs, settings, control, |_| {})?;
    propose(&profile, settings, &inputs.stem())
}

/// `stem` names a table that has no key to be named after.
pub fn propose(profile: &Profile, settings: &Project, stem: &str) -> Result<Project> {
    let mut project = Project { transactions: Vec::new(), ..settings.clone() };
    let proposer = Proposer::new(settings);
    project.transactions = match &settings.detection.entry {
        None => proposer.whole_document(profile),
        Some(entry) => {
            let (transaction, beside) = proposer.under_entry(profile, entry)?;
            let beside = beside.iter().map(|steps| Pattern::covering(steps));
            project.ignore.extend(beside.filter(|it| !settings.ignore.contains(it)));
            vec![transaction]
        }
    };
    proposer.name_tables(&mut project.transactions, &[], stem, &mut Default::default());
    if let Some(text) = &settings.detection.template {
        template::apply(&mut project, text)?;
    }
    match project.problems().first() {
        Some(problem) => Err(Error::new(problem.to_string()).with_help(
            "map less with `--entry` or `--exclude`, or keep a part as JSON with `--keep-json`",
        )),
        None => Ok(project),
    }
}
