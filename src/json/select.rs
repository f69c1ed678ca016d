//! What a path means: the values that its steps lead to. Whatever else follows paths, for speed or
//! before there are values, goes by `Takes::of`, and is tested against this.

use super::positions::Positions;
use super::tape::{Children, Tape};
use super::token::flag;
use super::{views, wrappers};
use crate::path::{Filter, Literal, Step, View};
use crate::value::{Kind, Number, is_code};

/// What one step takes from a value of some kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// The member whose key it names.
    ByKey,
    /// The members or items, as a list that it may pick from.
    Children,
    /// The value itself, as a list of one.
    OneItem,
    /// The value inside the string.
    Inside,
    /// An array of the parts of its text.
    Parts,
    /// The plain value in the object, if that is a type wrapper.
    Wrapped,
    /// The object's values as rows.
    View(View),
    /// The value itself, where a function finds nothing to do.
    Itself,
    /// Whatever the first choice that finds a value takes.
    Choice,
}

impl Takes {
    #[inline]
    pub fn of(step: &Step, kind: Kind) -> Takes {
        match (step, kind) {
            (Step::Key(_) | Step::Glob(_), Kind::Object) => Takes::ByKey,
            (Step::Members, Kind::Object) => Takes::Children,
            (Step::Key(_) | Step::Glob(_) | Step::Members, _) => Takes::Nothing,
            (Step::Json, Kind::String | Kind::EscapedString) => Takes::Inside,
            (Step::Json, _) | (Step::Split(_), Kind::Null | Kind::Array | Kind::Object) => {
                Takes::Itself
            }
            (Step::Split(_), _) => Takes::Parts,
            (Step::Unwrap, Kind::Object) => Takes::Wrapped,
            (Step::Unwrap, _) => Takes::Itself,
            (Step::View(view), Kind::Object) => Takes::View(*view),
            (Step::View(_), _) => Takes::Nothing,
            (Step::Either(_), _) => Takes::Choice,
            (
                Step::Each
                | Step::Position(_)
                | Step::FromEnd(_)
                | Step::OwnPosition
                | Step::Filter(_),
                _,
            ) => match kind {
                Kind::Array => Takes::Children,
                Kind::Null => Takes::Nothing,
                _ => Takes::OneItem,
            },
        }
    }

    /// An array that a header has made an object of keeps its positions too.
    #[inline]
    pub fn at(step: &Step, tape: &Tape, token: u32) -> Takes {
        match Takes::of(step, tape[token].kind) {
            Takes::OneItem if tape[token].has(flag::HEADED) => Takes::Children,
            takes => takes,
        }
    }
}

/// The list that a list step picks from, with each item's position from 1.
pub struct ListItems {
    left: Left,
    position: u32,
}

enum Left {
    Children(Children),
    One(u32),
    None,
}

impl ListItems {
    /// An array that is read by position is marked so, for the report of what it has left.
    #[inline]
    pub fn of(step: &Step, tape: &mut Tape, token: u32) -> ListItems {
        debug_assert!(step.is_list());
        match Takes::at(step, tape, token) {
            Takes::Children => {
                if matches!(step, Step::Position(_)) {
                    tape[token].flags |= flag::POSITIONAL;
                }
                let position = tape.members_before(token);
                ListItems { left: Left::Children(tape.children(token)), position }
            }
            Takes::OneItem => ListItems { left: Left::One(token), position: 0 },
            _ => ListItems { left: Left::None, position: 0 },
        }
    }

    #[inline(always)]
    pub fn next(&mut self, tape: &Tape) -> Option<(u32, u32)> {
        let token = match self.left {
            Left::Children(ref mut children) => children.next(tape)?,
            Left::One(token) => {
                self.left = Left::None;
                token
            }
            Left::None => return None,
        };
        self.position += 1;
        Some((token, self.position))
    }
}

/// A value that a path led to.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub token: u32,
    /// The item that the last list step gave; before any such step, where the path began.
    pub item: u32,
    /// How many items of that list there are up to and including this one: 0 if there was no list.
    pub index: u32,
    /// Whether that item is a member of an object, and so has a key.
    pub keyed: bool,
    /// The hit of the list step before that, in `Selector::hops`.
    outer: Option<u32>,
}

impl Hit {
    pub fn at(token: u32) -> Hit {
        Hit { token, item: token, index: 0, keyed: false, outer: None }
    }

