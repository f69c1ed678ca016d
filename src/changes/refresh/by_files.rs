//! Refreshes a project whose transactions read different files: each set of files on its own.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::change::{Action, Change, ChangeKind};
use crate::detect::{Proposer, unlike_files};
use crate::profile::Profile;
use crate::project::{Edit, FileChoice, Project};
use crate::source::Inputs;

/// `refresh` gives the changes for a project whose transactions all read all its inputs.
pub fn for_each_set(
    project: &Project,
    inputs: &Inputs,
    control: &Control,
    refresh: impl Fn(&Project, &Inputs) -> Result<Vec<Change>>,
) -> Result<Vec<Change>> {
    let mut sets: Vec<&Vec<String>> = Vec::new();
    for transaction in &project.transactions {
        if !sets.contains(&&transaction.files) {
            sets.push(&transaction.files);
        }
    }
    let choice = |globs| FileChoice::new(globs).map_err(Error::new);
    let mut changes = Vec::new();
    for globs in &sets {
        let (own, mut part) = (choice(globs)?, project.clone());
        // One without `files` reads these too.
        part.transactions.retain(|it| it.files == **globs || it.files.is_empty());
        part.transactions.sort_by_key(|it| it.files != **globs);
        let others = sets.iter().filter(|other| globs.is_empty() && !other.is_empty());
        let others = others.map(|other| choice(other)).collect::<Result<Vec<_>>>()?;
        let inputs =
            inputs.only(|name| own.takes(name) && !others.iter().any(|it| it.takes(name)))?;
        if inputs.first_known().is_none() {
            continue;
        }
        for mut change in refresh(&part, &inputs)? {
            keep_to_files(&mut change, globs);
            changes.push(change);
        }
    }
    if !sets.iter().any(|globs| globs.is_empty()) {
        let known = choice(&sets.into_iter().flatten().cloned().collect::<Vec<_>>())?;
        changes.extend(for_new_files(project, &inputs.only(|name| !known.takes(name))?, control)?);
    }
    Ok(changes)
}

fn keep_to_files(change: &mut Change, globs: &[String]) {
    for edit in change.offers.iter_mut().flat_map(|(_, edits)| edits) {
        if let Edit::AddTransaction { parent: None, transaction, .. } = edit {
            transaction.files = globs.to_vec();
        }
    }
}

/// Files that no transaction reads get tables as in detection.
fn for_new_files(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Change>> {
    if inputs.first_known().is_none() {
        return Ok(Vec::new());
    }
    let profile = Profile::scan(inputs, project, control, |_| {})?;
    let (proposer, mut names) = (Proposer::new(project), project.transaction_names());
    let mut changes = Vec::new();
    for kind in unlike_files::kinds(&profile) {
        let mut tables = proposer.kind_of_file(&kind);
        proposer.name_tables(&mut tables, &[], "records", &mut names);
        let (name, path) = (tables[0].name.clone(), tables[0].path.clone());
        let add = tables.into_iter().map(|table| Edit::add_transaction(None, table)).collect();
        let offers = vec![(Action::Apply, add), (Action::Skip, Vec::new())];
        let change = Change::top_level(ChangeKind::NewTransaction, &name, path, offers);
        changes.push(Change { records: kind.profile.inputs, ..change });
    }
    Ok(changes)
}
