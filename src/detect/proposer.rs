//! Turns the summary of an item into fields and child transactions, by the shapes found in it.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::levels::fold_only_level;
use super::links::{link_child, link_top_level, outer_keys};
use super::preferences::Preferences;
use super::shapes::{self, Column, ItemShape, ListHolder, ListSite, Part, Role, Site, ValueShape};
use crate::path::{Base, Meta, Path, Step, name_parts};
use crate::profile::Summary;
use crate::project::{Arrays, Field, Project, Transaction, TransactionId};
use crate::value::{Recognizer, Stats, Type};

pub struct Proposer<'a> {
    pub(super) preferences: Preferences<'a>,
    recognizer: Recognizer,
    /// For each transaction that it has proposed, what `ListPlace::named` was. Tables are named
    /// last, once it is known which names clash.
    pub(super) table_words: RefCell<HashMap<TransactionId, Vec<Step>>>,
}

/// Where a list is.
#[derive(Clone, Copy)]
pub(super) struct ListPlace<'a> {
    /// From the root to its items.
    pub steps: &'a [Step],
    /// The same without the keys that say nothing.
    pub named: &'a [Step],
    /// The lists that run beside it, with their steps from the root.
    pub columns: &'a [Column],
}

impl<'a> ListPlace<'a> {
    pub fn at(steps: &'a [Step]) -> ListPlace<'a> {
        ListPlace { steps, named: steps, columns: &[] }
    }
}

/// A transaction that is being filled with the values of one item.
pub(super) struct Proposal<'a> {
    pub transaction: Transaction,
    /// The steps to the lists that become transactions elsewhere.
    pub elsewhere: HashSet<&'a [Step]>,
    item: ListHolder<'a>,
    /// From the root to the value at hand. The first `item.depth` lead to the item.
    steps: Vec<Step>,
    /// The same, as names are made of them. The first `named_depth` are the item's.
    named: Vec<Step>,
    named_depth: usize,
}

