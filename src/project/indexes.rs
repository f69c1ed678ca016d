//! Where a transaction or field stands in one version of a project. Unlike an id, an edit may change it.

use crate::base::indexed::index_and_list;

index_and_list! {
    /// A transaction's place in `Project::placed`, where each comes before its children.
    TransactionIndex, PerTransaction
}

impl TransactionIndex {
    /// The transaction whose path is the entry point.
    pub const FIRST: TransactionIndex = TransactionIndex(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldIndex {
    pub transaction: TransactionIndex,
    /// Its place among that transaction's fields.
    pub field: usize,
}
