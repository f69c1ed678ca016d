//! Changes to fields whose plain value has become an array or an object.

use crate::changes::edit::{Edit, FieldEdit};
use crate::changes::{Action, Change, ChangeKind};
use crate::drive::DryRun;
use crate::path::{End, Path, Step};
use crate::project::{Field, Project, Transaction};
use crate::value::Type;

/// Where one value at `list` has become an array, its columns go on reading the first item.
/// `is_concerned` picks the fields whose paths start where `list` does.
pub fn to_first_item(
    transaction: &Transaction,
    list: &[Step],
    is_concerned: impl Fn(&Field) -> bool,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for field in transaction.fields.iter().filter(|field| is_concerned(field)) {
        let steps = &field.path.steps;
        let is_single =
            steps.starts_with(list) && !steps.get(list.len()).is_some_and(Step::is_list);
        if is_single && field.ty != Type::Json && field.path.end == End::Value {
            let mut path = field.path.clone();
            path.steps.insert(list.len(), Step::Each);
            edits.push(Edit::field(&transaction.name, &field.name, FieldEdit::Repoint(path)));
        }
    }
    edits
}

/// A JSON column beside each field that meets arrays or objects. It is the last resort, for where
/// nothing else would give them a place, so that a refresh always has a way to a run.
pub fn json_twins(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let mut changes = Vec::new();
    for (own, findings) in project.placed().iter().zip(&dry_run.fields) {
        let name = &own.transaction.name;
        for (field, found) in own.transaction.fields.iter().zip(findings) {
            if found.containers == 0 {
                continue;
            }
            let twin_name = project.detection.name(&[field.name.clone(), "json".to_owned()]);
            let twin = Field::new(twin_name, Path::clone(&field.path), Type::Json);
            let twin = Field { relative: field.relative, ..twin };
            let add = vec![Edit::AddField { to: name.clone(), field: twin }];
            let choices = vec![(Action::Apply, add), (Action::Skip, Vec::new())];
            changes.push(Change {
                detail: "one value → JSON".to_owned(),
                records: found.containers,
                ..Change::new(ChangeKind::ShapeChanged, name, &field.path, choices)
            });
        }
    }
    changes
}
