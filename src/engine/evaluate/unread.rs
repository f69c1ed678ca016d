//! Finds the values that nothing read and nothing ignores.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use foldhash::HashMap;

use crate::engine::plan::Plan;
use crate::json::{Selector, Tape, flag};
use crate::path::{Pattern, Step};
use crate::profile::Summary;
use crate::value::Kind;

/// Positions beyond this are summed up as `[]`.
const MOST_PICKED: usize = 512;

/// The ignore and include patterns as two tries, rooted at nodes 0 and 1.
pub struct Patterns {
    nodes: Vec<PatternNode>,
    /// Whether there is an include pattern, so that everything else goes unreported.
    pub includes: bool,
}

#[derive(Default)]
struct PatternNode {
    keys: HashMap<Box<[u8]>, usize>,
    other_keys: Vec<(Step, usize)>,
    items: Vec<(Step, usize)>,
    ends: bool,
    includes: bool,
}

impl Patterns {
    pub fn new(ignore: &[Pattern], include: &[Pattern]) -> Patterns {
        let mut nodes =
            vec![PatternNode::default(), PatternNode { includes: true, ..Default::default() }];
        for (root, pattern) in
            ignore.iter().map(|it| (0, it)).chain(include.iter().map(|it| (1, it)))
        {
            let end = pattern.steps().iter().fold(root, |at, step| {
                let new = nodes.len();
                let node: &mut PatternNode = &mut nodes[at];
                let edges = if step.is_list() { &mut node.items } else { &mut node.other_keys };
                let next = match (step, edges.iter().find(|(known, _)| known == step)) {
                    (Step::Key(key), _) => *node.keys.entry(key.as_bytes().into()).or_insert(new),
                    (_, Some((_, next))) => *next,
                    _ => edges.push_mut((step.clone(), new)).1,
                };
                nodes.extend(
                    (next == new)
                        .then(|| PatternNode { includes: root == 1, ..Default::default() }),
                );
                next
            });
            nodes[end].ends = true;
        }
        Patterns { nodes, includes: !include.is_empty() }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 2
    }
}

/// The pattern nodes that still match at some value.
#[derive(Clone)]
pub struct Active {
    states: Range<usize>,
    included: bool,
}

#[derive(Clone, Copy)]
struct State {
    node: usize,
    /// It has passed through a list, so only its key edges remain.
    keys_only: bool,
}

/// The buffers of an audit, reused from unit to unit.
#[derive(Default)]
pub struct Scratch {
    states: Vec<State>,
    /// Items that belong to another transaction than the value around them.
    items: VecDeque<(u32, Active)>,
    /// For each item at a lower level of a tree in the current unit, the item above it. Owners do
    /// not show this: the top of a tree, or an object on the way down, may be another transaction's.
    pub above: HashMap<u32, u32>,
    /// Where there are trees, the patterns that each item was audited with.
    audited_with: HashMap<u32, Active>,
    pub first_unread: Option<u32>,
}

pub struct Audit<'a> {
    pub plan: &'a Plan,
    pub tape: &'a mut Tape,
    pub selector: &'a mut Selector,
    pub scratch: &'a mut Scratch,
}

