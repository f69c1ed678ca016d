//! A summary of every value in a sample, by path: which kinds occur where, and how often.

mod keyed;
mod order;
mod scan;

pub use scan::{Observer, Profile};

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::json::KeyMap;
use crate::path::Step;
use crate::value::Stats;
use order::FirstSight;

/// Everything that was found at one path.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub stats: Stats,
    pub objects: u64,
    pub arrays: u64,
    /// The size of the containers here.
    pub bytes: u64,
    /// How many values here a repeated key hid.
    pub shadowed: u64,

    keys: KeyMap,
    fields: Vec<Summary>,
    /// One for each of `fields`.
    sights: Vec<FirstSight>,
    /// Indexes into `fields` in the documents' order, worked out from `sights` when asked for.
    order: OnceLock<Vec<usize>>,
    /// How many of the keys look like ids.
    id_keys: usize,
    /// Set where the user may have overruled a guess, which needs the keys one by one.
    keeps_keys: bool,
    /// All members as one, once their keys have turned out to be data.
    members: Option<Box<Summary>>,

    pub item_count: u64,
    pub longest: u64,
    /// While every array has the same `length`, their items are kept apart by position.
    positions: Vec<Summary>,
    length: Option<usize>,
    ragged: bool,
    items: Option<Box<Summary>>,
    /// What the first array would name columns, if it were a header.
    pub labels: Option<Labels>,
    /// That array's place in the sample.
    first_array: u64,

    /// Values left behind in an array that a plan reads by position.
    pub picked: Vec<Summary>,
    /// Values left behind in JSON that is held in a string.
    pub inside: Option<Box<Summary>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub names: Vec<String>,
    /// The key that holds the name, where the items are objects.
    pub key: Option<&'static str>,
    /// Whether another array here had other items.
    pub vary: bool,
}

impl Summary {
    /// How many values of any kind were here, nulls included.
    pub fn count(&self) -> u64 {
        self.stats.values() + self.stats.nulls + self.objects + self.arrays
    }

    pub fn has_items(&self) -> bool {
        self.items.is_some() || !self.positions.is_empty()
    }

    pub fn has_members(&self) -> bool {
        self.members.is_some() || !self.fields.is_empty()
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Summary)> {
        let order = self.order.get_or_init(|| order::arranged(&self.sights));
        order.iter().map(|&at| (crate::value::as_text(self.keys.key(at)), &self.fields[at]))
    }

    pub fn field(&self, key: &str) -> Option<&Summary> {
        self.keys.get(key.as_bytes()).map(|at| &self.fields[at])
    }

    pub fn field_mut(&mut self, key: &str) -> Option<&mut Summary> {
        self.keys.get(key.as_bytes()).map(|at| &mut self.fields[at])
    }

    /// The items by position, if every array here had the same length.
    pub fn positions(&self) -> &[Summary] {
        &self.positions
    }

    pub fn positions_mut(&mut self) -> &mut [Summary] {
        &mut self.positions
    }

