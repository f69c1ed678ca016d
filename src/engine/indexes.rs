//! What the engine knows transactions, tables and fields by, and the counts that rows are numbered from.

use std::ops::{Deref, DerefMut, Index, IndexMut};

/// Defines an index, and the list that only it can index.
macro_rules! index_and_list {
    ($(#[$about:meta])* $index:ident, $list:ident) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $index(pub usize);

        #[derive(Clone, Debug, PartialEq)]
        pub struct $list<T>(pub Vec<T>);

        impl<T> $list<T> {
            /// A list of the same length.
            pub fn map<U>(&self, make: impl FnMut(&T) -> U) -> $list<U> {
                $list(self.0.iter().map(make).collect())
            }
        }

        impl<T> Default for $list<T> {
            fn default() -> Self {
                $list(Vec::new())
            }
        }

        impl<T> Deref for $list<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                &self.0
            }
        }

        impl<T> DerefMut for $list<T> {
            fn deref_mut(&mut self) -> &mut [T] {
                &mut self.0
            }
        }

        impl<T> Index<$index> for $list<T> {
            type Output = T;

            #[inline(always)]
            fn index(&self, index: $index) -> &T {
                &self.0[index.0]
            }
        }

        impl<T> IndexMut<$index> for $list<T> {
            #[inline(always)]
            fn index_mut(&mut self, index: $index) -> &mut T {
                &mut self.0[index.0]
            }
        }
    };
}

index_and_list! {
    /// A transaction's place in `Project::placed`, where each comes before its children.
    TransactionIndex, PerTransaction
}

index_and_list! {
    /// A table's place in `Plan::tables`.
    TableIndex, PerTable
}

impl<T> PerTransaction<T> {
    pub fn indexed(&self) -> impl Iterator<Item = (TransactionIndex, &T)> {
        self.0.iter().enumerate().map(|(index, item)| (TransactionIndex(index), item))
    }
}

impl TransactionIndex {
    /// The transaction whose path is the entry point.
    pub const FIRST: TransactionIndex = TransactionIndex(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldIndex {
    pub transaction: TransactionIndex,
    /// Its place among that transaction's fields.
    pub field: usize,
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
