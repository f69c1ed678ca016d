//! What a window on a large record does with each item that it shows.
//!
//! The same item with holes, a *shell*, is in many windows, and so is all that is small in it. Each
//! item must get its row in just one of them.

use crate::engine::plan::TransactionPlan;
use crate::json::{Shows, Tape, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its rows are another window's.
    Skipped,
    /// All its rows are made here, as if there were no window.
    Whole,
    Shell(Shell),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shell {
    /// Whether it is counted here. Otherwise it is the latest item of its transaction.
    pub is_new: bool,
    /// Whether all that is in it has had its turn by the end of this window.
    pub is_finished: bool,
}

/// With `takes_all`, all that is in focus gets its rows, whatever its transaction.
pub fn role(
    window: &Window,
    takes_all: bool,
    tape: &Tape,
    transaction: &TransactionPlan,
    item: u32,
) -> Role {
    let turns = match &window.shows {
        Shows::Shell { transactions, .. } if !takes_all => transactions.clone(),
        _ => 0..usize::MAX,
    };
    let is_in_focus = window.focus.contains(&tape.offset(item));
    let has_turn = turns.contains(&transaction.index.0);
    // A value inside a string has no hole, wherever its text is.
    let text = tape[item].text.range();
    if !tape[item].kind.is_container() || !window.has_hole_in(text.clone()) {
        return if is_in_focus && has_turn { Role::Whole } else { Role::Skipped };
    }
    // A shell whose turn is past is still the way to children whose turn it is.
    if is_in_focus && transaction.index.0 < turns.end {
        let is_finished = turns.contains(&transaction.last_descendant.0);
        return Role::Shell(Shell { is_new: has_turn, is_finished });
    }
    // The focus lies in one of its holes.
    if !is_in_focus && text.contains(&window.focus.start) {
        return Role::Shell(Shell { is_new: false, is_finished: false });
    }
    Role::Skipped
}