    /// What `[]` gives here: the items of arrays, and each single value as one item.
    pub fn item(&self) -> Cow<'_, Summary> {
        let singles = self.stats.values() > 0 || self.has_members();
        if let (Some(items), false, true) = (&self.items, singles, self.positions.is_empty()) {
            return Cow::Borrowed(items);
        }
        let mut item = Summary::default();
        self.positions.iter().chain(self.items.as_deref()).for_each(|node| item.merge(node));
        item.merge_single(self);
        Cow::Owned(item)
    }

    /// What `{}` gives here.
    pub fn member(&self) -> Cow<'_, Summary> {
        match &self.members {
            Some(members) => Cow::Borrowed(members),
            None => Cow::Owned(self.fields().fold(Summary::default(), |mut all, (_, node)| {
                all.merge(node);
                all
            })),
        }
    }

    /// What `steps` lead to. A filter is taken to match every item.
    pub fn follow(&self, steps: &[Step]) -> Option<Cow<'_, Summary>> {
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
    pub fn visit(&self, steps: &mut Vec<Step>, visit: &mut impl FnMut(&[Step], &Summary)) {
        visit(steps, self);
        let mut descend = |step: Step, node: &Summary| {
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

    pub fn merge(&mut self, other: &Summary) {
        self.merge_single(other);
        self.stats.nulls += other.stats.nulls;
        self.bytes += other.bytes;
        self.shadowed += other.shadowed;
        if other.arrays > 0 {
            let differ = self.arrays > 0 && self.labels != other.labels;
            if self.arrays == 0 || other.first_array < self.first_array {
                (self.labels, self.first_array) = (other.labels.clone(), other.first_array);
            }
            if let Some(labels) = &mut self.labels {
                labels.vary |= differ;
            }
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
    fn merge_single(&mut self, other: &Summary) {
        self.stats.merge(&other.stats);
        self.stats.nulls -= other.stats.nulls;
        self.objects += other.objects;
        self.keeps_keys |= other.keeps_keys;
        if self.members.is_some() || other.members.is_some() {
            let members = self.collapse_keys();
            for node in other.fields.iter().chain(other.members.as_deref()) {
                members.merge(node);
            }
            return;
        }
        let mut own_numbers = Vec::with_capacity(other.fields.len());
        for (at, node) in other.fields.iter().enumerate() {
            let key = other.keys.key(at);
            let own = self.keys.get(key).unwrap_or_else(|| self.add_key(key, u64::MAX));
            self.fields[own].merge(node);
            own_numbers.push(own);
        }
        for (sight, own) in other.sights.iter().zip(&own_numbers) {
            if sight.place < self.sights[*own].place {
                let follower = sight.follower.map(|follower| own_numbers[follower]);
                self.sights[*own] = FirstSight { place: sight.place, follower };
                self.order.take();
            }
        }
        if self.has_too_many_keys() {
            self.collapse_keys();
        }
    }

    /// Gives the new key's index.
    fn add_key(&mut self, key: &[u8], place: u64) -> usize {
        self.id_keys += usize::from(keyed::is_id(crate::value::as_text(key)));
        self.sights.push(FirstSight { place, follower: None });
        self.fields.push(Summary::default());
        self.order.take();
        self.keys.insert(key)
    }

    fn collapse_keys(&mut self) -> &mut Summary {
        if self.members.is_none() {
            self.members = Some(Box::new(self.member().into_owned()));
            (self.keys, self.fields, self.sights, self.order) = Default::default();
        }
        self.members.get_or_insert_default()
    }

    /// Moves the places in a summary of one chunk behind those of all earlier chunks.
    pub fn place_in_sample(&mut self, chunk: u64) {
        // A place within a chunk is an offset of 32 bits.
        self.first_array += chunk << 32;
        for sight in &mut self.sights {
            sight.place += chunk << 32;
        }
        for node in self.inner_nodes() {
            node.place_in_sample(chunk);
        }
    }

    /// Forgets the objects and arrays that hold no value, and tells whether any value is left.
    pub fn prune(&mut self) -> bool {
        let mut holds_values = self.stats.values() + self.stats.nulls > 0;
        for node in self.inner_nodes() {
            holds_values |= node.prune();
        }
        for inner in [&mut self.members, &mut self.items, &mut self.inside] {
            inner.take_if(|node| node.count() == 0 && node.inside.is_none());
        }
        if !holds_values {
            *self = Summary::default();
        }
        holds_values
    }

    fn inner_nodes(&mut self) -> impl Iterator<Item = &mut Summary> {
        let single = [&mut self.members, &mut self.items, &mut self.inside];
        let lists = [&mut self.fields, &mut self.positions, &mut self.picked];
        lists.into_iter().flatten().chain(single.into_iter().flatten().map(|node| &mut **node))
    }

    /// An empty summary that knows which objects have had their members pooled, so that the next
    /// chunk need not find that out again, key by key. `None` if none has.
    fn pooled_objects(&self) -> Option<Summary> {
        let mut empty = Summary::default();
        if let Some(members) = &self.members {
            empty.members = Some(members.pooled_objects().unwrap_or_default().into());
        }
        if let Some(items) = self.items.as_ref().and_then(|items| items.pooled_objects()) {
            (empty.items, empty.ragged) = (Some(items.into()), true);
        }
        for (at, node) in self.fields.iter().enumerate() {
            if let Some(inner) = node.pooled_objects() {
                let own = empty.add_key(self.keys.key(at), 0);
                empty.fields[own] = inner;
            }
        }
        (empty.has_members() || empty.has_items()).then_some(empty)
    }

    fn become_ragged(&mut self) {
        self.ragged = true;
        for position in std::mem::take(&mut self.positions) {
            self.items.get_or_insert_default().merge(&position);
        }
    }

    /// The node for all items, from now on whatever their position.
    pub fn collapse_positions(&mut self) -> &mut Summary {
        self.become_ragged();
        self.items.get_or_insert_default()
    }

    /// The node for the member `key`, made if it is new. `place` is its offset in the chunk.
    pub fn member_mut(&mut self, key: &[u8], place: u64) -> &mut Summary {
        if self.members.is_some() || self.fields.len() > crate::base::limits::FIELDS {
            return self.collapse_keys();
        }
        let at = self.keys.get(key).unwrap_or_else(|| self.add_key(key, place));
        &mut self.fields[at]
    }
}

fn merge_each(own: &mut Vec<Summary>, other: &[Summary]) {
    own.resize_with(own.len().max(other.len()), Summary::default);
    own.iter_mut().zip(other).for_each(|(own, other)| own.merge(other));
}
