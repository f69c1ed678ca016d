//! A summary of every value in a sample, by path: which kinds occur where, and how often.

mod keyed;
mod scan;

pub use scan::{Observer, Profile};

use std::borrow::Cow;

use crate::json::KeyMap;
use crate::path::Step;
use crate::value::Stats;

/// Everything that was found at one path.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub stats: Stats,
    pub objects: u64,
    pub arrays: u64,
    /// The size of the containers here.
    pub bytes: u64,
    /// How many values here a repeated key hid.
    pub shadowed: u64,

    keys: KeyMap,
    fields: Vec<Node>,
    /// Indexes into `fields`, in the documents' order.
    order: Vec<usize>,
    /// All members as one, once their keys have turned out to be data.
    members: Option<Box<Node>>,

    pub item_count: u64,
    pub longest: u64,
    /// While every array has the same `length`, their items are kept apart by position.
    positions: Vec<Node>,
    length: Option<usize>,
    ragged: bool,
    items: Option<Box<Node>>,
    /// What the first array would name columns, if it were a header.
    pub labels: Option<Labels>,

    /// Values left behind in an array that a plan reads by position.
    pub picked: Vec<Node>,
    /// Values left behind in JSON that is held in a string.
    pub inside: Option<Box<Node>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub names: Vec<String>,
    /// The key that holds the name, where the items are objects.
    pub key: Option<&'static str>,
    /// Whether another array here had other items.
    pub vary: bool,
}

impl Node {
    /// How many values of any kind were here, nulls included.
    pub fn count(&self) -> u64 {
        self.stats.values() + self.stats.nulls + self.objects + self.arrays
    }

    pub fn has_items(&self) -> bool {
        self.items.is_some() || !self.positions.is_empty()
    }

    pub fn has_members(&self) -> bool {
        self.members.is_some() || !self.order.is_empty()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.order.iter().map(|&at| (crate::value::as_text(self.keys.key(at)), &self.fields[at]))
    }

    pub fn field(&self, key: &str) -> Option<&Node> {
        self.keys.get(key.as_bytes()).map(|at| &self.fields[at])
    }

