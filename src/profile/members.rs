//! The members of all the objects at one path.

use std::borrow::Cow;

use super::by_key::ByKey;
use super::copy_on_write::CopyOnWrite;
use super::merge::{Merge, merged};

/// It only ever moves down this list, so the order of merging cannot matter.
#[derive(Clone, Debug, Default)]
pub enum Members<S> {
    /// There was no object, or only empty ones.
    #[default]
    None,
    /// At least one key, and never too many.
    ByKey(CopyOnWrite<ByKey<S>>),
    /// The keys have turned out to be data, so all members are summed up as one.
    Pooled(CopyOnWrite<S>),
}

impl<S: Merge> Members<S> {
    pub fn by_key(&self) -> Option<&ByKey<S>> {
        match self {
            Members::ByKey(by_key) => Some(by_key),
            Members::None | Members::Pooled(_) => None,
        }
    }

    pub fn pooled(&self) -> Option<&S> {
        match self {
            Members::Pooled(pooled) => Some(pooled),
            Members::None | Members::ByKey(_) => None,
        }
    }

    /// Every member as one; `None` if there is none.
    pub fn all(&self) -> Option<Cow<'_, S>> {
        match self {
            Members::None => None,
            Members::ByKey(by_key) => {
                merged(by_key.in_order().map(|(_, summary)| Cow::Borrowed(summary)))
            }
            Members::Pooled(pooled) => Some(Cow::Borrowed(pooled)),
        }
    }

    pub fn summaries_mut(&mut self) -> &mut [S] {
        match self {
            Members::None => &mut [],
            Members::ByKey(by_key) => by_key.to_mut().summaries_mut(),
            Members::Pooled(pooled) => std::slice::from_mut(pooled.to_mut()),
        }
    }

    /// Where to add a member by its key; `None` if the members are pooled. The caller must add
    /// one, and `pool` them if it makes too many.
    #[inline(always)]
    pub fn by_key_for_adding(&mut self) -> Option<&mut ByKey<S>> {
        if matches!(self, Members::None) {
            *self = Members::ByKey(CopyOnWrite::new(ByKey::default()));
        }
        match self {
            Members::ByKey(by_key) => Some(by_key.to_mut()),
            Members::None | Members::Pooled(_) => None,
        }
    }

    /// The summary of all members, from now on whatever their key.
    pub fn pool(&mut self) -> &mut S {
        if !matches!(self, Members::Pooled(_)) {
            let all = self.all().unwrap_or_default().into_owned();
            *self = Members::Pooled(CopyOnWrite::new(all));
        }
        &mut self.summaries_mut()[0]
    }

    /// The summary for `key`, made if it is new. `place` is where the member is.
    pub fn entry(&mut self, key: &[u8], place: u64) -> &mut S {
        if let Some(by_key) = self.by_key_for_adding() {
            let number = match by_key.number(key) {
                Some(number) => number,
                None => by_key.insert(key, place),
            };
            if !by_key.has_too_many_keys() {
                return &mut self.summaries_mut()[number];
            }
        }
        self.pool()
    }

    pub fn merge(&mut self, other: &Members<S>) {
        match (&mut *self, other) {
            (_, Members::None) => {}
            (Members::None, _) => *self = other.clone(),
            (Members::ByKey(by_key), Members::ByKey(other)) => {
                debug_assert!(other.key_count() > 0 && !other.has_too_many_keys());
                by_key.to_mut().merge(other);
                if by_key.has_too_many_keys() {
                    self.pool();
                }
            }
            (Members::Pooled(pooled), Members::ByKey(other)) => {
                for summary in other.summaries() {
                    pooled.to_mut().merge(summary);
                }
            }
            (_, Members::Pooled(other)) => self.pool().merge(other),
        }
    }
}
