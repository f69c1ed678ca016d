//! How a record is gone through, and how that can end early.

use super::misfit::Misfit;
use super::rows::Deliver;
use crate::base::error::Error;
use crate::engine::indexes::Counts;
use crate::json::{Chunk, Positions};
use crate::project::PerTransaction;

/// What a chunk needs to know of those before it. Most need nothing, and do not wait for them.
pub struct Earlier {
    /// If the chunk shows a large value, what each transaction has had in that so far.
    pub items: PerTransaction<ItemsSoFar>,
    /// If the plan `reads_numbers`, what the numbers go on from.
    pub counts: Counts,
}

#[derive(Clone, Default)]
pub struct ItemsSoFar {
    /// Whether any has had a row.
    pub has_rows: bool,
    /// Whether it has had any, even one that was rejected or filtered out.
    pub has_any: bool,
    /// What `[#index]` has stood for.
    pub own_positions: Positions,
}

/// The chunk that is being read, and where its batches go.
pub struct ChunkWork<'a, 'd> {
    pub chunk: &'a Chunk,
    pub earlier: &'a Earlier,
    pub deliver: &'a mut Deliver<'d>,
}

/// How one walk goes.
#[derive(Clone, Copy)]
pub struct Manner {
    pub rows: RowFate,
    pub at_misfit: AtMisfit,
    /// In a window, whether it also takes the items of a shell that other windows make the rows of.
    pub takes_all_in_focus: bool,
}

impl Manner {
    pub fn new(rows: RowFate, at_misfit: AtMisfit) -> Manner {
        Manner { rows, at_misfit, takes_all_in_focus: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowFate {
    /// They stay, and are delivered whenever the batch is full.
    Kept,
    /// They may be rolled back, so they stay in the batch. If it fills, they become `Dropped`.
    Tentative,
    /// They will be rolled back. They are made only to check values and to mark them as read.
    Dropped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtMisfit {
    Stop,
    /// Leaves the value in its cell and goes on. All fields are studied on the way.
    Note,
    /// Goes on without a trace, for a record that has been looked at before.
    PassOver,
}

/// What its filter says of an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Kept,
    False,
    Null,
}

pub enum Stop {
    Misfit(Box<Misfit>),
    Failed(Error),
}

impl From<Box<Misfit>> for Stop {
    fn from(misfit: Box<Misfit>) -> Stop {
        Stop::Misfit(misfit)
    }
}

pub type Outcome = Result<(), Stop>;