    pub fn field_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.keys.get(key.as_bytes()).map(|at| &mut self.fields[at])
    }

    /// The items by position, if every array here had the same length.
    pub fn positions(&self) -> &[Node] {
        &self.positions
    }

    pub fn positions_mut(&mut self) -> &mut [Node] {
        &mut self.positions
    }

    /// What `[]` gives here: the items of arrays, and each single value as one item.
    pub fn item(&self) -> Cow<'_, Node> {
        let singles = self.stats.values() > 0 || self.has_members();
        if let (Some(items), false, true) = (&self.items, singles, self.positions.is_empty()) {
            return Cow::Borrowed(items);
        }
        let mut item = Node::default();
        self.positions.iter().chain(self.items.as_deref()).for_each(|node| item.merge(node));
        item.merge_single(self);
        Cow::Owned(item)
    }

    /// What `{}` gives here.
    pub fn member(&self) -> Cow<'_, Node> {
        match &self.members {
            Some(members) => Cow::Borrowed(members),
            None => Cow::Owned(self.fields().fold(Node::default(), |mut all, (_, node)| {
                all.merge(node);
                all
            })),
        }
    }

    /// What `steps` lead to. A filter is taken to match every item.
    pub fn follow(&self, steps: &[Step]) -> Option<Cow<'_, Node>> {
        let Some((step, rest)) = steps.split_first() else { return Some(Cow::Borrowed(self)) };
        let next = match step {
            Step::Key(key) => Cow::Borrowed(self.field(key).or(self.members.as_deref())?),
            Step::Either(choices) => choices.iter().find_map(|choice| self.follow(choice))?,
            Step::Position(position) if *position <= self.picked.len() => {
                Cow::Borrowed(&self.picked[position - 1])
            }
            Step::Position(position) if !self.positions.is_empty() => {
                Cow::Borrowed(self.positions.get(position - 1)?)
            }
            Step::Each | Step::Position(_) | Step::Filter(_) => self.item(),
            Step::Members => self.member(),
            Step::Json => Cow::Borrowed(self.inside.as_deref()?),
            Step::Glob(_) => return None,
        };
        match next {
            Cow::Borrowed(node) => node.follow(rest),
            Cow::Owned(node) => node.follow(rest).map(|it| Cow::Owned(it.into_owned())),
        }
    }

    pub fn stats_at(&self, steps: &[Step]) -> Stats {
        self.follow(steps).map(|node| node.stats.clone()).unwrap_or_default()
    }

    /// Every path below this node that has something, with the steps to it.
    pub fn visit(&self, steps: &mut Vec<Step>, visit: &mut impl FnMut(&[Step], &Node)) {
        visit(steps, self);
        let mut descend = |step: Step, node: &Node| {
            steps.push(step);
            node.visit(steps, visit);
            steps.pop();
        };
        self.fields().for_each(|(key, node)| descend(Step::key(key), node));
        self.members.iter().for_each(|node| descend(Step::Members, node));
        self.picked.iter().enumerate().for_each(|(at, node)| descend(Step::Position(at + 1), node));
        self.inside.iter().for_each(|node| descend(Step::Json, node));
        match (&self.items, &self.positions[..]) {
            (None, []) => {}
            (Some(items), []) => descend(Step::Each, items),
            _ => descend(Step::Each, &self.clone().collapse_positions().clone()),
        }
    }

    pub fn merge(&mut self, other: &Node) {
        self.merge_single(other);
        self.stats.nulls += other.stats.nulls;
        self.bytes += other.bytes;
        self.shadowed += other.shadowed;
        if self.arrays == 0 {
            self.labels.clone_from(&other.labels);
        } else if let (Some(own), true) = (&mut self.labels, other.arrays > 0) {
            own.vary |= other.labels.as_ref() != Some(own);
        }
        self.arrays += other.arrays;
        self.item_count += other.item_count;
        self.longest = self.longest.max(other.longest);
        let differ = self.length.zip(other.length).is_some_and(|(own, other)| own != other);
        self.length = self.length.or(other.length);
        if self.ragged || other.ragged || differ {
            self.become_ragged();
            for node in other.positions.iter().chain(other.items.as_deref()) {
                self.items.get_or_insert_default().merge(node);
            }
        } else {
            merge_each(&mut self.positions, &other.positions);
        }
        merge_each(&mut self.picked, &other.picked);
        other.inside.iter().for_each(|inside| self.inside.get_or_insert_default().merge(inside));
    }

    /// Merges the plain values and objects of `other`, without its nulls and arrays.
    fn merge_single(&mut self, other: &Node) {
        self.stats.merge(&other.stats);
        self.stats.nulls -= other.stats.nulls;
        self.objects += other.objects;
        if self.members.is_some() || other.members.is_some() {
            let members = self.collapse_keys();
            other
                .fields()
                .map(|(_, node)| node)
                .chain(other.members.as_deref())
                .for_each(|node| members.merge(node));
            return;
        }
        let mut new = 0;
        for (key, node) in other.fields() {
            let at = self.place(self.keys.get(key.as_bytes()), key.as_bytes(), &mut new);
            self.fields[at].merge(node);
        }
        if self.fields.len() > crate::limits::FIELDS {
            self.collapse_keys();
        }
    }

    /// The index of `key`, which is added unless `known`. `new` counts the keys just added at the
    /// end: a known key after them shows where in the order they belong.
    #[inline]
    fn place(&mut self, known: Option<usize>, key: &[u8], new: &mut usize) -> usize {
        let Some(at) = known else {
            *new += 1;
            self.order.push(self.fields.len());
            self.fields.push(Node::default());
            return self.keys.insert(key);
        };
        if *new > 0 {
            let settled = self.order.len() - *new;
            if let Some(place) = self.order[..settled].iter().position(|it| *it == at) {
                self.order[place..].rotate_right(std::mem::take(new));
            }
        }
        at
    }

    fn collapse_keys(&mut self) -> &mut Node {
        if self.members.is_none() {
            self.members = Some(Box::new(self.member().into_owned()));
            (self.keys, self.fields, self.order) = Default::default();
        }
        self.members.get_or_insert_default()
    }

    fn become_ragged(&mut self) {
        self.ragged = true;
        for position in std::mem::take(&mut self.positions) {
            self.items.get_or_insert_default().merge(&position);
        }
    }

    /// The node for all items, from now on whatever their position.
    pub fn collapse_positions(&mut self) -> &mut Node {
        self.become_ragged();
        self.items.get_or_insert_default()
    }

    /// The node for the member `key`, made if it is new.
    pub fn member_mut(&mut self, key: &[u8]) -> &mut Node {
        if self.members.is_some() || self.fields.len() > crate::limits::FIELDS {
            return self.collapse_keys();
        }
        let at = self.place(self.keys.get(key), key, &mut 0);
        &mut self.fields[at]
    }
}

fn merge_each(own: &mut Vec<Node>, other: &[Node]) {
    own.resize_with(own.len().max(other.len()), Node::default);
    own.iter_mut().zip(other).for_each(|(own, other)| own.merge(other));
}
