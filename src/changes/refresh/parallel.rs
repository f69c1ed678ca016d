//! Keeps a table of parallel lists one table, whichever of its lists come and go.

use super::renames::either;
use crate::changes::change::{
    Action, Change, ChangeExample, ChangeKind, Detail, add_skip_or_ignore,
};
use crate::drive::DryRun;
use crate::engine::Tally;
use crate::path::{Base, Path, Step, name_parts};
use crate::profile::Summary;
use crate::project::{Edit, Field, FieldEdit, Project, Transaction, TransactionEdit};

/// The lists that were left behind in one transaction's items, or outside any.
pub struct Beside<'a> {
    pub project: &'a Project,
    pub dry_run: &'a DryRun,
    /// The transactions that start there, and the steps from the root to it.
    pub tables: &'a [Transaction],
    pub outer: &'a [Step],
    pub unread: &'a Summary,
}

impl Beside<'_> {
    /// For a proposed `list` that belongs to such a table, the changes in its place. There may be none.
    pub fn changes_for(&self, list: &Transaction) -> Option<Vec<Change>> {
        let [array @ .., Step::Each] = &list.path.steps[..] else { return None };
        let items = self.unread.follow(&list.path.steps)?;
        if items.objects + items.arrays > 0 {
            return None;
        }
        for table in self.tables.iter().filter(|table| table.parallel) {
            let index = self.project.index_of(table.id).expect("it is the project's");
            let is_unequal = self.dry_run.fields[index].iter().any(|found| found.unequal_lists > 0);
            let holder = &table.path.steps[..table.path.list_steps().len().saturating_sub(2)];
            let mut left = table.fields.iter().filter_map(list_of).filter(|it| self.is_left(it));
            match left.next() {
                _ if !array.starts_with(holder) => {}
                // Only the source can mend that.
                Some(_) if is_unequal => return Some(Vec::new()),
                // The list that gave the rows is gone. New ones wait until there are rows to count.
                Some(first) if first == array => return Some(vec![take_rows_from(table, list)]),
                Some(_) => return Some(Vec::new()),
                None => {
                    let filtered = self.dry_run.findings().tally(Tally::Filtered(index));
                    if self.dry_run.items(index) + filtered == items.count() {
                        return Some(vec![self.as_column(table, list, &items)?]);
                    }
                }
            }
        }
        None
    }

    fn is_left(&self, list: &[Step]) -> bool {
        self.unread.follow(list).is_some_and(|found| found.size() > 0)
    }

    fn as_column(
        &self,
        table: &Transaction,
        list: &Transaction,
        items: &Summary,
    ) -> Option<Change> {
        let value = list.fields.iter().find(|field| field.reads_item())?;
        let path = at_own_position(&list.path);
        let name = self.project.detection.name(name_parts(&path.steps).pop().as_slice());
        let add =
            Edit::add_fields(table.id, None, [Field { name, path: path.clone(), ..value.clone() }]);
        let offers = add_skip_or_ignore(add, [[self.outer, &list.path.steps].concat()]);
        Some(Change {
            example: Some(ChangeExample::of(&items.stats)),
            records: items.stats.values(),
            ..Change::new(ChangeKind::NewField, table, path, offers)
        })
    }
}

fn list_of(field: &Field) -> Option<&[Step]> {
    field.path.steps.strip_suffix(&[Step::OwnPosition])
}

/// For a field of a transaction beside the one that has the path `list`.
pub fn at_own_position(list: &Path) -> Path {
    let base = if list.base.is_absolute() { Base::Root } else { Base::Up(1) };
    let mut steps = list.list_steps();
    *steps.last_mut().expect("it ends in a list") = Step::OwnPosition;
    Path { base, steps, ..Path::default() }
}

/// The column of the old list goes on reading that, and is NULL where it is gone.
fn take_rows_from(table: &Transaction, list: &Transaction) -> Change {
    // An entry point would take the rows of both lists.
    let path = if list.path.base.is_absolute() {
        list.path.clone()
    } else {
        either(&table.path, &list.path)
    };
    let mut edits = vec![Edit::Transaction(table.id, TransactionEdit::Path(path))];
    for field in table.fields.iter().filter(|field| field.reads_item()) {
        let mut path = at_own_position(&table.path);
        path.steps.extend_from_slice(&field.path.steps);
        edits.push(Edit::Field(field.id, FieldEdit::Path(path)));
    }
    let offers = vec![(Action::Apply, edits), (Action::Skip, Vec::new())];
    Change {
        detail: Some(Detail::RowsFrom(list.path.clone())),
        ..Change::new(ChangeKind::ShapeChanged, table, table.path.clone(), offers)
    }
}
