//! Which transactions have had items in each of the values that span several chunks.

use crate::engine::{Counts, Findings, Plan};
use crate::project::PerTransaction;

pub struct HadItems {
    none: PerTransaction<bool>,
    /// For each large value that has begun and not ended, outermost first.
    open: Vec<PerTransaction<bool>>,
}

impl HadItems {
    pub fn new(plan: &Plan) -> HadItems {
        HadItems { none: plan.no_counts().items.map(|_| false), open: Vec::new() }
    }

    /// For the value that lies in `depth - 1` others.
    pub fn at(&self, depth: usize) -> &PerTransaction<bool> {
        self.open.get(depth - 1).unwrap_or(&self.none)
    }

    /// Takes the next chunk, which is a part of `depth` large values and may end the innermost.
    pub fn add(&mut self, depth: usize, ends_value: bool, counts: &Counts, findings: &Findings) {
        self.open.resize(depth, self.none.clone());
        for had_items in &mut self.open {
            for (transaction, count) in counts.items.indexed() {
                // A reject keeps the outer values that its rows would have taken.
                had_items[transaction] |=
                    *count > 0 || findings.rejected.contains_key(&transaction);
            }
        }
        if ends_value {
            self.open.pop();
        }
    }
}
