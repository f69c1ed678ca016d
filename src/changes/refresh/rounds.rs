//! Compares again until the proposed changes uncover no more: a new list or position reads values
//! that the dry run before it could not see.

use foldhash::{HashMap, HashSet};

use super::compare::compare;
use super::siblings::more_of_the_same;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes::change::{Change, ChangeKind, applied};
use crate::drive::DryRun;
use crate::path::Step;
use crate::project::{Edit, FieldId, Project, Transaction, TransactionId};
use crate::source::Inputs;

/// Each round looks one reshaped level deeper.
const MOST_ROUNDS: usize = 8;

/// The changes after whose default actions the project takes every value in `inputs`.
pub fn refresh(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Change>> {
    inputs.will_read_again();
    let control = &control.for_profiling();
    let plain = project.all_transactions().filter(|transaction| !reads_lists(transaction));
    let plain: HashSet<_> = plain.map(|transaction| transaction.id).collect();

    let first = Round::run(project, inputs, control)?;
    let mut may_find_more = first.may_uncover_more(&plain);
    let mut changes = first.changes;
    for _ in 0..MOST_ROUNDS {
        if !may_find_more {
            break;
        }
        let round = Round::run(&applied(project, &changes), inputs, control)?;
        may_find_more = round.may_uncover_more(&plain);
        // What is kept or skipped by default was listed by the first round.
        changes.extend(round.changes.into_iter().filter(Change::is_effective));
    }
    Ok(folded(changes))
}

struct Round {
    changes: Vec<Change>,
    /// Whether a field met an array or an object.
    has_misfit_shapes: bool,
}

impl Round {
    fn run(project: &Project, inputs: &Inputs, control: &Control) -> Result<Round> {
        let dry_run = DryRun::whole(project, inputs, control)?;
        Ok(Round {
            changes: more_of_the_same(project, compare(project, &dry_run), inputs, control)?,
            has_misfit_shapes: dry_run.fields.iter().flatten().any(|found| found.containers > 0),
        })
    }

    /// `plain` are the transactions whose fields read no lists.
    fn may_uncover_more(&self, plain: &HashSet<TransactionId>) -> bool {
        let mut effective = self.changes.iter().filter(|change| change.is_effective());
        effective.any(|change| self.has_misfit_shapes || opens_more(change, plain))
    }
}

fn reads_lists(transaction: &Transaction) -> bool {
    !transaction.hoisted.is_empty()
        || transaction.fields.iter().any(|field| field.path.steps.iter().any(Step::is_list))
}

fn opens_more(change: &Change, plain: &HashSet<TransactionId>) -> bool {
    // A new column for a root value takes nothing from a document without rows.
    let reads_root = |edit: &Edit| matches!(edit, Edit::AddField { field, .. } if !field.relative);
    match change.kind {
        ChangeKind::NewField => {
            let is_plain = change.owner.is_some_and(|owner| plain.contains(&owner));
            !is_plain || change.edits().iter().any(reads_root)
        }
        kind => kind.adds() || kind == ChangeKind::MoreThanHoisted,
    }
}

/// Makes each change to something that an earlier change adds a part of that one, so that the
/// review lists only what the user's project has or gains.
fn folded(changes: Vec<Change>) -> Vec<Change> {
    let mut listed: Vec<Change> = Vec::new();
    let mut added = Added::default();
    for change in changes {
        let earlier = change.edits().first().and_then(|edit| added.adder_of_subject(edit));
        for edit in change.edits() {
            added.note(edit, earlier.unwrap_or(listed.len()));
        }
        match earlier {
            Some(earlier) => listed[earlier].extend_default(change.edits().iter().cloned()),
            None => listed.push(change),
        }
    }
    listed
}

/// For each new transaction and field, the index of the listed change that adds it.
#[derive(Default)]
struct Added {
    transactions: HashMap<TransactionId, usize>,
    fields: HashMap<FieldId, usize>,
}

impl Added {
    fn note(&mut self, edit: &Edit, change: usize) {
        match edit {
            Edit::AddField { field, .. } => {
                self.fields.insert(field.id, change);
            }
            Edit::AddTransaction { transaction, .. } => {
                for member in transaction.family() {
                    self.transactions.insert(member.id, change);
                    self.fields.extend(member.fields.iter().map(|field| (field.id, change)));
                }
            }
            _ => {}
        }
    }

    fn adder_of_subject(&self, edit: &Edit) -> Option<usize> {
        match edit {
            Edit::Field(id, _) => self.fields.get(id).copied(),
            Edit::AddField { to: id, .. }
            | Edit::AddTransaction { parent: Some(id), .. }
            | Edit::Hoist(id, ..) => self.transactions.get(id).copied(),
            _ => None,
        }
    }
}
