//! Adds the values on a tape to a summary. This is the hot loop of detection.

use super::items::Lengths;
use super::labels::{FirstArray, Labels, MOST_COLUMNS};
use super::lengths::Weight;
use super::members::Members;
use super::small_objects::{is_cell, is_spread};
use super::summary::Summary;
use crate::json::{Cursor, Tape, Wrapped, flag, is_wrapper};
use crate::project::Project;
use crate::value::{Kind, Recognizer, Stats};

/// The longest root array that may be an envelope, such as a paging object and then the records.
const ENVELOPE_POSITIONS: usize = 4;

#[derive(Clone, Debug)]
pub struct Observer {
    pub recognizer: Recognizer,
    keeps_ids_apart: bool,
}

/// Where a container is.
#[derive(Clone, Copy)]
struct Standing {
    weight: Weight,
    is_root: bool,
    /// For an item or a document, whether it is the first of its list or input.
    is_first: Option<bool>,
}

impl Standing {
    #[inline(always)]
    fn of_member(self, key: &[u8]) -> Standing {
        Standing { weight: self.weight.of_member(key), is_root: false, is_first: None }
    }

    #[inline(always)]
    fn of_item(self, index: usize) -> Standing {
        Standing { weight: self.weight.of_item(index), is_root: false, is_first: Some(index == 0) }
    }
}

impl Observer {
    pub fn new(project: &Project) -> Observer {
        Observer {
            recognizer: project.reading.recognizer(&project.detection),
            keeps_ids_apart: !project.detection.not_keyed.is_empty(),
        }
    }

    /// Adds a value, or one part of a large value. The parts of a value may have any number of
    /// members each, but must bring every member once.
    pub fn add(&self, summary: &mut Summary, tape: &mut Tape, token: u32) {
        self.add_value(summary, tape, token, |tape| Standing {
            weight: Weight::of(tape.offset(token)),
            is_root: false,
            is_first: None,
        });
    }

    /// Like `add`, for the root of a document. All parts of one must have the same weight.
    pub(super) fn add_document(
        &self,
        summary: &mut Summary,
        tape: &mut Tape,
        root: u32,
        (weight, is_first): (Weight, bool),
    ) {
        let standing = Standing { weight, is_root: true, is_first: Some(is_first) };
        self.add_value(summary, tape, root, |_| standing);
    }

    /// Only a container needs its standing.
    #[inline(always)]
    fn add_value(
        &self,
        summary: &mut Summary,
        tape: &mut Tape,
        token: u32,
        standing: impl FnOnce(&Tape) -> Standing,
    ) {
        if tape[token].kind.is_container() {
            let standing = standing(tape);
            self.add_container(summary, tape, token, standing);
        } else {
            self.add_plain(&mut summary.stats, tape, token);
        }
    }

    #[inline(always)]
    fn add_plain(&self, stats: &mut Stats, tape: &mut Tape, token: u32) {
        let kind = tape[token].kind;
        if kind.is_string() && stats.is_settled_text(&self.recognizer) {
            stats.strings += 1;
        } else {
            let text = tape.plain(token);
            stats.observe(kind, tape.bytes(text), &self.recognizer);
        }
    }

    fn add_container(
        &self,
        summary: &mut Summary,
        tape: &mut Tape,
        token: u32,
        standing: Standing,
    ) {
        summary.has_containers = true;
        if is_partial(tape, token) {
            self.add_part(summary, tape, token, standing);
        } else if tape[token].kind == Kind::Object {
            // One object that is no wrapper settles it.
            summary.wrappers +=
                u64::from(summary.wrappers == summary.objects && is_wrapper(tape, token));
            summary.objects += 1;
            self.add_members(&mut summary.members, tape, token, standing);
        } else {
            self.add_array(summary, tape, token, standing);
        }
    }