impl Audit<'_> {
    /// Adds what is unread in `token` to `unread`. `steps` lead from the document's root to it.
    pub fn run(
        &mut self,
        token: u32,
        steps: &[Step],
        unread: &mut BTreeMap<Option<usize>, Summary>,
    ) {
        self.scratch.states.clear();
        self.scratch.audited_with.clear();
        self.scratch.states.extend([0, 1].map(|node| State { node, keys_only: false }));
        let root = self.settle(0, !self.plan.patterns.includes);
        let active = steps.iter().fold(root, |active, step| match step {
            Step::Key(key) => self.through_key(&active?, key.as_bytes()),
            Step::Members => self.through_key(&active?, b""),
            _ => active,
        });
        self.scratch.items.extend(active.map(|active| (token, active)));
        while let Some((item, mut active)) = self.scratch.items.pop_front() {
            // What a tree ignores at its top, it ignores at every level.
            if let Some(above) = self.scratch.above.get(&item)
                && let Some(inherited) = self.scratch.audited_with.get(above)
            {
                active = inherited.clone();
            }
            if !self.scratch.above.is_empty() {
                self.scratch.audited_with.insert(item, active.clone());
            }
            let owner = self.tape[item].owner;
            let node = unread.entry(usize::from(owner).checked_sub(1)).or_default();
            self.visit(item, active, node, item);
        }
    }

    /// `row` is the item that `token` is in.
    fn visit(&mut self, token: u32, mut active: Active, node: &mut Summary, row: u32) {
        let own = self.tape[token];
        if own.kind != Kind::Array && !active.states.is_empty() {
            // A single value is one item, so `tags[1]` covers it too.
            let Some(as_item) = self.through_item(&active, token, 1) else { return };
            active = as_item;
        }
        if own.flags & flag::SHADOWED != 0 {
            node.shadowed += u64::from(active.included);
        } else if let Some(inside) = self.tape.inside(token) {
            self.descend(inside, Some(active), row, || node.inside.get_or_insert_default());
        } else if !own.kind.is_container()
            || (active.states.is_empty() && token != row && self.is_untouched(token))
        {
            if active.included {
                self.scratch.first_unread.get_or_insert(token);
                self.plan.observer.add(node, self.tape, token);
            }
        } else {
            self.visit_children(token, &active, node, row);
        }
    }

    fn visit_children(&mut self, token: u32, active: &Active, node: &mut Summary, row: u32) {
        let own = self.tape[token];
        let (mut children, mut index) =
            (self.tape.children(token), self.tape.members_before(token) as usize);
        *(if own.kind == Kind::Object { &mut node.objects } else { &mut node.arrays }) += 1;
        while let Some(child) = children.next(self.tape) {
            index += 1;
            if !self.tape.has_unread(child) {
                continue;
            }
            if own.kind == Kind::Object {
                let start = self.scratch.states.len();
                step_by_key(
                    &self.plan.patterns,
                    &mut self.scratch.states,
                    active,
                    self.tape.key(child),
                );
                let inner = self.settle(start, active.included);
                if inner.is_some() {
                    let (key, place) = (self.tape.key(child).to_vec(), self.tape.offset(child));
                    self.descend(child, inner, row, || node.member_mut(&key, place as u64));
                }
            } else {
                let inner = self.through_item(active, child, index);
                self.descend(child, inner, row, || {
                    if own.flags & flag::POSITIONAL == 0 || index > MOST_PICKED {
                        return node.collapse_positions();
                    }
                    node.picked.resize_with(node.picked.len().max(index), Summary::default);
                    &mut node.picked[index - 1]
                });
            }
        }
    }

    fn descend<'n>(
        &mut self,
        token: u32,
        active: Option<Active>,
        row: u32,
        node: impl FnOnce() -> &'n mut Summary,
    ) {
        let Some(active) = active else { return };
        match self.tape[token].owner {
            0 => self.visit(token, active, node(), row),
            _ => self.scratch.items.push_back((token, active)),
        }
    }

    /// Whether no path went into the container at all.
    fn is_untouched(&self, token: u32) -> bool {
        (token..self.tape[token].next).map(|it| &self.tape[it]).all(|it| {
            let is_value = !it.kind.is_container() && it.kind != Kind::Null;
            it.owner == 0
                && it.flags & !(flag::ESCAPED_KEY | flag::PARTIAL)
                    == if is_value { flag::UNREAD } else { 0 }
        })
    }

    fn through_key(&mut self, active: &Active, key: &[u8]) -> Option<Active> {
        let start = self.scratch.states.len();
        step_by_key(&self.plan.patterns, &mut self.scratch.states, active, key);
        self.settle(start, active.included)
    }

    fn through_item(&mut self, active: &Active, item: u32, index: usize) -> Option<Active> {
        let nodes = &self.plan.patterns.nodes;
        if self.scratch.states[active.states.clone()]
            .iter()
            .all(|state| nodes[state.node].items.is_empty())
        {
            return Some(active.clone());
        }
        let start = self.scratch.states.len();
        for at in active.states.clone() {
            let state = self.scratch.states[at];
            self.scratch.states.push(State { keys_only: true, ..state });
            for (step, node) in nodes[state.node].items.iter().filter(|_| !state.keys_only) {
                let taken = match step {
                    Step::Position(position) => *position == index,
                    Step::Filter(filter) => self.selector.matches(self.tape, filter, item),
                    _ => true,
                };
                self.scratch
                    .states
                    .extend(taken.then_some(State { node: *node, keys_only: false }));
            }
        }
        self.settle(start, active.included)
    }

    /// The states from `start` on as one set; `None` if everything below is ignored.
    fn settle(&mut self, start: usize, mut included: bool) -> Option<Active> {
        let mut may_be_included = false;
        for node in
            self.scratch.states[start..].iter().map(|state| &self.plan.patterns.nodes[state.node])
        {
            if node.ends && !node.includes {
                return None;
            }
            included |= node.ends;
            may_be_included |= node.includes;
        }
        (included || may_be_included)
            .then_some(Active { states: start..self.scratch.states.len(), included })
    }
}

fn step_by_key(patterns: &Patterns, states: &mut Vec<State>, active: &Active, key: &[u8]) {
    for at in active.states.clone() {
        let node = &patterns.nodes[states[at].node];
        let others =
            node.other_keys.iter().filter(|(step, _)| step.takes_key(key)).map(|(_, next)| next);
        states.extend(
            node.keys
                .get(key)
                .into_iter()
                .chain(others)
                .map(|&node| State { node, keys_only: false }),
        );
    }
}
