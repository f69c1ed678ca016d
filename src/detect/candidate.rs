//! A list that could be the entry point.

use crate::path::Step;
use crate::profile::Summary;

#[derive(Clone, Debug)]
pub struct Candidate {
    /// From the root to the items, so they end in `[]` or `{}`.
    pub steps: Vec<Step>,
    pub records: u64,
    /// How many values it has.
    pub(super) size: u64,
    /// Whether the items are more than plain values.
    pub(super) holds_records: bool,
}

impl Candidate {
    /// `steps` lead to `list`, and `step` from there to its items.
    pub(super) fn of(list: &Summary, steps: &[Step], step: Step) -> Candidate {
        let item = if step == Step::Members { list.member() } else { list.item() };
        Candidate {
            steps: [steps, &[step]].concat(),
            records: item.count(),
            size: item.size(),
            holds_records: item.has_members() || item.has_items(),
        }
    }

    /// The steps to the list itself.
    pub(super) fn list(&self) -> &[Step] {
        &self.steps[..self.steps.len() - 1]
    }
}