impl<'a> Proposal<'a> {
    pub fn new(item: &'a Summary, ListPlace { steps, named, .. }: ListPlace) -> Proposal<'a> {
        Proposal {
            transaction: Transaction::default(),
            elsewhere: HashSet::default(),
            item: ListHolder::item(item, steps.len()),
            steps: steps.to_vec(),
            named: named.to_vec(),
            named_depth: named.len(),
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
        Proposer {
            preferences: Preferences::new(project),
            recognizer,
            table_words: RefCell::default(),
        }
    }

    /// For the values that the project's own transactions leave behind.
    pub fn extending(project: &'a Project) -> Proposer<'a> {
        Proposer { preferences: Preferences::extending(project), ..Proposer::new(project) }
    }

    /// The fields and children for `item`, which `steps` lead to, without links or table names.
    pub fn contents(&self, item: &Summary, steps: &[Step]) -> Transaction {
        self.shaped_contents(item, ListPlace::at(steps), None)
    }

    /// Like `contents`, for an item that may have a shape.
    pub(super) fn shaped_contents(
        &self,
        item: &Summary,
        place: ListPlace,
        shape: Option<ItemShape>,
    ) -> Transaction {
        match shape {
            None => {
                let mut draft = Proposal::new(item, place);
                self.add_value(item, &mut draft);
                draft.transaction
            }
            Some(ItemShape::Row { parts, header }) => {
                let mut draft = Proposal::new(item, place);
                self.add_parts(parts, &mut draft);
                Transaction { header, ..draft.transaction }
            }
            Some(ItemShape::Tree { all_levels, ways_down }) => {
                let recurs = ways_down.into_iter().map(Path::relative).collect();
                Transaction { recurs, ..self.shaped_contents(&all_levels, place, None) }
            }
        }
    }

    /// The transaction for `list`, which is in `holder`.
    pub(super) fn list(
        &self,
        list: &Summary,
        place: ListPlace,
        holder: &ListHolder,
    ) -> Transaction {
        let (preferences, steps) = (&self.preferences, place.steps);
        let is_keyed = steps.last() == Some(&Step::Members);
        let item = if is_keyed { list.member() } else { list.item() };
        let shape = shapes::of_items(&ListSite { list, item: &item, steps, holder, preferences });
        let mut transaction = self.shaped_contents(&item, place, shape);
        self.table_words.borrow_mut().insert(transaction.id, place.named.to_vec());
        self.add_parallel_columns(&mut transaction, place, holder);

        let mut leading = Vec::new();
        let is_plain = item.count() > 0 && !item.has_members() && !item.has_items();
        // Plain items have only their position to be joined on.
        let needs_position = is_plain && !is_keyed && steps.len() > 1 && !transaction.parallel;
        if holder.is_document && needs_position && !preferences.is_flat() {
            leading.push(Field::link(Meta::Index));
        }
        leading.extend(outer_keys(preferences.options, steps, holder.depth));
        if is_keyed {
            let mut key = Field::link(Meta::Key);
            if preferences.is_flat() {
                key.name =
                    preferences.options.name(&[name_parts(place.named), vec![key.name]].concat());
            }
            leading.push(key);
        }
        transaction.fields.splice(0..0, leading);
        if !preferences.is_flat() && !preferences.is_plain(steps) {
            fold_only_level(&mut transaction, is_keyed, preferences.options);
        }

        if holder.is_document {
            transaction.path = Path::absolute(steps.to_vec());
            link_top_level(&mut transaction, preferences);
        } else {
            transaction.path = Path::relative(steps[holder.depth..].to_vec());
            link_child(&mut transaction, preferences);
        }
        transaction
    }

    fn add_parallel_columns(&self, rows: &mut Transaction, place: ListPlace, holder: &ListHolder) {
        let (base, own_list) =
            (if holder.is_document { Base::Root } else { Base::Up(1) }, place.steps);
        let mut fields = Vec::new();
        for Column { steps, named, items } in place.columns {
            let outer = if self.preferences.is_flat() { place.named } else { &[] };
            let name = self.preferences.options.name(&name_parts(&[outer, named].concat()));
            let mut field = self.field(name, &[], items);
            if own_list[..own_list.len() - 1] == steps[..] {
                // It takes the place of the items' `value`.
                rows.fields.clear();
            } else {
                let steps = [&steps[holder.depth..], &[Step::OwnPosition]].concat();
                field.path = Path { base, steps, ..Path::default() };
            }
            fields.push(field);
        }
        rows.parallel = !fields.is_empty();
        rows.fields.splice(0..0, fields);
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
            return self.add_json(draft);
        }
        self.add_parts(shapes::by_position(&value.picked), draft);

        let is_record = draft.relative().is_empty();
        let shape = shapes::of_value(&Site { value, steps: &draft.steps, is_record, preferences });
        match shape {
            ValueShape::Parts(parts) => self.add_parts(parts, draft),
            // Whatever else stands in place of the array is an item too.
            ValueShape::List => self.add_child(value, Step::Each, &[], draft),
            ValueShape::Keyed => {
                self.add_plain(value, draft);
                self.add_child(value, Step::Members, &[], draft);
                self.add_opened(value, draft);
            }
            ValueShape::Members(parts) => {
                self.add_plain(value, draft);
                self.add_parts(parts, draft);
                self.add_opened(value, draft);
            }
        }
    }

    pub(super) fn add_parts(&self, parts: Vec<Part>, draft: &mut Proposal) {
        let (depth, named_depth) = (draft.steps.len(), draft.named.len());
        for Part { steps, named, value, role } in parts {
            draft.steps.extend(steps);
            draft.named.extend(named);
            match role {
                Role::Nested => self.add_value(&value, draft),
                Role::Parallel(_) if draft.elsewhere.contains(&draft.steps[..]) => {}
                Role::Parallel(mut columns) => {
                    for column in &mut columns {
                        column.steps.splice(0..0, draft.steps[..depth].iter().cloned());
                    }
                    self.add_child(&value, Step::Each, &columns, draft);
                }
                _ if !self.preferences.is_wanted(&draft.steps) => {}
                Role::Json => self.add_json(draft),
                Role::Plain | Role::Instant => {
                    let mut field = self.field(self.name(draft), draft.relative(), &value.stats);
                    if matches!(role, Role::Instant) && !self.preferences.options.all_text {
                        field.set_typing(&value.stats.typing_of_instants(&self.recognizer));
                    }
                    draft.transaction.fields.push(field);
                }
            }
            draft.steps.truncate(depth);
            draft.named.truncate(named_depth);
        }
    }

    fn add_json(&self, draft: &mut Proposal) {
        let path = Path::relative(draft.relative().to_vec());
        let field = Field::new(self.name(draft), path, Type::Json);
        draft.transaction.fields.push(field);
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
            self.add_parts(vec![Part::at(Step::Json, inside)], draft);
        }
    }

    fn add_child(&self, list: &Summary, step: Step, columns: &[Column], draft: &mut Proposal) {
        let step = std::slice::from_ref(&step);
        let (steps, named) = (&[&draft.steps, step].concat(), &[&draft.named, step].concat());
        let child = self.list(list, ListPlace { steps, named, columns }, &draft.item);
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
        let steps = &draft.named[if self.preferences.is_flat() { 0 } else { draft.named_depth }..];
        let mut parts = name_parts(steps);
        if let Some(Step::Position(_)) = steps.iter().find(|step| **step != Step::Each) {
            parts.insert(0, "column".to_owned());
        }
        self.preferences.options.name(&parts)
    }
}
