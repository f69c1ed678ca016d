//! Where a table is made of parallel lists, a new list beside them is one more of its columns.

use crate::changes::change::{Change, ChangeExample, ChangeKind, add_skip_or_ignore};
use crate::drive::DryRun;
use crate::engine::Tally;
use crate::path::{Base, Path, Step, name_parts};
use crate::profile::Summary;
use crate::project::{Edit, Field, Project, Transaction};

/// `list` is proposed beside `siblings`, and `unread` has its values. `outer` leads to where both start.
pub fn as_column(
    project: &Project,
    dry_run: &DryRun,
    (siblings, outer): (&[Transaction], &[Step]),
    list: &Transaction,
    unread: &Summary,
) -> Option<Change> {
    let [array @ .., Step::Each] = &list.path.steps[..] else { return None };
    let items = unread.follow(&list.path.steps)?;
    let value = list.fields.iter().find(|field| field.reads_item())?;
    if items.objects + items.arrays > 0 {
        return None;
    }
    let runs_beside = |table: &&Transaction| {
        let index = project.index_of(table.id).expect("it is the project's");
        let rows = dry_run.items(index) + dry_run.findings().tally(Tally::Filtered(index));
        let holder = &table.path.steps[..table.path.list_steps().len().saturating_sub(2)];
        table.parallel && rows == items.count() && array.starts_with(holder)
    };
    let table = siblings.iter().find(runs_beside)?;
    let base = if list.path.base.is_absolute() { Base::Root } else { Base::Up(1) };
    let path = Path { base, steps: [array, &[Step::OwnPosition]].concat(), ..Path::default() };
    let name = project.detection.name(name_parts(array).pop().as_slice());
    let add =
        Edit::add_fields(table.id, None, [Field { name, path: path.clone(), ..value.clone() }]);
    let offers = add_skip_or_ignore(add, [[outer, array].concat()]);
    Some(Change {
        example: Some(ChangeExample::of(&items.stats)),
        records: items.stats.values(),
        ..Change::new(ChangeKind::NewField, table, path, offers)
    })
}
