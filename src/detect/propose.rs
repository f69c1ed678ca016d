//! From a profile to a whole project, or to one more transaction.

use foldhash::HashSet;

use super::proposer::{ListPlace, Proposer};
use super::shapes::ListHolder;
use super::template;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::words::grouped;
use crate::path::{Path, Pattern, Step};
use crate::profile::Profile;
use crate::project::{ColumnNames, Edit, Project, Transaction, TransactionId};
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
    match &settings.detection.entry {
        None => project.transactions = proposer.whole_sample(profile, stem),
        Some(entry) => {
            let (transaction, beside) = proposer.under_entry(profile, entry)?;
            project.transactions.push(transaction);
            let ignored: HashSet<_> = settings.ignore.iter().collect();
            let beside = beside.iter().map(|steps| Pattern::covering(steps));
            project.ignore.extend(beside.filter(|pattern| !ignored.contains(pattern)));
        }
    }
    proposer.name_tables(&mut project.transactions, &[], stem, &mut Default::default());
    if let Some(text) = &settings.detection.template {
        template::apply(&mut project, text)?;
    }
    check_not_keyed(&project)?;
    check_header(&project)?;
    match project.problems().first() {
        Some(problem) => Err(Error::new(problem.to_string()).with_help(
            "map less with `--entry` or `--exclude`, or keep a part as JSON with `--keep-json`",
        )),
        None => Ok(project),
    }
}

fn check_header(project: &Project) -> Result<()> {
    let cause = match &project.detection.header {
        _ if project.transactions.iter().any(|it| it.header.is_some()) => return Ok(()),
        ColumnNames::Auto | ColumnNames::Off => return Ok(()),
        ColumnNames::FirstRow => "no list starts with a row of texts that all differ".to_owned(),
        ColumnNames::From(path) => {
            format!("`{path}` is no list of texts that all differ, or no rows are arrays")
        }
    };
    Err(Error::new(format!("the header cannot name any columns: {cause}")))
}

/// A profile pools an object's members once they pass the limit, whatever the user asked for.
fn check_not_keyed(project: &Project) -> Result<()> {
    for placed in project.placed().iter() {
        if let Some((Step::Members, object)) = placed.steps.split_last()
            && project.detection.not_keyed.iter().any(|pattern| pattern.names(object))
        {
            return Err(Error::new(format!(
                "the members in `{}` cannot be columns: they are past the limit of {} fields",
                placed.transaction.path,
                grouped(limits::FIELDS as u64)
            )));
        }
    }
    Ok(())
}

/// Adds a transaction for the list at `path`, with the fields that its items have in the sample.
/// Gives its id.
pub fn add_list(
    project: &mut Project,
    profile: &Profile,
    parent: Option<TransactionId>,
    path: Path,
    name: Option<&str>,
) -> TransactionId {
    // Without a parent, the path starts at the root.
    let outer = parent.and_then(|parent| project.item_steps(parent)).unwrap_or_default();
    let inner = Transaction::new("", path.clone()).steps(parent.is_none());
    let steps = [&outer[..], &inner].concat();
    project.apply(&[Edit::StopIgnoring(steps.clone())]);

    // A list may be added before any sample has it.
    let follow = |steps| profile.root.follow(steps).unwrap_or_default();
    let list = follow(&steps[..steps.len().saturating_sub(1)]);
    let around = follow(&outer);
    let holder = match parent {
        Some(_) => ListHolder::item(&around, outer.len()),
        None => ListHolder::document(&around),
    };
    let proposer = Proposer::new(project);
    let mut added = proposer.list(&list, ListPlace::at(&steps), &holder);
    added.path = path;
    if let Some(name) = name {
        name.clone_into(&mut added.name);
    }
    let mut taken = project.transaction_names();
    proposer.name_tables(std::slice::from_mut(&mut added), &outer, "records", &mut taken);
    let id = added.id;
    project.apply(&[Edit::add_transaction(parent, added)]);
    id
}