    /// An item that is at `index` in a list, with no list step before that.
    pub fn in_list(token: u32, index: u32, keyed: bool) -> Hit {
        Hit { index, keyed, ..Hit::at(token) }
    }

    /// The same item, with the earlier list steps of `other`.
    pub fn beside(self, other: Hit) -> Hit {
        Hit { outer: other.outer, ..self }
    }
}

/// How much of each list a path takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The first item, as a field does.
    First,
    /// Every item, as a transaction does.
    All,
    /// Every item, and every member with the key. Outside records a repeated key hides nothing,
    /// since the earlier value's rows may have been written before the later one is seen.
    Entry,
}

/// Collects hits. Callers note how many there are, select, use the new ones and truncate.
///
/// It knows no row. So for a step that depends on one, it takes all that any row could.
#[derive(Default)]
pub struct Selector {
    pub hits: Vec<Hit>,
    /// If it is set, no row has had any other position.
    pub own_positions: Option<Positions>,
    /// The outer items that hits refer to. They stay until `clear`.
    hops: Vec<Hit>,
}

impl Selector {
    pub fn clear(&mut self) {
        self.hits.clear();
        self.hops.clear();
    }

    /// The item that list step `number`, from 1, gave on the way to `hit`.
    pub fn item_on_way(&self, hit: Hit, number: usize) -> Option<Hit> {
        let outwards =
            || std::iter::successors(Some(hit), |hit| Some(self.hops[hit.outer? as usize]));
        let found = outwards().nth(outwards().count().checked_sub(number)?)?;
        Some(Hit { token: found.item, ..found })
    }

    pub fn first(&mut self, tape: &mut Tape, steps: &[Step], from: u32) -> Option<u32> {
        let (hits, hops) = (self.hits.len(), self.hops.len());
        self.select(tape, steps, Hit::at(from), Reach::First);
        let found = self.hits.get(hits).map(|hit| hit.token);
        self.hits.truncate(hits);
        self.hops.truncate(hops);
        found
    }

    /// Like `first`, but a null is as nothing.
    pub fn first_present(&mut self, tape: &mut Tape, steps: &[Step], from: u32) -> Option<u32> {
        self.first(tape, steps, from).filter(|token| tape[*token].kind != Kind::Null)
    }

    /// `steps` with the choice that each `a|b` makes from `from` in its place.
    pub fn with_choices_made(&mut self, tape: &mut Tape, steps: &[Step], from: u32) -> Vec<Step> {
        let mut made = Vec::new();
        for step in steps {
            match (step, self.first(tape, &made, from)) {
                (Step::Either(choices), Some(start)) => {
                    made.extend_from_slice(self.choice(tape, choices, start));
                }
                _ => made.push(step.clone()),
            }
        }
        made
    }

