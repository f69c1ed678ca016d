//! Follows the steps of a path on a tape.

use super::NONE;
use super::tape::{Tape, flag};
use crate::path::{Filter, Literal, Step};
use crate::value::{Kind, Number, is_code};

/// A value that a path led to.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub token: u32,
    /// The item that the last list step gave, and its position from 1; 0 before any such step.
    pub item: u32,
    pub index: u32,
    /// Whether that item is a member of an object, and so has a key.
    pub keyed: bool,
    /// The hit of the list step before that, in `Selector::hops`.
    outer: u32,
}

impl Hit {
    pub fn at(token: u32) -> Hit {
        Hit { token, item: token, index: 0, keyed: false, outer: NONE }
    }

    /// The item that `hit` lies in.
    pub fn item_of(hit: Hit) -> Hit {
        Hit { token: hit.item, ..hit }
    }

    /// The same item, with the earlier list steps of `other`.
    pub fn beside(self, other: Hit) -> Hit {
        Hit { outer: other.outer, ..self }
    }

    /// An item that was at `index` in a list which is not at hand.
    pub fn displaced(token: u32, index: u32, keyed: bool) -> Hit {
        Hit { index, keyed, ..Hit::at(token) }
    }
}

/// How much of each list a path takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The first item, as a field does.
    First,
    /// Every item, as a transaction does.
    All,
    /// Every item, and every member with the key: outside records, a repeated key hides nothing.
    Entry,
}

/// Collects hits. Callers note how many there are, select, use the new ones and truncate.
#[derive(Default)]
pub struct Selector {
    pub hits: Vec<Hit>,
    hops: Vec<Hit>,
}

impl Selector {
    pub fn clear(&mut self) {
        self.hits.clear();
        self.hops.clear();
    }

    /// The hit of the list step that came `back` list steps before the last.
    pub fn earlier(&self, hit: Hit, back: usize) -> Option<Hit> {
        (0..back).try_fold(hit, |hit, _| self.hops.get(hit.outer as usize).copied())
    }

    pub fn first(&mut self, tape: &mut Tape, steps: &[Step], from: u32) -> Option<u32> {
        let (hits, hops) = (self.hits.len(), self.hops.len());
        self.select(tape, steps, Hit::at(from), Reach::First);
        let found = self.hits.get(hits).map(|hit| hit.token);
        self.hits.truncate(hits);
        self.hops.truncate(hops);
        found
    }

    pub fn select(&mut self, tape: &mut Tape, steps: &[Step], at: Hit, reach: Reach) {
        let Some((step, rest)) = steps.split_first() else { return self.hits.push(at) };
        let kind = tape[at.token].kind;
        let is_one_key = |choice: &Vec<Step>| matches!(choice[..], [Step::Key(_)]);
        match step {
            Step::Either(choices) if reach != Reach::Entry || !choices.iter().all(is_one_key) => {
                let present = |choice: &&Vec<Step>| {
                    self.first(tape, choice, at.token)
                        .is_some_and(|token| tape[token].kind != Kind::Null)
                };
                let chosen = choices.iter().find(present).unwrap_or(&choices[0]);
                let start = self.hits.len();
                self.select(tape, chosen, at, reach);
                let end = self.hits.len();
                (start..end).for_each(|hit| self.select(tape, rest, self.hits[hit], reach));
                self.hits.drain(start..end);
            }
            Step::Key(_) | Step::Glob(_) | Step::Either(_) if kind == Kind::Object => {
                let (mut children, mut last) = (tape.children(at.token), None);
                while let Some(token) = children.next(tape) {
                    if !step.takes_key(tape.key(token)) {
                        continue;
                    }
                    if reach == Reach::Entry {
                        self.select(tape, rest, Hit { token, ..at }, reach);
                    } else if let Some(earlier) = last.replace(token) {
                        tape[earlier].flags |= flag::SHADOWED;
                    }
                }
                if let Some(token) = last {
                    self.select(tape, rest, Hit { token, ..at }, reach);
                }
            }
            Step::Json if kind.is_string() => {
                // A string that is not JSON stays unread, so the run reports it.
                let inside = tape.open(at.token);
                if inside.is_some() || tape[at.token].text.len == 0 {
                    tape[at.token].flags &= !flag::UNREAD;
                }
                inside.inspect(|&token| self.select(tape, rest, Hit { token, ..at }, reach));
            }
            Step::Json => self.select(tape, rest, at, reach),
            Step::Members if kind != Kind::Object => {}
            _ if step.is_list() && kind != Kind::Null => self.list(tape, step, rest, at, reach),
            _ => {}
        }
    }

    fn list(&mut self, tape: &mut Tape, step: &Step, rest: &[Step], at: Hit, reach: Reach) {
        let outer = if at.index == 0 { NONE } else { self.hops.len() as u32 };
        self.hops.extend((at.index != 0).then_some(at));
        let keyed = *step == Step::Members;
        let own = &mut tape[at.token];
        let is_list = keyed || own.kind == Kind::Array || own.flags & flag::HEADED != 0;
        if is_list && matches!(step, Step::Position(_)) {
            own.flags |= flag::POSITIONAL;
        }
        let mut children = tape.children(at.token);
        let mut next = if is_list { children.next(tape) } else { Some(at.token) };
        let mut index = if is_list { tape.members_before(at.token) } else { 0 };
        while let Some(token) = next {
            index += 1;
            let taken = match step {
                Step::Position(position) => *position == index as usize,
                Step::Filter(filter) => self.matches(tape, filter, token),
                _ => true,
            };
            if taken {
                self.select(tape, rest, Hit { token, item: token, index, keyed, outer }, reach);
                if reach == Reach::First || matches!(step, Step::Position(_)) {
                    return;
                }
            }
            next = if is_list { children.next(tape) } else { None };
        }
    }

    /// A value that equals the literal counts as read: the path itself says what it is.
    pub fn matches(&mut self, tape: &mut Tape, filter: &Filter, item: u32) -> bool {
        let found =
            self.first(tape, &filter.steps, item).filter(|token| tape[*token].kind != Kind::Null);
        let Some(token) = found else { return (filter.literal == Literal::Null) != filter.negated };
        let text = tape.plain(token);
        let equal = !tape[token].kind.is_container()
            && match &filter.literal {
                Literal::Null => false,
                Literal::Text(literal) => tape.bytes(text) == literal.as_bytes(),
                Literal::Number(literal) => {
                    let text = tape.bytes(text);
                    !is_code(text) && Number::parse(text) == Number::parse(literal.as_bytes())
                }
            };
        if equal && !filter.negated {
            tape[token].flags &= !flag::UNREAD;
        }
        equal != filter.negated
    }
}
