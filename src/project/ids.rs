//! What tells one transaction or field from another, whatever it is called and wherever it stands.
//!
//! An id is never saved, and two projects that differ only in ids are equal. No two transactions or
//! fields of one project share an id, so a copy that goes into the same project needs a fresh one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TransactionId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(u64);

/// One count for the whole process, so that work on other threads can make ids for a project
/// without holding it.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl TransactionId {
    pub fn fresh() -> TransactionId {
        TransactionId(next_number())
    }
}

impl FieldId {
    pub fn fresh() -> FieldId {
        FieldId(next_number())
    }

    /// The id of this field's copy for another position of a hoist. It is the same each time that
    /// an edit makes the copy, so that a later edit can name it.
    pub fn at_position(self, position: usize) -> FieldId {
        let mut hasher = DefaultHasher::new();
        (self, position).hash(&mut hasher);
        FieldId(hasher.finish())
    }
}
