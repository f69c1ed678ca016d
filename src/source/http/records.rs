//! Finds the records in a page, which paging by offset or number has to count.

use crate::json::{Hit, Reach, Selector, Tape};
use crate::path::Step;
use crate::value::{Kind, as_text};

/// The items at `steps`, which end in a list step; `None` if the page has no such list.
pub fn items(tape: &mut Tape, root: u32, steps: &[Step]) -> Option<Vec<Hit>> {
    let mut selector = Selector::default();
    selector.select(tape, steps, Hit::at(root), Reach::All);
    let has_list = !selector.hits.is_empty()
        || selector.first(tape, &steps[..steps.len().saturating_sub(1)], root).is_some();
    has_list.then_some(selector.hits)
}

/// The steps to the items of the likeliest list: one of objects or arrays before one of plain
/// values, and then the largest.
pub fn guess(tape: &Tape, root: u32) -> Option<Vec<Step>> {
    fn best(tape: &Tape, token: u32) -> Option<((bool, u32), Vec<Step>)> {
        if tape[token].kind == Kind::Array {
            let holds_records =
                tape.each_child(token).next().is_none_or(|first| tape[first].kind.is_container());
            return Some(((holds_records, tape[token].text.len), vec![Step::Each]));
        }
        let inside = |member| {
            best(tape, member).map(|(rank, steps)| {
                (rank, [vec![Step::key(as_text(tape.key(member)))], steps].concat())
            })
        };
        tape.each_child(token).filter_map(inside).max_by_key(|(rank, _)| *rank)
    }
    best(tape, root).map(|(_, steps)| steps)
}
