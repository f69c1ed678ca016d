//! Changes to fields whose plain value has become an array or an object.

use crate::changes::change::{Action, Change, ChangeKind, Detail};
use crate::drive::DryRun;
use crate::path::{End, Step};
use crate::project::{Edit, Field, FieldEdit, Project};
use crate::value::Type;

/// Where one value at `array` has become an array, lets its columns go on reading the first item,
/// as a part of `change`. `fields` are those whose paths start where `array` does.
pub fn keep_columns<'a>(
    change: &mut Change,
    array: &[Step],
    fields: impl IntoIterator<Item = &'a Field>,
) {
    for field in fields {
        let steps = &field.path.steps;
        let reads_one_value =
            steps.starts_with(array) && !steps.get(array.len()).is_some_and(Step::is_list);
        if reads_one_value && field.ty != Type::Json && field.path.end == End::Value {
            let mut path = field.path.clone();
            path.steps.insert(array.len(), Step::Each);
            change.extend_default([Edit::Field(field.id, FieldEdit::Path(path))]);
            change.kind = ChangeKind::ShapeChanged;
            change.detail = Some(Detail::BecomesArray);
        }
    }
}

/// A JSON column beside each field that meets arrays or objects. It is the last resort, for where
/// nothing else would give them a place, so that a refresh always has a way to a run.
pub fn json_twins(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let mut changes = Vec::new();
    for (transaction, findings) in project.all_transactions().zip(dry_run.fields.iter()) {
        for (field, found) in transaction.fields.iter().zip(findings) {
            if found.containers == 0 {
                continue;
            }
            let name = project.detection.name(&[field.name.clone(), "json".to_owned()]);
            let mut twin = Field::new(name, field.path.clone(), Type::Json);
            twin.relative = field.relative;
            let add = Edit::add_fields(transaction.id, None, [twin]);
            let offers = vec![(Action::Apply, add), (Action::Skip, Vec::new())];
            changes.push(Change {
                detail: Some(Detail::BecomesJson),
                records: found.containers,
                ..Change::new(ChangeKind::ShapeChanged, transaction, field.path.clone(), offers)
            });
        }
    }
    changes
}
