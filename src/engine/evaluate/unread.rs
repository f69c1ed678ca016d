//! Finds the values that nothing read and nothing ignores, and sums them up by path.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::scope::Scope;
use crate::engine::plan::Plan;
use crate::json::{Tape, flag, is_wrapped_null, is_wrapper};
use crate::path::{Match, Matcher, Step};
use crate::profile::Summary;
use crate::project::TransactionIndex;
use crate::value::Kind;

/// Positions beyond this are summed up as `[]`.
const MOST_PICKED: usize = 512;

/// How the patterns stand to a value in which something can still be left behind.
#[derive(Clone)]
struct Patterns {
    /// Never `Covered`.
    ignore: Match,
    include: Match,
}

impl Patterns {
    /// `None` if the value is ignored, or nothing in it is included.
    fn new(ignore: Match, include: Match) -> Option<Patterns> {
        let may_be_included = include.is_covered() || include.is_pending();
        (may_be_included && !ignore.is_covered()).then_some(Patterns { ignore, include })
    }

    /// Whether they say the same of all that is in the value.
    fn are_settled(&self) -> bool {
        !self.ignore.is_pending() && !self.include.is_pending()
    }
}

/// One thread's. Its buffers are reused from portion to portion.
pub struct UnreadSearch<'p> {
    plan: &'p Plan,
    ignore: Matcher<'p>,
    include: Matcher<'p>,
    /// The items that were met inside another transaction's, and are still to be searched.
    items: VecDeque<(u32, Patterns)>,
    /// Where there are trees, the patterns that each item was searched with.
    searched_with: HashMap<u32, Patterns>,
    /// The item that is being searched.
    item: u32,
    first_unread: Option<u32>,
}

