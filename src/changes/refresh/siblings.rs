//! Where a list is pivoted or split by a field, the items that nothing takes get more columns or
//! tables of the same kind, in place of a table of their own.

use foldhash::HashSet;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes::by_value::{ByValue, Group, MOST_COLUMNS, MOST_TABLES};
use crate::changes::change::{Change, ChangeExample, ChangeKind, add_skip_or_ignore};
use crate::path::{Path, Step};
use crate::project::{Edit, Field, Project, Transaction};
use crate::source::Inputs;
use crate::value::Type;

pub fn more_of_the_same(
    project: &Project,
    changes: Vec<Change>,
    inputs: &Inputs,
    control: &Control,
) -> Result<Vec<Change>> {
    let mut all = Vec::new();
    for change in changes {
        let mut in_its_place = Vec::new();
        if let [Edit::AddTransaction { parent, transaction, .. }] = change.edits() {
            let parent = parent.map(|id| project.find(id).expect("the change is for this project"));
            if let Some(siblings) = Siblings::of(project, parent, transaction) {
                let project = &project.edited(change.edits());
                let list = project.find(transaction.id).expect("it was just added");
                in_its_place = siblings.changes(&ByValue { project, list, inputs, control })?;
            }
        }
        if in_its_place.is_empty() {
            all.push(change);
        } else {
            all.extend(in_its_place);
        }
    }
    Ok(all)
}

/// The columns or tables that take some items of a list already.
struct Siblings<'a> {
    parent: Option<&'a Transaction>,
    /// From the root to the parent's items; empty without a parent.
    parent_steps: Vec<Step>,
    /// From an item to the value that tells it apart.
    key: &'a [Step],
    filters: HashSet<&'a Step>,
    /// Only with a parent.
    are_columns: bool,
}

impl<'a> Siblings<'a> {
    fn of(
        project: &'a Project,
        parent: Option<&'a Transaction>,
        list: &Transaction,
    ) -> Option<Siblings<'a>> {
        let steps = list.steps(parent.is_none());
        let [array @ .., Step::Each] = &steps[..] else { return None };
        let filter_in = |path: &'a Path| match path.steps.strip_prefix(array)? {
            [step @ Step::Filter(filter), ..] if !filter.negated && !step.is_row_step() => {
                Some((step, &filter.steps))
            }
            _ => None,
        };
        let (fields, transactions) = match parent {
            Some(parent) => (&parent.fields[..], &parent.children),
            None => (&[][..], &project.transactions),
        };
        let mut filters: Vec<_> =
            fields.iter().filter_map(|field| filter_in(&field.path)).collect();
        let are_columns = !filters.is_empty();
        filters.extend(transactions.iter().filter_map(|sibling| filter_in(&sibling.path)));
        let (_, key) = *filters.first()?;
        let parent_steps = match parent {
            Some(parent) => project.item_steps(parent.id)?,
            None => Vec::new(),
        };
        let filters = filters.into_iter().map(|(filter, _)| filter).collect();
        Some(Siblings { parent, parent_steps, key, filters, are_columns })
    }

    /// A change for each value that has no sibling yet.
    fn changes(&self, by_value: &ByValue) -> Result<Vec<Change>> {
        let key = Field::new("key", Path::relative(self.key.to_vec()), Type::Text);
        let most = if self.are_columns { MOST_COLUMNS } else { MOST_TABLES };
        // With too many values, one table for them all is the better proposal.
        let Ok(mut groups) = by_value.groups(&key, most) else { return Ok(Vec::new()) };
        groups.retain(|group| !self.filters.contains(&group.filter));
        groups.iter().map(|group| self.change(by_value, group)).collect()
    }

    fn change(&self, by_value: &ByValue, group: &Group) -> Result<Change> {
        let (kind, add) = match self.parent {
            Some(parent) if self.are_columns => {
                let mut fields: Vec<_> = by_value.list.fields.iter().collect();
                fields.retain(|field| field.reads_item() && field.path.steps != self.key);
                let columns = by_value.columns(group, &fields);
                (ChangeKind::NewField, Edit::add_fields(parent.id, None, columns))
            }
            _ => {
                let parent = self.parent.map(|parent| parent.id);
                let add = Edit::add_transaction(parent, by_value.table(group)?);
                (ChangeKind::NewTransaction, vec![add])
            }
        };
        let path = by_value.path_to(group);
        let offers = add_skip_or_ignore(add, [[&self.parent_steps[..], &path.steps].concat()]);
        let change = match self.parent {
            Some(parent) => Change::new(kind, parent, path, offers),
            None => Change::top_level(kind, &group.value, path, offers),
        };
        let example = Some(ChangeExample::Group(group.value.clone()));
        Ok(Change { example, records: group.times, ..change })
    }
}
