//! What the engine knows tables by, and the counts that rows are numbered from.

use std::ops::{Index, IndexMut};

use crate::base::indexed::index_and_list;
use crate::project::{FieldIndex, PerTransaction, TransactionIndex};

index_and_list! {
    /// A table's place in `Plan::tables`.
    TableIndex, PerTable
}

/// What the report counts beside rows and rejects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tally {
    /// An item that a filter left out: its own, or one further up.
    Filtered(TransactionIndex),
    /// One of those, for which its own filter was NULL.
    Undecided(TransactionIndex),
    /// A value that did not fit, and became NULL.
    Nulled(FieldIndex),
    /// Under `one_per_key`, an item whose Key an earlier one had.
    Repeated(TransactionIndex),
    /// One of those, whose values are not that one's.
    Differing(TransactionIndex),
}

/// What a column of row numbers counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Items(TransactionIndex),
    Documents,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    pub items: PerTransaction<u64>,
    /// A document counts once it has ended.
    pub documents: u64,
}

impl Counts {
    pub fn add(&mut self, other: &Counts) {
        assert_eq!(self.items.len(), other.items.len(), "both are of one plan");
        for (own, other) in self.items.iter_mut().zip(other.items.iter()) {
            *own += other;
        }
        self.documents += other.documents;
    }

    /// Like `clone_from`, without an allocation.
    pub fn set_to(&mut self, other: &Counts) {
        self.items.copy_from_slice(&other.items);
        self.documents = other.documents;
    }

    pub fn clear(&mut self) {
        self.items.fill(0);
        self.documents = 0;
    }
}

impl Index<Counted> for Counts {
    type Output = u64;

    fn index(&self, counter: Counted) -> &u64 {
        match counter {
            Counted::Items(transaction) => &self.items[transaction],
            Counted::Documents => &self.documents,
        }
    }
}

impl IndexMut<Counted> for Counts {
    fn index_mut(&mut self, counter: Counted) -> &mut u64 {
        match counter {
            Counted::Items(transaction) => &mut self.items[transaction],
            Counted::Documents => &mut self.documents,
        }
    }
}
