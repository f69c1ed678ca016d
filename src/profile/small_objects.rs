//! Arrays of objects that each stand for just one value.

use crate::json::{Tape, Wrapped};
use crate::value::Kind;

/// The keys under which services put the value of a table's cell.
pub const CELL_KEYS: [&str; 4] = ["value", "v", "Value", "VarCharValue"];
/// A longer list of objects with one key each has keys that are data.
const MOST_SPREAD_KEYS: usize = 64;

/// Whether the item is a plain value, or an object that is no more than one.
#[inline(always)]
pub fn is_cell(tape: &Tape, item: u32) -> bool {
    match tape[item].kind {
        Kind::Array => false,
        // A cell may also have its value as it is shown.
        Kind::Object => {
            (item + 2..=item + 3).contains(&tape[item].next) && has_only_cell_keys(tape, item)
        }
        _ => true,
    }
}

fn has_only_cell_keys(tape: &Tape, object: u32) -> bool {
    tape.each_child(object).map(|member| tape.key(member)).all(|key| {
        key == b"f"
            || CELL_KEYS.iter().any(|it| it.as_bytes() == key)
            || Wrapped::under(key).is_some()
    })
}

/// Whether the array's items are objects of one key each, and no key comes twice.
#[inline(always)]
pub fn is_spread(tape: &Tape, array: u32, length: usize) -> bool {
    let has_one_key = |item: u32| {
        tape[item].kind == Kind::Object
            && tape[item].next > item + 1
            && tape[item + 1].next == tape[item].next
    };
    let is_first_with_key = |item: u32| {
        let mut earlier = tape.each_child(array).take_while(|earlier| *earlier < item);
        earlier.all(|earlier| tape.key(earlier + 1) != tape.key(item + 1))
    };
    length <= MOST_SPREAD_KEYS
        && tape.each_child(array).all(|item| has_one_key(item) && is_first_with_key(item))
}