    fn choice<'c>(&mut self, tape: &mut Tape, choices: &'c [Vec<Step>], from: u32) -> &'c [Step] {
        // If none finds a value, the first may still find a null.
        let present = choices.iter().find(|it| self.first_present(tape, it, from).is_some());
        present.unwrap_or(&choices[0])
    }

    /// Adds a hit for each value that `steps` lead to.
    pub fn select(&mut self, tape: &mut Tape, steps: &[Step], from: Hit, reach: Reach) {
        let Some((step, rest)) = steps.split_first() else { return self.hits.push(from) };
        match Takes::at(step, tape, from.token) {
            Takes::Nothing => {}
            Takes::ByKey => self.by_key(tape, step, rest, from, reach),
            Takes::Children | Takes::OneItem => self.items(tape, step, rest, from, reach),
            Takes::Inside => self.inside(tape, rest, from, reach),
            Takes::Parts => {
                let Step::Split(separator) = step else {
                    unreachable!("no other step takes parts")
                };
                let token = tape.split(from.token, separator);
                self.select(tape, rest, Hit { token, ..from }, reach);
            }
            Takes::Wrapped => {
                if let Some(token) = wrappers::unwrap(tape, from.token) {
                    self.select(tape, rest, Hit { token, ..from }, reach);
                }
            }
            Takes::View(view) => {
                if let Some(token) = views::open(tape, from.token, view) {
                    self.select(tape, rest, Hit { token, ..from }, reach);
                }
            }
            Takes::Itself => self.select(tape, rest, from, reach),
            // For the reason that `Reach::Entry` gives, each of the keys is taken.
            Takes::Choice if reach == Reach::Entry && step.is_choice_of_keys() => {
                if tape[from.token].kind == Kind::Object {
                    self.by_key(tape, step, rest, from, reach);
                }
            }
            Takes::Choice => self.choose(tape, step, rest, from, reach),
        }
    }

    fn by_key(&mut self, tape: &mut Tape, step: &Step, rest: &[Step], from: Hit, reach: Reach) {
        let mut members = tape.children(from.token);
        let mut last = None;
        while let Some(token) = members.next(tape) {
            if !step.takes_key(tape.key(token)) {
                continue;
            }
            if reach == Reach::Entry {
                self.select(tape, rest, Hit { token, ..from }, reach);
            } else if let Some(earlier) = last.replace(token) {
                tape[earlier].flags |= flag::SHADOWED;
            }
        }
        if let Some(token) = last {
            self.select(tape, rest, Hit { token, ..from }, reach);
        }
    }

    fn items(&mut self, tape: &mut Tape, step: &Step, rest: &[Step], from: Hit, reach: Reach) {
        if let Step::FromEnd(back) = step {
            return self.item_from_end(tape, *back, rest, from, reach);
        }
        let mut outer = None;
        if from.index > 0 {
            outer = Some(self.hops.len() as u32);
            self.hops.push(from);
        }
        let keyed = matches!(step, Step::Members);
        let mut items = ListItems::of(step, tape, from.token);
        while let Some((token, index)) = items.next(tape) {
            if !self.picks(tape, step, token, index as usize) {
                continue;
            }
            self.select(tape, rest, Hit { token, item: token, index, keyed, outer }, reach);
            if reach == Reach::First || matches!(step, Step::Position(_)) {
                return;
            }
        }
    }

    fn item_from_end(
        &mut self,
        tape: &mut Tape,
        back: usize,
        rest: &[Step],
        from: Hit,
        reach: Reach,
    ) {
        let mut items = ListItems::of(&Step::Each, tape, from.token);
        let count = std::iter::from_fn(|| items.next(tape)).count();
        if let Some(before) = count.checked_sub(back) {
            // The items have no fixed positions, so what is left of them is not reported by position.
            let flags = tape[from.token].flags;
            self.items(tape, &Step::Position(before + 1), rest, from, reach);
            tape[from.token].flags &= flags | !flag::POSITIONAL;
        }
    }

    /// Whether the list step takes `item`, which is at `position` from 1. It is none from the end.
    #[inline]
    pub fn picks(&mut self, tape: &mut Tape, step: &Step, item: u32, position: usize) -> bool {
        match step {
            Step::Position(wanted) => *wanted == position,
            Step::OwnPosition => {
                self.own_positions.as_ref().is_none_or(|own| own.contains(position as u32))
            }
            Step::Filter(filter) => self.matches(tape, filter, item),
            _ => true,
        }
    }

    /// A string that is not JSON stays unread, so the run reports it. An empty one holds nothing.
    fn inside(&mut self, tape: &mut Tape, rest: &[Step], from: Hit, reach: Reach) {
        let inside = tape.open(from.token);
        if inside.is_some() || tape[from.token].text.len == 0 {
            tape[from.token].flags &= !flag::UNREAD;
        }
        if let Some(token) = inside {
            self.select(tape, rest, Hit { token, ..from }, reach);
        }
    }

    fn choose(&mut self, tape: &mut Tape, step: &Step, rest: &[Step], from: Hit, reach: Reach) {
        let Step::Either(choices) = step else { unreachable!("no other step is a choice") };
        let choice = self.choice(tape, choices, from.token);
        let start = self.hits.len();
        self.select(tape, choice, from, reach);
        let chosen = start..self.hits.len();
        for number in chosen.clone() {
            self.select(tape, rest, self.hits[number], reach);
        }
        self.hits.drain(chosen);
    }

    /// A value that equals the literal counts as read: the path itself says what it is.
    fn matches(&mut self, tape: &mut Tape, filter: &Filter, item: u32) -> bool {
        let Some(token) = self.first_present(tape, &filter.steps, item) else {
            return (filter.literal == Literal::Null) != filter.negated;
        };
        let text = tape.plain(token);
        let is_equal = tape[token].is_value() && equals(tape.bytes(text), &filter.literal);
        if is_equal && !filter.negated {
            tape[token].flags &= !flag::UNREAD;
        }
        is_equal != filter.negated
    }
}

