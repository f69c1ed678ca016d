//! What the parts of a summary need of the summaries inside them.

use std::borrow::Cow;

/// Merging is associative and commutative, and the default value changes nothing.
pub trait Merge: Clone + Default {
    fn merge(&mut self, other: &Self);
}

/// All of `parts` as one; `None` if there are none. A single part is not copied.
pub fn merged<'a, S: Merge>(parts: impl IntoIterator<Item = Cow<'a, S>>) -> Option<Cow<'a, S>> {
    let mut parts = parts.into_iter();
    let mut all = parts.next()?;
    for part in parts {
        all.to_mut().merge(&part);
    }
    Some(all)
}

/// Merges each of `others` into the summary at the same position, which must be there.
pub fn merge_each<S: Merge>(summaries: &mut [S], others: &[S]) {
    debug_assert!(summaries.len() >= others.len());
    for (summary, other) in summaries.iter_mut().zip(others) {
        summary.merge(other);
    }
}
