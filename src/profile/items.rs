//! The items of all the arrays at one path.

use std::borrow::Cow;

use super::copy_on_write::CopyOnWrite;
use super::merge::{Merge, merge_each, merged};

#[derive(Clone, Debug, Default)]
pub enum Items<S> {
    /// There was no array.
    #[default]
    None,
    /// Every array was empty, so any that has items is of another length.
    Empty,
    /// The arrays may be rows, so their items are kept apart. There is at least one position.
    ByPosition(CopyOnWrite<Vec<S>>, Lengths),
    /// The arrays are lists, so all items are summed up as one.
    Pooled(CopyOnWrite<S>),
}

/// What is known of the lengths of arrays whose items are kept by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lengths {
    /// Every array had an item for each position.
    Equal,
    /// The same, for arrays that are themselves items. These may be rows even if some stop short.
    EqualRows,
    Ragged,
    /// Some array came in parts, and a part does not show where its array ends.
    Unknown,
}

impl Lengths {
    /// `None` if the items of both have to be pooled.
    fn together_with(self, other: Lengths, are_equal: bool) -> Option<Lengths> {
        match (self, other) {
            (Lengths::Unknown, _) | (_, Lengths::Unknown) => Some(Lengths::Unknown),
            (Lengths::Equal, Lengths::Ragged) | (Lengths::Ragged, Lengths::Equal) => None,
            (Lengths::Equal, _) | (_, Lengths::Equal) => are_equal.then_some(Lengths::Equal),
            (Lengths::EqualRows, Lengths::EqualRows) if are_equal => Some(Lengths::EqualRows),
            _ => Some(Lengths::Ragged),
        }
    }
}

impl<S: Merge> Items<S> {
    /// No summary, one for each position, or the one for all items.
    pub fn summaries(&self) -> &[S] {
        match self {
            Items::None | Items::Empty => &[],
            Items::ByPosition(positions, _) => positions,
            Items::Pooled(pooled) => std::slice::from_ref(pooled),
        }
    }

    #[inline(always)]
    pub fn summaries_mut(&mut self) -> &mut [S] {
        match self {
            Items::None | Items::Empty => &mut [],
            Items::ByPosition(positions, _) => positions.to_mut(),
            Items::Pooled(pooled) => std::slice::from_mut(pooled.to_mut()),
        }
    }

    /// Only if every array had them all.
    pub fn positions(&self) -> &[S] {
        if matches!(self, Items::ByPosition(_, Lengths::Ragged)) { &[] } else { self.columns() }
    }

    pub fn columns(&self) -> &[S] {
        match self {
            Items::ByPosition(positions, _) => positions,
            Items::None | Items::Empty | Items::Pooled(_) => &[],
        }
    }

    pub fn pooled(&self) -> Option<&S> {
        match self {
            Items::Pooled(pooled) => Some(pooled),
            Items::None | Items::Empty | Items::ByPosition(..) => None,
        }
    }

    /// Every item as one; `None` if there is none.
    pub fn all(&self) -> Option<Cow<'_, S>> {
        merged(self.summaries().iter().map(Cow::Borrowed))
    }

    /// The summary of all items, from now on whatever their position.
    #[inline(always)]
    pub fn pool(&mut self) -> &mut S {
        if !matches!(self, Items::Pooled(_)) {
            self.start_pooling();
        }
        &mut self.summaries_mut()[0]
    }

    #[cold]
    fn start_pooling(&mut self) {
        let all = self.all().unwrap_or_default().into_owned();
        *self = Items::Pooled(CopyOnWrite::new(all));
    }

    pub fn add_empty_array(&mut self) {
        match self {
            Items::None => *self = Items::Empty,
            Items::ByPosition(_, lengths @ (Lengths::EqualRows | Lengths::Ragged)) => {
                *lengths = Lengths::Ragged;
            }
            Items::ByPosition(..) => self.start_pooling(),
            Items::Empty | Items::Pooled(_) => {}
        }
    }

    /// The first `count` positions, for an array of that many items, or with `Lengths::Unknown`
    /// of at least that many. `None` if its items have to be pooled.
    #[inline(always)]
    pub fn positions_for(&mut self, count: usize, length: Lengths) -> Option<&mut [S]> {
        debug_assert!(count > 0, "an empty array has no positions");
        if !matches!(self, Items::ByPosition(..)) {
            let lengths = match (&self, length) {
                (Items::None, _) => length,
                (Items::Empty, Lengths::EqualRows | Lengths::Ragged) => Lengths::Ragged,
                _ => return None,
            };
            *self = Items::ByPosition(CopyOnWrite::new(vec![S::default(); count]), lengths);
        }
        let Items::ByPosition(positions, lengths) = self else { return None };
        if *lengths != length || positions.len() != count {
            *lengths = lengths.together_with(length, positions.len() == count)?;
        }
        let positions = positions.to_mut();
        if positions.len() < count {
            positions.resize_with(count, S::default);
        }
        Some(&mut positions[..count])
    }

    pub fn merge(&mut self, other: &Items<S>) {
        if matches!(self, Items::None) {
            *self = other.clone();
            return;
        }
        match other {
            Items::None => {}
            Items::Empty => self.add_empty_array(),
            Items::ByPosition(others, length) => match self.positions_for(others.len(), *length) {
                Some(positions) => merge_each(positions, others),
                None => {
                    for other in others.iter() {
                        self.pool().merge(other);
                    }
                }
            },
            Items::Pooled(other) => self.pool().merge(other),
        }
    }
}