    fn add_members(
        &self,
        members: &mut Members<Summary>,
        tape: &mut Tape,
        object: u32,
        standing: Standing,
    ) {
        if tape.is_empty_container(object) {
            return;
        }
        let mut children = tape.children(object);
        if let Some(by_key) = members.by_key_for_adding() {
            let mut cursor = Cursor::start();
            // The last key, if this was its first sight.
            let mut just_added = None;
            loop {
                let Some(member) = children.next(tape) else { return };
                let known = by_key.find(tape, member, &mut cursor);
                let number = match known {
                    Some(number) => number,
                    None => by_key.insert(tape.key(member), tape.offset(member) as u64),
                };
                if let Some(previous) = just_added.take() {
                    by_key.set_follower(previous, number);
                }
                let field = &mut by_key.summaries_mut()[number];
                self.add_value(field, tape, member, |tape| standing.of_member(tape.key(member)));
                if known.is_none() {
                    just_added = Some(number);
                    by_key.keeps_ids_apart |= self.keeps_ids_apart;
                    if by_key.has_too_many_keys() {
                        break;
                    }
                }
            }
        }
        let pooled = members.pool();
        while let Some(member) = children.next(tape) {
            self.add_value(pooled, tape, member, |tape| standing.of_member(tape.key(member)));
        }
    }

    fn add_array(&self, summary: &mut Summary, tape: &mut Tape, array: u32, standing: Standing) {
        let length = tape.each_child(array).count();
        count_array(summary, tape, array, |tape| Labels::read(tape, array, length));
        // One array that is not spread settles it.
        if summary.spread_arrays + 1 == summary.arrays && is_spread(tape, array, length) {
            summary.spread_arrays += 1;
        }
        if length == 0 {
            summary.items.add_empty_array();
            return;
        }
        summary.longest = summary.longest.max(length as u64);
        summary.lengths.add(length, standing.weight);
        let may_be_row = length <= MOST_COLUMNS && is_cell(tape, array + 1);
        let may_be_envelope = standing.is_root && length <= ENVELOPE_POSITIONS;
        let is_item = standing.is_first.is_some() && !standing.is_root;
        let lengths = if is_item { Lengths::EqualRows } else { Lengths::Equal };
        if may_be_row && standing.is_first == Some(true) {
            let labels = Labels::read(tape, array, length);
            summary.table.get_or_insert_default().add_first_rows(1, &labels);
        }
        if (may_be_row || may_be_envelope)
            && let Some(positions) = summary.items.positions_for(length, lengths)
        {
            self.add_by_position(positions, tape, array, standing);
        } else {
            self.add_pooled(summary.items.pool(), tape, array, standing);
        }
    }

    /// Adds the members of a large container that are on this tape.
    fn add_part(&self, summary: &mut Summary, tape: &mut Tape, token: u32, standing: Standing) {
        if tape.is_empty_container(token) {
            return;
        }
        let is_first_part = starts_here(tape, token);
        if tape[token].kind == Kind::Object {
            if is_first_part {
                summary.wrappers += u64::from(Wrapped::under(tape.key(token + 1)).is_some());
                summary.objects += 1;
            }
            return self.add_members(&mut summary.members, tape, token, standing);
        }
        // An array that is larger than a chunk is neither a header nor a row.
        if is_first_part {
            count_array(summary, tape, token, |_| None);
        }
        let before = tape.members_before(token) as usize;
        let reached = before + tape.each_child(token).count();
        summary.longest = summary.longest.max(reached as u64);
        let starting = tape.each_child(token).filter(|item| starts_here(tape, *item));
        summary.lengths.add(starting.count(), standing.weight);
        let may_be_envelope = standing.is_root && reached <= ENVELOPE_POSITIONS;
        if may_be_envelope
            && let Some(positions) = summary.items.positions_for(reached, Lengths::Unknown)
        {
            self.add_by_position(&mut positions[before..], tape, token, standing);
        } else {
            self.add_pooled(summary.items.pool(), tape, token, standing);
        }
    }

    #[inline(always)]
    fn add_by_position(
        &self,
        positions: &mut [Summary],
        tape: &mut Tape,
        array: u32,
        standing: Standing,
    ) {
        let mut items = tape.children(array);
        for (index, position) in (tape.members_before(array) as usize..).zip(positions) {
            let item = items.next(tape).expect("there is a position for each item, and no more");
            self.add_value(position, tape, item, |_| standing.of_item(index));
            if standing.is_first == Some(false) && tape[item].kind.is_string() {
                let below_first = position.table.get_or_insert_default();
                if tape[item].text.len == 0 {
                    below_first.blanks += 1;
                } else {
                    self.add_plain(&mut below_first.texts, tape, item);
                }
            }
        }
    }

    #[inline(always)]
    fn add_pooled(&self, pooled: &mut Summary, tape: &mut Tape, array: u32, standing: Standing) {
        let mut items = tape.children(array);
        let mut index = tape.members_before(array) as usize;
        while let Some(item) = items.next(tape) {
            self.add_value(pooled, tape, item, |_| standing.of_item(index));
            index += 1;
        }
    }
}

