//! The changes that one dry run shows.

use foldhash::HashSet;

use super::additions::additions;
use super::formulas::spare_formulas;
use super::shapes::json_twins;
use super::types::changed_types;
use crate::changes::change::{Action, Change, ChangeKind, Detail};
use crate::drive::DryRun;
use crate::engine::Tally;
use crate::path::{Base, End, Path, Step};
use crate::project::{Edit, Placed, Project, Transaction, TransactionId, TransactionIndex};

/// `refresh` makes these complete enough to apply.
pub fn compare(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let mut changes = additions(project, dry_run);
    if changes.is_empty() {
        changes = json_twins(project, dry_run);
    }
    changes.extend(changed_types(project, dry_run));
    let absent = absent(project, dry_run, &Explained::by(&changes));
    changes.extend(absent);
    spare_formulas(project, &mut changes);
    changes
}

/// The paths whose absence another change accounts for.
#[derive(Default)]
struct Explained<'a> {
    renamed: HashSet<(TransactionId, &'a Path)>,
    /// The values that have changed their shape, so that their members are gone.
    reshaped: HashSet<(TransactionId, Base, &'a [Step])>,
}

impl<'a> Explained<'a> {
    fn by(changes: &'a [Change]) -> Explained<'a> {
        let mut explained = Explained::default();
        for Change { kind, owner, path, detail, .. } in changes {
            let Some(owner) = *owner else { continue };
            if *kind == ChangeKind::ProbablyRenamed || matches!(detail, Some(Detail::RowsFrom(_))) {
                explained.renamed.insert((owner, path));
            } else if *kind == ChangeKind::ShapeChanged {
                let mut value = &path.steps[..];
                while let [outer @ .., Step::Each] = value {
                    value = outer;
                }
                explained.reshaped.insert((owner, path.base, value));
            }
        }
        explained
    }

    fn covers(&self, owner: TransactionId, path: &Path) -> bool {
        let goes_into_reshaped = |length: usize| {
            let goes_on = match path.steps.get(length) {
                Some(next) => !next.is_list(),
                None => path.end != End::Value,
            };
            goes_on && self.reshaped.contains(&(owner, path.base, &path.steps[..length]))
        };
        self.renamed.contains(&(owner, path)) || (1..=path.steps.len()).any(goes_into_reshaped)
    }
}

/// The fields and transactions that the sample does not have.
fn absent(project: &Project, dry_run: &DryRun, explained: &Explained) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut report = |owner: &Transaction, path: &Path, removal| {
        if !explained.covers(owner.id, path) {
            let offers = vec![(Action::Keep, Vec::new()), (Action::Remove, vec![removal])];
            changes.push(Change::new(ChangeKind::NotInSample, owner, path.clone(), offers));
        }
    };
    for (number, &Placed { transaction, parent, .. }) in project.placed().indexed() {
        if dry_run.items(number) > 0 {
            for (field, found) in transaction.fields.iter().zip(&dry_run.fields[number]) {
                if !found.seen && !transaction.is_spare(field) {
                    report(transaction, &field.path, Edit::RemoveField(field.id));
                }
            }
            continue;
        }
        if dry_run.findings().tally(Tally::Filtered(number)) > 0 {
            continue;
        }
        // Of an absent family only the top is listed, and an entry point that is empty is there.
        let is_missed = match parent {
            Some(parent) => dry_run.items(parent) > 0,
            None => number != TransactionIndex::FIRST || dry_run.missing_entry.is_some(),
        };
        if is_missed {
            report(transaction, &transaction.path, Edit::RemoveTransaction(transaction.id));
        }
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_explains_its_own_path_and_a_new_shape_the_members_below() {
        let cases = [
            (ChangeKind::ProbablyRenamed, "a", "a", true),
            (ChangeKind::ProbablyRenamed, "a", "a/b", false),
            (ChangeKind::ShapeChanged, "a[]", "a/b", true),
            (ChangeKind::ShapeChanged, "a", "a/b/c", true),
            (ChangeKind::ShapeChanged, "a[]", "a", false),
            (ChangeKind::ShapeChanged, "a", "a[]/b", false),
            (ChangeKind::ShapeChanged, "a", "ab/c", false),
            (ChangeKind::NewField, "a", "a/b", false),
        ];
        let owner = Transaction::default();
        for (kind, path, absent, expected) in cases {
            let offers = vec![(Action::Skip, Vec::new())];
            let changes = [Change::new(kind, &owner, path.parse().unwrap(), offers)];
            let is_explained = Explained::by(&changes).covers(owner.id, &absent.parse().unwrap());
            assert_eq!(is_explained, expected, "{absent} by {kind:?} at {path}");
        }
    }
}
