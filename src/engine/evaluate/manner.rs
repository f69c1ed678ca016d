//! How a record is gone through, and how that can end early.

use super::misfit::Misfit;
use super::rows::Deliver;
use crate::base::error::Error;
use crate::json::Chunk;
use crate::project::PerTransaction;

/// The chunk that is being read, and where its batches go.
pub struct ChunkWork<'a, 'd> {
    pub chunk: &'a Chunk,
    /// If the chunk shows a large value, which transactions have had items in that so far.
    pub had_items: &'a PerTransaction<bool>,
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
