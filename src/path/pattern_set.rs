//! Matches many patterns at once, one key or item after another.
//!
//! A pattern that waits for a key lets any number of lists pass: `a/b` covers `a[]/b`. One that
//! waits for an item gets one try, at the first list that comes.

use std::ops::Range;

use foldhash::HashMap;

use super::{Pattern, Step};

/// The patterns as a trie, whose root is the first node.
#[derive(Clone, Debug)]
pub struct PatternSet {
    nodes: Vec<PatternNode>,
}

#[derive(Clone, Debug, Default)]
struct PatternNode {
    by_key: HashMap<Box<[u8]>, usize>,
    /// Globs and choices.
    by_other_keys: Vec<(Step, usize)>,
    by_item: Vec<(Step, usize)>,
    /// Whether a pattern ends here.
    is_end: bool,
}

/// How a set stands to one value.
#[derive(Clone, Debug)]
pub enum Match {
    /// A pattern covers it, with all that is in it.
    Covered,
    /// These of the matcher's states may still cover something in it.
    Pending(Range<usize>),
}

impl Match {
    pub fn is_covered(&self) -> bool {
        matches!(self, Match::Covered)
    }

    /// Whether a pattern may cover a part of the value, but does not cover all.
    pub fn is_pending(&self) -> bool {
        matches!(self, Match::Pending(states) if !states.is_empty())
    }
}

#[derive(Clone, Copy)]
struct Reached {
    node: usize,
    /// It has let a list pass, so only its keys remain.
    has_passed_list: bool,
}

pub struct Matcher<'a> {
    set: &'a PatternSet,
    /// Only grows between two calls of `start`, so that every `Match` since stays valid.
    states: Vec<Reached>,
}

impl PatternSet {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> PatternSet {
        let mut set = PatternSet { nodes: vec![PatternNode::default()] };
        for pattern in patterns {
            set.insert(pattern);
        }
        set
    }

    pub fn insert(&mut self, pattern: &Pattern) {
        let mut node = 0;
        for step in pattern.steps() {
            node = self.node_after(node, step);
        }
        self.nodes[node].is_end = true;
    }

    /// Makes it if it is new.
    fn node_after(&mut self, node: usize, step: &Step) -> usize {
        let new = self.nodes.len();
        let node = &mut self.nodes[node];
        let next = if let Step::Key(key) = step {
            *node.by_key.entry(key.as_bytes().into()).or_insert(new)
        } else {
            let edges = if step.is_list() { &mut node.by_item } else { &mut node.by_other_keys };
            match edges.iter().find(|(known, _)| known == step) {
                Some((_, next)) => *next,
                None => edges.push_mut((step.clone(), new)).1,
            }
        };
        if next == new {
            self.nodes.push(PatternNode::default());
        }
        next
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1 && !self.nodes[0].is_end
    }

    /// Whether everything at the end of `steps` lies under one of the patterns.
    pub fn covers(&self, steps: &[Step]) -> bool {
        self.matcher().follow(steps).is_covered()
    }

    /// Whether a pattern covers `steps` or something below them.
    pub fn touches(&self, steps: &[Step]) -> bool {
        let found = self.matcher().follow(steps);
        found.is_covered() || found.is_pending()
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher { set: self, states: Vec::new() }
    }
}

/// For one pattern and one path. Many of either are quicker with a set that is kept.
impl Pattern {
    pub fn covers(&self, steps: &[Step]) -> bool {
        PatternSet::new([self]).covers(steps)
    }

    pub fn touches(&self, steps: &[Step]) -> bool {
        PatternSet::new([self]).touches(steps)
    }

    /// Whether it ends at `steps` itself, not above them.
    pub fn names(&self, steps: &[Step]) -> bool {
        self.steps().len() == Pattern::covering(steps).steps().len() && self.covers(steps)
    }
}