/// Counts an array. Its labels are read only while they can still matter.
#[inline(always)]
fn count_array(
    summary: &mut Summary,
    tape: &mut Tape,
    array: u32,
    read_labels: impl FnOnce(&mut Tape) -> Option<Labels>,
) {
    if summary.arrays == 0 {
        let labels = read_labels(tape).map(Box::new);
        summary.first_array = FirstArray { place: tape.offset(array) as u64, labels };
    } else if let Some(first) = summary.first_array.labels.as_deref_mut()
        && !first.vary
    {
        first.vary = read_labels(tape).as_ref() != Some(first);
    }
    summary.arrays += 1;
}

#[inline(always)]
fn is_partial(tape: &Tape, token: u32) -> bool {
    tape[token].flags & flag::PARTIAL != 0
}

/// Whether this part holds the first of the whole values in a large container. Exactly one part
/// does, though several may have no member before them: those of a large first member, and those
/// without members.
fn starts_here(tape: &Tape, container: u32) -> bool {
    let mut token = container;
    while is_partial(tape, token) {
        if tape.members_before(token) > 0 || tape.is_empty_container(token) {
            return false;
        }
        // The first member is the next token.
        token += 1;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds one part of a document. A digit after a bracket marks that container as partial, with
    /// so many members before those here: `[2|true]` is the third item of an array.
    fn add_part(summary: &mut Summary, part: &str) {
        let (mut json, mut partial) = (String::new(), Vec::new());
        let mut rest = part;
        while let Some((start, after)) = rest.split_once('|') {
            let (start, before) = start.split_at(start.len() - 1);
            json += start;
            partial.push((json.len() - 1, before.parse::<u32>().unwrap()));
            rest = after;
        }
        json += rest;
        let mut tape = Tape::default();
        let text = tape.append(json.as_bytes());
        let root = tape.parse_whole(text).unwrap();
        for (offset, before) in partial {
            let token = (root..).find(|token| tape.offset(*token) == offset).unwrap();
            tape.mark_partial(token, before, 0);
        }
        Observer::new(&Project::default()).add_document(
            summary,
            &mut tape,
            root,
            (Weight::ONE, true),
        );
    }

    #[test]
    fn parts_with_any_number_of_members_add_up_to_the_whole() {
        let cases: &[(&str, &[&str])] = &[
            ("[{},{},{},{},{}]", &["[0|{}]", "[1|{},{},{}]", "[4|{}]"]),
            ("[{},{},{},{},{}]", &["[0|]", "[0|{},{},{},{},{}]", "[5|]"]),
            (r#"{"a":1,"b":2,"c":3}"#, &["{0|}", r#"{0|"a":1,"b":2}"#, r#"{2|"c":3}"#, "{3|}"]),
            (
                r#"[{"id":1,"l":[{},{},{}],"after":2}]"#,
                &[
                    r#"[0|{0|"id":1,"l":[0|]}]"#,
                    r#"[0|{1|"l":[0|{},{}]}]"#,
                    r#"[0|{1|"l":[2|{}],"after":2}]"#,
                ],
            ),
            (
                r#"{"l":[{},{}],"after":2}"#,
                &[r#"{0|"l":[0|{}]}"#, r#"{0|"l":[1|{}]}"#, r#"{0|"l":[0|],"after":2}"#],
            ),
            (
                r#"[{"page":1},[{"a":1},{"a":2}],3]"#,
                &[r#"[0|{"page":1},[0|{"a":1}]]"#, r#"[1|[1|{"a":2}],3]"#],
            ),
        ];
        for (whole, parts) in cases {
            let expected = Summary::of(whole);
            let (mut in_one_chunk, mut merged) = (Summary::default(), Summary::default());
            for (number, part) in (0..).zip(*parts) {
                let mut chunk = Summary::default();
                add_part(&mut chunk, part);
                chunk.place_in_sample(number);
                merged.merge(&chunk);
                // Later parts of one chunk lie further on in its text.
                add_part(&mut in_one_chunk, &(" ".repeat(100 * number as usize) + part));
            }
            for found in [in_one_chunk, merged] {
                assert_eq!(found.sketch(), expected.sketch(), "{parts:?}");
                assert_eq!(found.longest, expected.longest, "{parts:?}");
            }
        }
    }
}
