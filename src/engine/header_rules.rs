//! Which row is a header, and how it names cells. A run and the tracer both go by these.

use super::plan::{HeaderPlan, Naming, TransactionPlan};
use super::portion::ParsedPortion;
use crate::json::{Hit, Reach, Selector, Tape, flag};
use crate::path::Step;
use crate::value::Kind;

/// Whether `hit` stands where `Header::FirstRow` looks. `earlier` is what `earlier_row` gave.
#[inline(always)]
pub fn is_first_row(hit: Hit, earlier: Option<u32>) -> bool {
    // Under `/.` each line is an item of no list.
    hit.index == 1 || (hit.index == 0 && earlier == Some(hit.token))
}

/// The header of a top-level list, if that is not in the portion's own list. A key that comes twice
/// gives several lists: the selector is then left with the first row of each.
pub fn earlier_row(
    selector: &mut Selector,
    tape: &mut Tape,
    transaction: &TransactionPlan,
    parsed: ParsedPortion,
) -> Option<u32> {
    selector.hits.clear();
    let Some((_, list)) = transaction.steps_from_root.split_last() else {
        // Each line is a row, and the input's first is the header.
        return if parsed.is_first_of_input { Some(parsed.root) } else { parsed.context };
    };
    let steps = [list, &[Step::Position(1)]].concat();
    selector.select(tape, &steps, Hit::at(parsed.context?), Reach::Entry);
    selector.hits.first().map(|hit| hit.token)
}

/// The array in `item` that `naming` gives keys to, if it is there.
pub fn cells_of(
    selector: &mut Selector,
    tape: &mut Tape,
    naming: &Naming,
    item: u32,
) -> Option<u32> {
    let cells = selector.first(tape, &naming.cells, item)?;
    (tape[cells].kind == Kind::Array || tape[cells].has(flag::HEADED)).then_some(cells)
}

/// Sets the kind of the arrays in `item` that have got keys from the transaction's header. They are
/// set back to arrays after the row, since another transaction may read them by another header.
pub fn show_as(
    kind: Kind,
    selector: &mut Selector,
    tape: &mut Tape,
    transaction: &TransactionPlan,
    item: u32,
) {
    let show = |tape: &mut Tape, cells: u32| {
        if tape[cells].has(flag::HEADED) {
            tape[cells].kind = kind;
        }
    };
    if matches!(transaction.header, Some(HeaderPlan::FirstRow)) {
        show(tape, item);
    }
    for naming in transaction.namings() {
        if let Some(cells) = cells_of(selector, tape, naming, item) {
            show(tape, cells);
        }
    }
}

/// Lets `array` read as an object, until its kind is set back.
pub fn name_cells(tape: &mut Tape, array: u32, names: &[Hit]) {
    let mut cells = tape.children(array);
    let mut position = 0;
    while let Some(cell) = cells.next(tape) {
        let name = names.get(position);
        position += 1;
        tape[cell].key = match name {
            Some(name) => tape.plain(name.token),
            None => tape.append(format!("column_{position}").as_bytes()),
        };
    }
    for name in names {
        tape[name.token].flags &= !flag::UNREAD;
    }
    tape[array].kind = Kind::Object;
    tape[array].flags |= flag::HEADED;
}