impl<'p> UnreadSearch<'p> {
    pub fn new(plan: &'p Plan) -> UnreadSearch<'p> {
        UnreadSearch {
            plan,
            ignore: plan.ignore.matcher(),
            include: plan.include.matcher(),
            items: VecDeque::new(),
            searched_with: HashMap::default(),
            item: 0,
            first_unread: None,
        }
    }

    /// Adds what is unread in `token` to `unread`, and gives the first such value that no repeated
    /// key hides. `steps` lead from the document's root to `token`.
    pub fn run(
        &mut self,
        scope: &mut Scope,
        (steps, token): (&[Step], u32),
        items_above: &HashMap<u32, u32>,
        unread: &mut BTreeMap<Option<TransactionIndex>, Summary>,
    ) -> Option<u32> {
        scope.tape.show_headed_as_objects();
        let include =
            if self.plan.include.is_empty() { Match::Covered } else { self.include.follow(steps) };
        self.items.push_back((token, Patterns::new(self.ignore.follow(steps), include)?));
        self.searched_with.clear();
        // These values reach no cell, so their broken characters do not count.
        let replaced = scope.tape.replaced;
        while let Some((item, mut patterns)) = self.items.pop_front() {
            // What a tree ignores at its top, it ignores at every level.
            if let Some(inherited) =
                items_above.get(&item).and_then(|it| self.searched_with.get(it))
            {
                patterns = inherited.clone();
            }
            if !items_above.is_empty() {
                self.searched_with.insert(item, patterns.clone());
            }
            let owner = scope.tape[item].owner.map(|owner| TransactionIndex(owner.transaction()));
            self.item = item;
            self.visit(scope, item, patterns, unread.entry(owner).or_default());
        }
        scope.tape.replaced = replaced;
        self.first_unread.take()
    }

    fn visit(
        &mut self,
        scope: &mut Scope,
        token: u32,
        mut patterns: Patterns,
        summary: &mut Summary,
    ) {
        let value = scope.tape[token];
        // It stands for a wrapped object or array too, which paths reach without `unwrap()`.
        if self.plan.unwraps && is_wrapped_null(&scope.tape, token) {
            return;
        }
        if value.kind != Kind::Array && !patterns.are_settled() {
            // A single value is one item, so `tags[1]` covers it too.
            let Some(as_item) = self.through_item(scope, &patterns, token, 1) else { return };
            patterns = as_item;
        }
        let is_included = patterns.include.is_covered();
        if value.has(flag::SHADOWED) {
            summary.shadowed += u64::from(is_included);
        } else if let Some(inside) = scope.tape.inside(token) {
            // A view leaves the members that it has not used.
            if value.kind.is_container() {
                self.visit_children(scope, token, &patterns, summary);
            }
            self.descend(scope, inside, patterns, || summary.inside.get_or_insert_default());
        } else if value.kind.is_container() && !self.is_all_unread(&scope.tape, token, &patterns) {
            self.visit_children(scope, token, &patterns, summary);
        } else if is_included {
            self.first_unread.get_or_insert(token);
            self.plan.observer.add(summary, &mut scope.tape, token);
        }
    }

    /// Whether the container can be summed up as a whole, as detection would: no path or pattern
    /// goes into it.
    fn is_all_unread(&self, tape: &Tape, container: u32, patterns: &Patterns) -> bool {
        let is_untouched = |token: u32| {
            let expected = if tape[token].is_value() { flag::UNREAD } else { 0 };
            tape[token].owner.is_none()
                && tape[token].flags & !(flag::ESCAPED_KEY | flag::PARTIAL) == expected
        };
        patterns.are_settled()
            && container != self.item
            && (container..tape[container].next).all(is_untouched)
    }

    fn visit_children(
        &mut self,
        scope: &mut Scope,
        token: u32,
        patterns: &Patterns,
        summary: &mut Summary,
    ) {
        let container = scope.tape[token];
        if container.kind == Kind::Object {
            summary.objects += 1;
            summary.wrappers +=
                u64::from(container.has(flag::PARTIAL) || is_wrapper(&scope.tape, token));
        } else {
            summary.arrays += 1;
        }
        let mut children = scope.tape.children(token);
        let mut position = scope.tape.members_before(token) as usize;
        while let Some(child) = children.next(&scope.tape) {
            position += 1;
            if !scope.tape.has_unread(child) {
                continue;
            }
            if container.kind == Kind::Object {
                self.visit_member(scope, child, patterns, summary);
            } else if let Some(inner) = self.through_item(scope, patterns, child, position) {
                let is_picked = container.has(flag::POSITIONAL) && position <= MOST_PICKED;
                self.descend(scope, child, inner, || summary_of_item(summary, is_picked, position));
            }
        }
    }

    fn visit_member(
        &mut self,
        scope: &mut Scope,
        member: u32,
        outer: &Patterns,
        summary: &mut Summary,
    ) {
        let key = scope.tape.key(member);
        let ignore = self.ignore.through_key(&outer.ignore, key);
        let Some(patterns) = Patterns::new(ignore, self.include.through_key(&outer.include, key))
        else {
            return;
        };
        if scope.tape[member].owner.is_some() {
            return self.items.push_back((member, patterns));
        }
        let inner = summary.member_mut(key, scope.tape.offset(member) as u64);
        self.visit(scope, member, patterns, inner);
    }

    /// The summary is made only if the value is not an item, which has its own.
    fn descend<'s>(
        &mut self,
        scope: &mut Scope,
        token: u32,
        patterns: Patterns,
        summary: impl FnOnce() -> &'s mut Summary,
    ) {
        if scope.tape[token].owner.is_some() {
            self.items.push_back((token, patterns));
        } else {
            self.visit(scope, token, patterns, summary());
        }
    }

    fn through_item(
        &mut self,
        scope: &mut Scope,
        outer: &Patterns,
        item: u32,
        position: usize,
    ) -> Option<Patterns> {
        let mut picks = |step: &Step| scope.selector.picks(&mut scope.tape, step, item, position);
        let ignore = self.ignore.through_item(&outer.ignore, &mut picks);
        Patterns::new(ignore, self.include.through_item(&outer.include, picks))
    }
}

/// What is left in an array that is read by position is reported by position.
fn summary_of_item(array: &mut Summary, is_picked: bool, position: usize) -> &mut Summary {
    if !is_picked {
        return array.collapse_positions();
    }
    if array.picked.len() < position {
        array.picked.resize_with(position, Summary::default);
    }
    &mut array.picked[position - 1]
}