impl Matcher<'_> {
    /// At a document's root. Earlier matches are void.
    pub fn start(&mut self) -> Match {
        self.states.clear();
        self.enter(0);
        self.match_since(0)
    }

    pub fn through_key(&mut self, outer: &Match, key: &[u8]) -> Match {
        self.through_member(outer, Some(key), |step| step.takes_key(key))
    }

    /// `takes` says whether a glob or a choice takes the member.
    fn through_member(
        &mut self,
        outer: &Match,
        key: Option<&[u8]>,
        takes: impl Fn(&Step) -> bool,
    ) -> Match {
        let Match::Pending(states) = outer else { return Match::Covered };
        let start = self.states.len();
        for state in states.clone() {
            let node = &self.set.nodes[self.states[state].node];
            if let Some(next) = key.and_then(|key| node.by_key.get(key)) {
                self.enter(*next);
            }
            for (step, next) in &node.by_other_keys {
                if takes(step) {
                    self.enter(*next);
                }
            }
        }
        self.match_since(start)
    }

    /// `takes` says whether a list step takes the item.
    pub fn through_item(&mut self, outer: &Match, mut takes: impl FnMut(&Step) -> bool) -> Match {
        let Match::Pending(states) = outer else { return Match::Covered };
        let nodes = &self.set.nodes;
        if self.states[states.clone()].iter().all(|state| nodes[state.node].by_item.is_empty()) {
            return outer.clone();
        }
        let start = self.states.len();
        for state in states.clone() {
            let Reached { node, has_passed_list } = self.states[state];
            if !nodes[node].by_key.is_empty() || !nodes[node].by_other_keys.is_empty() {
                self.states.push(Reached { node, has_passed_list: true });
            }
            for (step, next) in &nodes[node].by_item {
                if !has_passed_list && takes(step) {
                    self.enter(*next);
                }
            }
        }
        self.match_since(start)
    }

    /// How the patterns stand to every value that `steps` may lead to from the root.
    pub fn follow(&mut self, steps: &[Step]) -> Match {
        let mut found = self.start();
        for step in steps {
            found = match step {
                Step::Key(key) => self.through_key(&found, key.as_bytes()),
                Step::Members => {
                    let takes_all = |own: &Step| matches!(own, Step::Glob(glob) if glob == "*");
                    self.through_member(&found, None, takes_all)
                }
                Step::Glob(_) | Step::Either(_) => {
                    self.through_member(&found, None, |own| own == step)
                }
                Step::Each
                | Step::Position(_)
                | Step::FromEnd(_)
                | Step::OwnPosition
                | Step::Filter(_) => {
                    self.through_item(&found, |own| own == step || *own == Step::Each)
                }
                Step::Json | Step::Split(_) | Step::Unwrap | Step::View(_) => found,
            };
        }
        found
    }

    fn enter(&mut self, node: usize) {
        if !self.set.is_empty() {
            self.states.push(Reached { node, has_passed_list: false });
        }
    }

    fn match_since(&self, start: usize) -> Match {
        if self.states[start..].iter().any(|state| self.set.nodes[state.node].is_end) {
            return Match::Covered;
        }
        Match::Pending(start..self.states.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Path;

    #[test]
    fn a_pattern_covers_what_lies_under_it_through_any_list() {
        // Whether the patterns cover the path, and whether they touch it.
        let cases = [
            ("a", "a", true, true),
            ("a", "a/b[]/c", true, true),
            ("a/b", "a", false, true),
            ("a/b", "a[]/b", true, true),
            ("a/b", "a[2][k=1]/json()/b", true, true),
            ("a/b", "a/c", false, false),
            ("x, a/b", "a/b", true, true),
            ("a*", "ab", true, true),
            ("a*", "ba", false, false),
            ("a|b", "b", true, true),
            ("m/*/v", "m{}/v", true, true),
            ("m/k*/v", "m{}/v", false, false),
            ("m/k/v", "m{}/v", false, false),
            ("a[1]", "a[1]/b", true, true),
            ("a[1]", "a[]", false, false),
            ("a[1]", "a[2][1]", false, false),
            ("a[][1]", "a[2][1]", true, true),
            ("a[k=1]/v", "a[k=1]/v", true, true),
            ("a[k=1]/v", "a[k=2]/v", false, false),
            ("", "a", false, false),
        ];
        for (patterns, path, covers, touches) in cases {
            let set = PatternSet::new(&Pattern::parse_list(patterns).unwrap());
            let steps = path.parse::<Path>().unwrap().steps;
            let found = (set.covers(&steps), set.touches(&steps));
            assert_eq!(found, (covers, touches), "`{patterns}` at {path}");
        }
    }
}