fn equals(text: &[u8], literal: &Literal) -> bool {
    match literal {
        Literal::Null => false,
        Literal::Field(_) => true,
        Literal::Text(literal) => text == literal.as_bytes(),
        Literal::Number(literal) => {
            !is_code(text) && Number::parse(text) == Number::parse(literal.as_bytes())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Path;
    use crate::value::as_text;

    #[test]
    fn each_step_takes_what_the_manual_says() {
        let cases = [
            (r#"{"a":{"b":1}}"#, "a/b", Reach::First, "1"),
            (r#"{"a":1,"a":2}"#, "a", Reach::All, "2"),
            (r#"{"a":1,"a":2}"#, "a", Reach::Entry, "1 2"),
            (r#"{"a":[1,2]}"#, "a[]", Reach::First, "1"),
            (r#"{"a":[1,null]}"#, "a[]", Reach::All, "1 null"),
            (r#"{"a":1}"#, "a[]", Reach::All, "1"),
            (r#"{"a":null}"#, "a[]", Reach::All, ""),
            (r#"{"a":[1,2]}"#, "a[2]", Reach::All, "2"),
            (r#"{"a":1}"#, "a[2]", Reach::All, ""),
            (r#"{"a":{"x":1,"y":2}}"#, "a{}", Reach::All, "1 2"),
            (r#"{"a":[1]}"#, "a{}", Reach::All, ""),
            (r#"{"a":[{"k":1.0,"v":7},{"k":"01","v":8}]}"#, "a[k=1]/v", Reach::All, "7"),
            (r#"{"a":[{"v":7},{"k":2,"v":8}]}"#, "a[k!=null]/v", Reach::All, "8"),
            (r#"{"a":null,"b":2}"#, "a|b", Reach::All, "2"),
            (r#"{"b":2,"a":1}"#, "a|b", Reach::All, "1"),
            (r#"{"b":2,"a":1}"#, "a|b", Reach::Entry, "2 1"),
            (r#"{"a":"{\"b\":1}"}"#, "a/json()/b", Reach::All, "1"),
            (r#"{"a":{"b":1}}"#, "a/json()/b", Reach::All, "1"),
            (r#"{"a":[1,2,3]}"#, "a[-1]", Reach::All, "3"),
            (r#"{"a":[1,2,3]}"#, "a[-4]", Reach::All, ""),
            (r#"{"a":1}"#, "a[-1]", Reach::All, "1"),
            (r#"{"a":"x; \"y\"; "}"#, "a/split('; ')[]", Reach::All, r#""x" "\"y\"" """#),
            (r#"{"a":""}"#, "a/split(';')[]", Reach::All, ""),
            (r#"{"a":5}"#, "a/split(';')[]", Reach::All, r#""5""#),
            (r#"{"a":[5]}"#, "a/split(';')[]", Reach::All, "5"),
            (r#"{"a":"{"}"#, "a/json()", Reach::All, ""),
            (r#"[{"N":"4"},{"S":"4"},{"NULL":true},5]"#, "[]/unwrap()", Reach::All, r#"4 "4" 5"#),
            (r#"{"$date":{"$numberLong":"-1"}}"#, "unwrap()", Reach::All, "-1"),
            (r#"{"N":"4","S":"x"}"#, "unwrap()", Reach::All, r#"{"N":"4","S":"x"}"#),
            (r#"{"N":"No"}"#, "unwrap()", Reach::All, r#""No""#),
            (
                r#"{"a":{"x":1},"n":5,"b":{"y":2,"x":[3]}}"#,
                "transpose()",
                Reach::All,
                r#"{"x":{"a":1,"b":[3]},"y":{"b":2}}"#,
            ),
        ];
        for (json, path, reach, expected) in cases {
            let (mut tape, mut selector) = (Tape::default(), Selector::default());
            let text = tape.append(json.as_bytes());
            let root = tape.parse_whole(text).unwrap();
            selector.select(&mut tape, &path.parse::<Path>().unwrap().steps, Hit::at(root), reach);
            let found: Vec<_> =
                selector.hits.iter().map(|hit| as_text(tape.bytes(tape.raw(hit.token)))).collect();
            assert_eq!(found.join(" "), expected, "{path} in {json}");
        }
    }
}
