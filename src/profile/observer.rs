//! Adds the values on a tape to a summary. This is the hot loop of detection.

use super::items::Lengths;
use super::labels::{FirstArray, Labels, MOST_COLUMNS};
use super::members::Members;
use super::summary::Summary;
use crate::json::{Cursor, Tape, flag};
use crate::project::Project;
use crate::value::{Kind, Recognizer};

/// The longest root array that may be an envelope, such as a paging object and then the records.
const ENVELOPE_POSITIONS: usize = 4;

#[derive(Clone, Debug)]
pub struct Observer {
    pub recognizer: Recognizer,
    keeps_ids_apart: bool,
}

/// Where a value is in its document.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Root,
    Inner,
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
        self.add_value(summary, tape, token, Depth::Inner);
    }

    /// Like `add`, for the root of a document.
    pub(super) fn add_document(&self, summary: &mut Summary, tape: &mut Tape, root: u32) {
        self.add_value(summary, tape, root, Depth::Root);
    }

    /// Gives the value's size in bytes.
    #[inline(always)]
    fn add_value(&self, summary: &mut Summary, tape: &mut Tape, token: u32, depth: Depth) -> u64 {
        let kind = tape[token].kind;
        if kind.is_container() {
            return self.add_container(summary, tape, token, depth);
        }
        let size = tape[token].text.len;
        if kind.is_string() && summary.stats.is_settled_text(&self.recognizer) {
            summary.stats.strings += 1;
        } else {
            let text = tape.plain(token);
            summary.stats.observe(kind, tape.bytes(text), &self.recognizer);
        }
        size.into()
    }

    fn add_container(
        &self,
        summary: &mut Summary,
        tape: &mut Tape,
        token: u32,
        depth: Depth,
    ) -> u64 {
        let size = if is_partial(tape, token) {
            self.add_part(summary, tape, token, depth)
        } else {
            if tape[token].kind == Kind::Object {
                summary.objects += 1;
                self.add_members(&mut summary.members, tape, token);
            } else {
                self.add_array(summary, tape, token, depth);
            }
            tape[token].text.len.into()
        };
        summary.bytes += size;
        size
    }

    /// Gives the size of the members' values.
    fn add_members(&self, members: &mut Members<Summary>, tape: &mut Tape, object: u32) -> u64 {
        if tape.is_empty_container(object) {
            return 0;
        }
        let mut children = tape.children(object);
        let mut size = 0;
        if let Some(by_key) = members.by_key_for_adding() {
            let mut cursor = Cursor::start();
            // The last key, if this was its first sight.
            let mut just_added = None;
            loop {
                let Some(member) = children.next(tape) else { return size };
                let known = by_key.find(tape, member, &mut cursor);
                let number = match known {
                    Some(number) => number,
                    None => by_key.insert(tape.key(member), tape.offset(member) as u64),
                };
                if let Some(previous) = just_added.take() {
                    by_key.set_follower(previous, number);
                }
                let field = &mut by_key.summaries_mut()[number];
                size += self.add_value(field, tape, member, Depth::Inner);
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
            size += self.add_value(pooled, tape, member, Depth::Inner);
        }
        size
    }

    fn add_array(&self, summary: &mut Summary, tape: &mut Tape, array: u32, depth: Depth) {
        let length = tape.each_child(array).count();
        count_array(summary, tape, array, |tape| Labels::read(tape, array, length));
        if length == 0 {
            summary.items.add_empty_array();
            return;
        }
        summary.longest = summary.longest.max(length as u64);
        let may_be_row = length <= MOST_COLUMNS && !tape[array + 1].kind.is_container();
        let may_be_envelope = depth == Depth::Root && length <= ENVELOPE_POSITIONS;
        if (may_be_row || may_be_envelope)
            && let Some(positions) = summary.items.positions_for(length, Lengths::Equal)
        {
            self.add_by_position(positions, tape, array);
        } else {
            self.add_pooled(summary.items.pool(), tape, array);
        }
    }

    /// Adds the members of a large container that are on this tape, and gives their size.
    fn add_part(&self, summary: &mut Summary, tape: &mut Tape, token: u32, depth: Depth) -> u64 {
        if tape.is_empty_container(token) {
            return 0;
        }
        let is_first_part = starts_here(tape, token);
        if tape[token].kind == Kind::Object {
            if is_first_part {
                summary.objects += 1;
            }
            return self.add_members(&mut summary.members, tape, token);
        }
        // An array that is larger than a chunk is neither a header nor a row.
        if is_first_part {
            count_array(summary, tape, token, |_| None);
        }
        let before = tape.members_before(token) as usize;
        let reached = before + tape.each_child(token).count();
        summary.longest = summary.longest.max(reached as u64);
        let may_be_envelope = depth == Depth::Root && reached <= ENVELOPE_POSITIONS;
        if may_be_envelope
            && let Some(positions) = summary.items.positions_for(reached, Lengths::Unknown)
        {
            self.add_by_position(&mut positions[before..], tape, token)
        } else {
            self.add_pooled(summary.items.pool(), tape, token)
        }
    }

    /// Gives the size of the items.
    #[inline(always)]
    fn add_by_position(&self, positions: &mut [Summary], tape: &mut Tape, array: u32) -> u64 {
        let mut items = tape.children(array);
        let mut size = 0;
        for position in positions {
            let item = items.next(tape).expect("there is a position for each item, and no more");
            size += self.add_value(position, tape, item, Depth::Inner);
        }
        size
    }

    /// Gives the size of the items.
    #[inline(always)]
    fn add_pooled(&self, pooled: &mut Summary, tape: &mut Tape, array: u32) -> u64 {
        let mut items = tape.children(array);
        let mut size = 0;
        while let Some(item) = items.next(tape) {
            size += self.add_value(pooled, tape, item, Depth::Inner);
        }
        size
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
        Observer::new(&Project::default()).add_document(summary, &mut tape, root);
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
