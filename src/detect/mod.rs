//! Proposes a mapping from a profile, such that every value in the sample lands in some cell.

mod entry;
mod naming;
mod proposer;
mod shapes;
mod template;

pub use entry::{Candidate, candidates, link_to_document};
pub use proposer::Proposer;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::words::grouped;
use crate::path::{Path, Pattern, Step};
use crate::profile::Profile;
use crate::project::{Placed, Project, Transaction};
use crate::source::Inputs;

/// Reads all of `inputs` and gives `settings` the transactions that they need.
pub fn detect(inputs: &Inputs, settings: &Project, control: &Control) -> Result<Project> {
    let profile = Profile::scan(inputs, settings, control, |_| {})?;
    propose(&profile, settings, &inputs.stem())
}

/// `stem` names a table that has no key to be named after.
pub fn propose(profile: &Profile, settings: &Project, stem: &str) -> Result<Project> {
    if profile.has_rejects {
        return Err(Error::new("the input is a rejects file, which only a project can replay")
            .with_help("save one with `rowsmith detect` on the original input, and `rowsmith run` it on this file"));
    }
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
    if let Some(own) = project.placed().iter().find(|own| overrules_not_keyed(own, settings)) {
        return Err(Error::new(format!(
            "the members in `{}` cannot be columns: they are past the limit of {} fields",
            own.transaction.path,
            grouped(limits::FIELDS as u64)
        )));
    }
    match project.problems().first() {
        Some(problem) => Err(Error::new(problem.to_string()).with_help(
            "map less with `--entry` or `--exclude`, or keep a part as JSON with `--keep-json`",
        )),
        None => Ok(project),
    }
}

/// A profile pools an object's members once they pass the limit, whatever the user asked for.
fn overrules_not_keyed(own: &Placed, settings: &Project) -> bool {
    let Some((Step::Members, object)) = own.steps.split_last() else { return false };
    settings.detection.not_keyed.iter().any(|pattern| pattern.names(object))
}

/// Adds a transaction for the list at `path`, with the fields that its items have in the sample.
/// Gives the name that it got.
pub fn add_list(
    project: &mut Project,
    profile: &Profile,
    parent: Option<&str>,
    path: Path,
    name: Option<&str>,
) -> String {
    let outer = parent.and_then(|parent| project.steps_to(parent)).unwrap_or_default();
    let mut new = Transaction::new("", path);
    let steps = [outer.clone(), new.steps(parent.is_none())].concat();
    project.remove_ignore(&steps);
    let proposer = Proposer::new(project);
    let follow = |steps| profile.root.follow(steps).unwrap_or_default();
    let list = follow(&steps[..steps.len().saturating_sub(1)]);
    new = Transaction {
        path: new.path,
        ..proposer.list(&list, &steps, &follow(&outer), outer.len(), parent.is_none())
    };
    new.name = name.unwrap_or_default().to_owned();
    proposer.name_tables(
        std::slice::from_mut(&mut new),
        &outer,
        "records",
        &mut project.transaction_names(),
    );
    project.add_transaction(parent, new)
}
