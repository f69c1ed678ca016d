//! Turns the profile of an item into fields and child transactions.

use foldhash::HashSet;

use super::shapes::{rows, tree};
use crate::path::{Base, Meta, Path, Step, name_parts};
use crate::profile::Summary;
use crate::project::names::Taken;
use crate::project::{Arrays, Detection, Field, Project, Transaction, steps_from_root};
use crate::value::{Recognizer, Stats, Type};

/// Up to so many new keys in an object that is read by key become columns, even if they look like ids.
const FEW_NEW_KEYS: usize = 11;

pub struct Proposer<'a> {
    pub(super) project: &'a Project,
    pub(super) options: &'a Detection,
    recognizer: Recognizer,
    /// The objects that the project reads members of by key already, each by its keys alone.
    read_by_key: HashSet<Vec<Step>>,
}

/// Where the proposer is: the steps from the root, of which the first `item` lead to the row.
pub(super) struct Trail<'a> {
    pub steps: Vec<Step>,
    pub item: usize,
    /// The row's own item, where a header may stand beside a list of rows.
    pub row: &'a Summary,
    /// What becomes a transaction elsewhere.
    pub taken: &'a [Vec<Step>],
}

impl<'a> Trail<'a> {
    pub fn new(row: &'a Summary, steps: &[Step]) -> Trail<'a> {
        Trail { steps: steps.to_vec(), item: steps.len(), row, taken: &[] }
    }

    fn relative(&self) -> &[Step] {
        &self.steps[self.item..]
    }
}

impl<'a> Proposer<'a> {
    pub fn new(project: &'a Project) -> Proposer<'a> {
        Proposer {
            project,
            options: &project.detection,
            recognizer: project.reading.recognizer(&project.detection),
            read_by_key: HashSet::default(),
        }
    }

    /// For the values that the project's own transactions leave behind.
    pub fn extending(project: &'a Project) -> Proposer<'a> {
        let (placed, mut proposer) = (project.placed(), Proposer::new(project));
        for (at, own) in placed.iter().enumerate() {
            let fields = own.transaction.fields.iter();
            let reads = fields.filter_map(|it| steps_from_root(&placed, at, &it.effective_path()));
            for steps in reads.chain([own.steps.clone()]) {
                let mut keys = keys_alone(&steps);
                while let Some(last) = keys.pop() {
                    if last != Step::Members && !proposer.read_by_key.insert(keys.clone()) {
                        break;
                    }
                }
            }
        }
        proposer
    }

    /// The fields and children for `item`, which `steps` lead to, without links or table names.
    pub fn contents(&self, item: &Summary, steps: &[Step]) -> Transaction {
        let mut found = Transaction::default();
        self.spread(item, &mut Trail::new(item, steps), &mut found);
        found
    }

    /// The transaction for the list at `steps`, which end in `[]` or `{}`.
    /// `around` is the item or document that holds it, `depth` steps from the root.
    pub fn list(
        &self,
        list: &Summary,
        steps: &[Step],
        around: &Summary,
        depth: usize,
        top_level: bool,
    ) -> Transaction {
        let keyed = steps.last() == Some(&Step::Members);
        let item = if keyed { list.member() } else { list.item() };
        let mut found = match rows::are_rows(&item) {
            true => self.rows(list, &item, steps, around, depth, top_level),
            false => self.items(&item, steps),
        };
        found.path = if top_level {
            Path::absolute(steps.to_vec())
        } else {
            Path::relative(steps[depth..].to_vec())
        };
        if keyed {
            let mut key = Field::link(Meta::Key);
            if self.is_flat() {
                key.name = self.options.name(&[name_parts(steps), vec![key.name]].concat());
            }
            found.fields.insert(0, key);
        }
        found.fields.splice(0..0, self.outer_keys(steps, depth));
        // The items of parallel lists, such as times and values, have only their position in common.
        let is_plain = !keyed
            && steps.len() > 1
            && !item.has_members()
            && !item.has_items()
            && item.count() > 0;
        found.fields.splice(
            0..0,
            (top_level && is_plain && !self.is_flat()).then(|| Field::link(Meta::Index)),
        );
        self.link(&mut found, top_level, keyed);
        found
    }

    /// A field for the key of each `{}` that a transaction's own path, from `steps[depth]` on,
    /// passes through on the way to its items.
    pub(super) fn outer_keys(&self, steps: &[Step], depth: usize) -> Vec<Field> {
        let (mut fields, mut lists) = (Vec::new(), 0);
        for at in depth..steps.len().saturating_sub(1) {
            lists += usize::from(steps[at].is_list());
            if steps[at] == Step::Members {
                let key = Field::link(Meta::Key);
                let object = name_parts(&steps[..at]).pop();
                let name = self.options.name(&[Vec::from_iter(object), vec![key.name]].concat());
                fields.push(Field::new(name, Path { base: Base::Via(lists), ..key.path }, key.ty));
            }
        }
        fields
    }

    /// Like `contents`, but a tree of alike items becomes one transaction that recurs.
    pub(super) fn items(&self, item: &Summary, steps: &[Step]) -> Transaction {
        let nested = self.options.arrays == Arrays::Tables;
        let tree = tree::find(item, steps).filter(|inner| {
            let inner = [steps, inner].concat();
            // A pattern for one level cannot hold in a table of all levels.
            let is_singled_out =
                self.project.ignore.iter().chain(&self.options.keep_json).any(|it| {
                    it.touches(&inner) && it.steps().iter().all(|step| step.as_key().is_some())
                });
            nested && self.is_wanted(&inner) && !self.keeps_json(&inner) && !is_singled_out
        });
        let levels = tree.map(|inner| (tree::all_levels(item, &inner), inner));
        match levels.filter(|(all, inner)| self.is_way_down_free(all, steps, inner)) {
            None => self.contents(item, steps),
            Some((all, inner)) => {
                Transaction { recurs: Some(Path::relative(inner)), ..self.contents(&all, steps) }
            }
        }
    }

    /// Whether no child transaction would start on the way from a tree's item to the list at
    /// `inner`. It would meet the lower levels, which `all_levels` has taken out of `item`.
    fn is_way_down_free(&self, item: &Summary, steps: &[Step], inner: &[Step]) -> bool {
        let (mut node, mut steps) = (item, steps.to_vec());
        for (depth, key) in inner.iter().filter_map(Step::as_key).enumerate() {
            if node.has_items() || self.is_keyed(node, &steps, depth == 0) {
                return false;
            }
            let Some(next) = node.field(key) else { return false };
            node = next;
            steps.push(Step::key(key));
        }
        true
    }

    /// Puts the link fields first, and makes the names unique.
    pub fn link(&self, transaction: &mut Transaction, top_level: bool, keyed: bool) {
        transaction.repeats_parent = self.is_flat() && !top_level;
        let recurs = transaction.recurs.is_some();
        let linked = !self.is_flat();
        let is_bare = top_level && !transaction.has_columns();
        let wanted = [
            (Meta::Id, is_bare || (linked && (recurs || !transaction.children.is_empty()))),
            (Meta::Parent, linked && !top_level),
            (Meta::Above, recurs),
            (Meta::Index, linked && (!top_level || recurs) && (!keyed || !top_level)),
            (Meta::Depth, recurs),
        ];
        let links = wanted.into_iter().filter(|(_, wanted)| *wanted).map(|(meta, _)| match meta {
            Meta::Above if top_level => {
                Field { name: Field::link(Meta::Parent).name, ..Field::link(meta) }
            }
            _ => Field::link(meta),
        });
        transaction.fields.splice(0..0, links);
        if !transaction.repeats_parent {
            Taken::default().settle_columns(transaction);
        }
    }

    pub(super) fn spread(&self, node: &Summary, trail: &mut Trail, found: &mut Transaction) {
        if !self.is_wanted(&trail.steps) || trail.taken.contains(&trail.steps) {
            return;
        }
        let is_row = trail.relative().is_empty();
        let keeps_array = self.options.arrays == Arrays::Json
            && (node.has_items() || (node.arrays > 0 && !node.has_members()));
        if keeps_array || self.keeps_json(&trail.steps) {
            return found.fields.push(Field::new(
                self.name(trail),
                Path::relative(trail.relative().to_vec()),
                Type::Json,
            ));
        }
        self.spread_each(&node.picked, trail, found);
        if rows::are_coordinates(node, &trail.steps) {
            return self.spread_each(node.positions(), trail, found);
        }
        if node.has_items() {
            return self.child(node, Step::Each, trail, found);
        }
        let only_nulls = node.stats.nulls > 0 && node.objects + node.arrays == 0;
        if (node.stats.values() > 0 || only_nulls) && self.is_included(&trail.steps) {
            found.fields.push(self.field(self.name(trail), trail.relative(), &node.stats));
        }
        if self.is_keyed(node, &trail.steps, is_row) {
            self.child(node, Step::Members, trail, found);
        } else {
            node.fields()
                .for_each(|(key, inner)| self.descend(inner, Step::key(key), trail, found));
        }
        node.inside.iter().for_each(|inside| self.descend(inside, Step::Json, trail, found));
    }

    pub(super) fn spread_each(
        &self,
        positions: &[Summary],
        trail: &mut Trail,
        found: &mut Transaction,
    ) {
        for (at, node) in positions.iter().enumerate() {
            self.descend(node, Step::Position(at + 1), trail, found);
        }
    }

    pub(super) fn descend(
        &self,
        node: &Summary,
        step: Step,
        trail: &mut Trail,
        found: &mut Transaction,
    ) {
        trail.steps.push(step);
        self.spread(node, trail, found);
        trail.steps.pop();
    }

    fn child(&self, list: &Summary, step: Step, trail: &Trail, found: &mut Transaction) {
        let steps = [&trail.steps[..], &[step]].concat();
        found.children.push(self.list(list, &steps, trail.row, trail.item, false));
    }

    pub fn field(&self, name: String, steps: &[Step], stats: &Stats) -> Field {
        let mut field = Field::new(name, Path::relative(steps.to_vec()), Type::Text);
        if !self.options.all_text {
            field.set_typing(&stats.typing(&self.recognizer));
            field.untyped = stats.values() == 0;
        }
        field
    }

    fn name(&self, trail: &Trail) -> String {
        let steps = if self.is_flat() { &trail.steps } else { trail.relative() };
        let mut parts = name_parts(steps);
        if let Some(Step::Position(_)) = steps.iter().find(|step| **step != Step::Each) {
            parts.insert(0, "column".to_owned());
        }
        self.options.name(&parts)
    }

    pub(super) fn is_flat(&self) -> bool {
        self.options.arrays == Arrays::Rows
    }

    pub(super) fn is_keyed(&self, node: &Summary, steps: &[Step], is_record: bool) -> bool {
        let names = |patterns: &[crate::path::Pattern]| patterns.iter().any(|it| it.names(steps));
        match () {
            _ if !node.has_members() => false,
            _ if names(&self.options.keyed) => true,
            _ if names(&self.options.not_keyed) && node.fields().next().is_some() => false,
            // `{}` would read the members that have a place already a second time.
            _ if (1..=FEW_NEW_KEYS).contains(&node.fields().count())
                && self.read_by_key.contains(&keys_alone(steps)) =>
            {
                false
            }
            _ => node.is_keyed(is_record),
        }
    }

    pub(super) fn keeps_json(&self, steps: &[Step]) -> bool {
        self.options.keep_json.iter().any(|pattern| pattern.covers(steps))
    }

    /// Whether anything at or below `steps` is to be mapped.
    pub(super) fn is_wanted(&self, steps: &[Step]) -> bool {
        let include = &self.options.include;
        (include.is_empty() || include.iter().any(|it| it.touches(steps)))
            && !self.project.ignore.iter().any(|it| it.covers(steps))
    }

    fn is_included(&self, steps: &[Step]) -> bool {
        self.options.include.is_empty() || self.options.include.iter().any(|it| it.covers(steps))
    }
}

fn keys_alone(steps: &[Step]) -> Vec<Step> {
    steps.iter().filter(|step| matches!(step, Step::Key(_) | Step::Members)).cloned().collect()
}
