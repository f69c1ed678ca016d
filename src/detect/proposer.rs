//! Turns the summary of an item into fields and child transactions, by the shapes found in it.

use foldhash::HashSet;

use super::links::{link_child, link_top_level, outer_keys};
use super::preferences::Preferences;
use super::shapes::{self, ItemShape, ListHolder, ListSite, Site, ValueShape};
use crate::path::{Meta, Path, Step, name_parts};
use crate::profile::Summary;
use crate::project::{Arrays, Field, Project, Transaction};
use crate::value::{Recognizer, Stats, Type};

pub struct Proposer<'a> {
    pub(super) preferences: Preferences<'a>,
    recognizer: Recognizer,
}

/// A transaction that is being filled with the values of one item.
pub(super) struct Proposal<'a> {
    pub transaction: Transaction,
    /// The steps to the lists that become transactions elsewhere.
    pub elsewhere: HashSet<&'a [Step]>,
    item: ListHolder<'a>,
    /// From the root to the value at hand. The first `item.depth` lead to the item.
    steps: Vec<Step>,
}

impl<'a> Proposal<'a> {
    pub fn new(item: &'a Summary, steps: &[Step]) -> Proposal<'a> {
        Proposal {
            transaction: Transaction::default(),
            elsewhere: HashSet::default(),
            item: ListHolder::item(item, steps.len()),
            steps: steps.to_vec(),
        }
    }

    /// From the item to the value at hand.
    fn relative(&self) -> &[Step] {
        &self.steps[self.item.depth..]
    }
}

impl<'a> Proposer<'a> {
    pub fn new(project: &'a Project) -> Proposer<'a> {
        let recognizer = project.reading.recognizer(&project.detection);
        Proposer { preferences: Preferences::new(project), recognizer }
    }

    /// For the values that the project's own transactions leave behind.
    pub fn extending(project: &'a Project) -> Proposer<'a> {
        Proposer { preferences: Preferences::extending(project), ..Proposer::new(project) }
    }

    /// The fields and children for `item`, which `steps` lead to, without links or table names.
    pub fn contents(&self, item: &Summary, steps: &[Step]) -> Transaction {
        let mut draft = Proposal::new(item, steps);
        self.add_value(item, &mut draft);
        draft.transaction
    }

    /// Like `contents`, for an item that may have a shape.
    pub(super) fn shaped_contents(
        &self,
        item: &Summary,
        steps: &[Step],
        shape: Option<ItemShape>,
    ) -> Transaction {
        match shape {
            None => self.contents(item, steps),
            Some(ItemShape::Row { row, columns, header }) => {
                let mut draft = Proposal::new(&row, steps);
                self.add_parts(columns.into_iter().zip(row.positions()).collect(), &mut draft);
                Transaction { header, ..draft.transaction }
            }
            Some(ItemShape::Tree { all_levels, way_down }) => {
                let recurs = Some(Path::relative(way_down));
                Transaction { recurs, ..self.contents(&all_levels, steps) }
            }
        }
    }

    /// The transaction for `list`, which is in `holder`. `steps` lead from the root to its items.
    pub(super) fn list(&self, list: &Summary, steps: &[Step], holder: &ListHolder) -> Transaction {
        let preferences = &self.preferences;
        let is_keyed = steps.last() == Some(&Step::Members);
        let item = if is_keyed { list.member() } else { list.item() };
        let shape = shapes::of_items(&ListSite { list, item: &item, steps, holder, preferences });
        let mut transaction = self.shaped_contents(&item, steps, shape);

        let mut leading = Vec::new();
        let is_plain = item.count() > 0 && !item.has_members() && !item.has_items();
        // The items of parallel lists, such as times and values, have only their position in common.
        if holder.is_document && is_plain && !is_keyed && steps.len() > 1 && !preferences.is_flat()
        {
            leading.push(Field::link(Meta::Index));
        }
        leading.extend(outer_keys(preferences.options, steps, holder.depth));
        if is_keyed {
            let mut key = Field::link(Meta::Key);
            if preferences.is_flat() {
                key.name = preferences.options.name(&[name_parts(steps), vec![key.name]].concat());
            }
            leading.push(key);
        }
        transaction.fields.splice(0..0, leading);

        if holder.is_document {
            transaction.path = Path::absolute(steps.to_vec());
            link_top_level(&mut transaction, preferences);
        } else {
            transaction.path = Path::relative(steps[holder.depth..].to_vec());
            link_child(&mut transaction, preferences);
        }
        transaction
    }

    /// Adds the fields and children for `value`, which `draft.steps` lead to.
    pub(super) fn add_value(&self, value: &Summary, draft: &mut Proposal) {
        let preferences = &self.preferences;
        if !preferences.is_wanted(&draft.steps) || draft.elsewhere.contains(&draft.steps[..]) {
            return;
        }
        let is_array = value.has_items() || (value.arrays > 0 && !value.has_members());
        let keeps_array = is_array && preferences.options.arrays == Arrays::Json;
        if keeps_array || preferences.keeps_json(&draft.steps) {
            let path = Path::relative(draft.relative().to_vec());
            let field = Field::new(self.name(draft), path, Type::Json);
            draft.transaction.fields.push(field);
            return;
        }
        self.add_parts(shapes::by_position(&value.picked), draft);

        let is_record = draft.relative().is_empty();
        let shape = shapes::of_value(&Site { value, steps: &draft.steps, is_record, preferences });
        match shape {
            Some(ValueShape::Parts(parts)) => self.add_parts(parts, draft),
            // Whatever else stands in place of the array is an item too.
            Some(ValueShape::List) => self.add_child(value, Step::Each, draft),
            Some(ValueShape::Keyed) => {
                self.add_plain(value, draft);
                self.add_child(value, Step::Members, draft);
                self.add_opened(value, draft);
            }
            None => {
                self.add_plain(value, draft);
                self.add_parts(shapes::by_key(value), draft);
                self.add_opened(value, draft);
            }
        }
    }

    pub(super) fn add_parts(&self, parts: Vec<(Step, &Summary)>, draft: &mut Proposal) {
        for (step, part) in parts {
            draft.steps.push(step);
            self.add_value(part, draft);
            draft.steps.pop();
        }
    }

    fn add_plain(&self, value: &Summary, draft: &mut Proposal) {
        // Beside containers, a null is a missing container and needs no column.
        let only_nulls = value.stats.nulls > 0 && value.objects + value.arrays == 0;
        if (value.stats.values() > 0 || only_nulls) && self.preferences.is_included(&draft.steps) {
            let field = self.field(self.name(draft), draft.relative(), &value.stats);
            draft.transaction.fields.push(field);
        }
    }

    fn add_opened(&self, value: &Summary, draft: &mut Proposal) {
        if let Some(inside) = &value.inside {
            self.add_parts(vec![(Step::Json, inside)], draft);
        }
    }

    fn add_child(&self, list: &Summary, step: Step, draft: &mut Proposal) {
        draft.steps.push(step);
        let child = self.list(list, &draft.steps, &draft.item);
        draft.steps.pop();
        draft.transaction.children.push(child);
    }

    pub fn field(&self, name: String, steps: &[Step], stats: &Stats) -> Field {
        let mut field = Field::new(name, Path::relative(steps.to_vec()), Type::Text);
        if !self.preferences.options.all_text {
            field.set_typing(&stats.typing(&self.recognizer));
            field.untyped = stats.values() == 0;
        }
        field
    }

    /// The column's name for the value at hand.
    fn name(&self, draft: &Proposal) -> String {
        // One flat table has the columns of every level.
        let steps = if self.preferences.is_flat() { &draft.steps } else { draft.relative() };
        let mut parts = name_parts(steps);
        if let Some(Step::Position(_)) = steps.iter().find(|step| **step != Step::Each) {
            parts.insert(0, "column".to_owned());
        }
        self.preferences.options.name(&parts)
    }
}
