//! Compares a project with samples.

use super::additions::additions;
use super::shapes::json_twins;
use super::types::{absent, changed_types};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes::edit::Edit;
use crate::changes::reshape::by_value::more_of_the_same;
use crate::changes::{Change, ChangeKind, applied};
use crate::drive::DryRun;
use crate::project::Project;
use crate::source::Inputs;

/// Each round looks one reshaped level deeper.
const MOST_ROUNDS: usize = 8;

/// The changes that one dry run shows. `refresh` makes them complete enough to apply.
pub fn compare(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let mut changes = additions(project, dry_run);
    if changes.is_empty() {
        changes = json_twins(project, dry_run);
    }
    changes.extend(changed_types(project, dry_run));
    let is_explained = |absent: &Change, by: &Change| {
        by.transaction == absent.transaction
            && match by.kind {
                ChangeKind::ProbablyRenamed => by.path == absent.path,
                ChangeKind::ShapeChanged => absent
                    .path
                    .strip_prefix(by.path.trim_end_matches("[]"))
                    .is_some_and(|rest| rest.starts_with('/')),
                _ => false,
            }
    };
    let absent: Vec<_> = absent(project, dry_run)
        .into_iter()
        .filter(|it| !changes.iter().any(|by| is_explained(it, by)))
        .collect();
    changes.extend(absent);
    changes
}

/// The changes after whose default actions the project takes every value in `inputs`.
pub fn refresh(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Change>> {
    inputs.will_read_again();
    let control = &control.for_profiling();
    let dry_run = DryRun::whole(project, inputs, control)?;
    let mut changes = more_of_the_same(project, compare(project, &dry_run), inputs, control)?;
    // A new list or position reads values that this dry run could not see from there.
    let mut unchecked = 0;
    let mut has_misfit_shapes = dry_run.fields.iter().flatten().any(|found| found.containers > 0);
    for _ in 0..MOST_ROUNDS {
        let mut effective = changes[unchecked..].iter().filter(|change| change.is_effective());
        if !effective.any(|change| has_misfit_shapes || opens_more(project, change)) {
            break;
        }
        let candidate = applied(project, &changes);
        let dry_run = DryRun::whole(&candidate, inputs, control)?;
        let further = more_of_the_same(&candidate, compare(&candidate, &dry_run), inputs, control)?;
        has_misfit_shapes = dry_run.fields.iter().flatten().any(|found| found.containers > 0);
        let settled = changes.len();
        changes.extend(further.into_iter().filter(Change::is_effective));
        unchecked = settled;
    }
    Ok(folded(changes))
}

fn opens_more(project: &Project, change: &Change) -> bool {
    let has_hoists = || {
        project.transaction(&change.transaction).is_none_or(|it| {
            !it.hoisted.is_empty()
                || it.fields.iter().any(|field| field.path.steps.iter().any(|step| step.is_list()))
        })
    };
    // A new column for a root value takes nothing from a document without rows.
    let reads_root = |edit: &Edit| matches!(edit, Edit::AddField { field, .. } if !field.relative);
    match change.kind {
        ChangeKind::NewField => has_hoists() || change.edits().iter().any(reads_root),
        kind => kind.adds() || kind == ChangeKind::MoreThanHoisted,
    }
}

/// Makes each change to something that an earlier change adds a part of that one.
fn folded(changes: Vec<Change>) -> Vec<Change> {
    let mut all: Vec<Change> = Vec::new();
    for change in changes {
        let adds_its_subject = |earlier: &Edit| {
            change.edits().first().is_some_and(|edit| match (earlier, edit) {
                (Edit::AddField { to, field }, Edit::Field { of, name, .. }) => {
                    to == of && field.name == *name
                }
                (Edit::AddTransaction { transaction, .. }, _) => {
                    transaction.family().iter().any(|it| Some(&it.name[..]) == edit.subject())
                }
                _ => false,
            })
        };
        let is_plain_addition = change.kind == ChangeKind::NewField
            && all.last().is_some_and(|last| {
                last.kind == ChangeKind::NewField && last.transaction == change.transaction
            });
        match all
            .iter_mut()
            .take_while(|_| !is_plain_addition)
            .find(|earlier| earlier.choices[0].1.iter().any(adds_its_subject))
        {
            Some(earlier) => earlier.choices[0].1.extend_from_slice(change.edits()),
            None => all.push(change),
        }
    }
    all
}
