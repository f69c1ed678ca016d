//! A box whose copies share their contents until one of them changes.

use std::ops::Deref;
use std::sync::Arc;

/// Detection merges summaries level by level, and most of each result is an unchanged part of its
/// sources. Without sharing, every level would hold a copy of all the levels below it.
///
/// `Arc::make_mut` does the same, but at the price of an atomic operation for every object and
/// array that is scanned.
#[derive(Debug)]
pub enum CopyOnWrite<T> {
    Owned(Box<T>),
    Shared(Arc<T>),
}

impl<T: Clone> CopyOnWrite<T> {
    pub fn new(value: T) -> Self {
        CopyOnWrite::Owned(Box::new(value))
    }

    #[inline(always)]
    pub fn to_mut(&mut self) -> &mut T {
        if matches!(self, CopyOnWrite::Shared(_)) {
            self.unshare();
        }
        match self {
            CopyOnWrite::Owned(value) => value,
            CopyOnWrite::Shared(_) => unreachable!("it has just been copied"),
        }
    }

    #[cold]
    fn unshare(&mut self) {
        *self = CopyOnWrite::new(T::clone(self));
    }
}

impl<T: Clone> Clone for CopyOnWrite<T> {
    fn clone(&self) -> Self {
        match self {
            CopyOnWrite::Owned(value) => CopyOnWrite::Shared(Arc::new(T::clone(value))),
            CopyOnWrite::Shared(value) => CopyOnWrite::Shared(Arc::clone(value)),
        }
    }
}

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            CopyOnWrite::Owned(value) => value,
            CopyOnWrite::Shared(value) => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_share_until_one_changes() {
        let original = CopyOnWrite::new(1);
        let first = original.clone();
        let mut second = first.clone();
        assert!(std::ptr::eq(&*first, &*second));
        *second.to_mut() = 2;
        assert_eq!([*original, *first, *second], [1, 1, 2]);
    }
}
