//! Which transactions have had items in each of the values that span several chunks.

use crate::engine::{Counts, Findings, ItemsSoFar, Plan};
use crate::project::PerTransaction;

pub struct HadItems {
    none: PerTransaction<ItemsSoFar>,
    /// For each large value that has begun and not ended, outermost first.
    open: Vec<PerTransaction<ItemsSoFar>>,
}

impl HadItems {
    pub fn new(plan: &Plan) -> HadItems {
        HadItems { none: plan.no_counts().items.map(|_| ItemsSoFar::default()), open: Vec::new() }
    }

    /// For the value that lies in `depth - 1` others.
    pub fn at(&self, depth: usize) -> &PerTransaction<ItemsSoFar> {
        self.open.get(depth - 1).unwrap_or(&self.none)
    }

    /// Takes the next chunk, which is a part of `depth` large values and may end the innermost.
    pub fn add(&mut self, depth: usize, ends_value: bool, counts: &Counts, findings: &Findings) {
        self.open.resize(depth, self.none.clone());
        for had_items in &mut self.open {
            for (transaction, count) in counts.items.indexed() {
                let so_far = &mut had_items[transaction];
                so_far.has_rows |= *count > 0;
                // A reject keeps the outer values that its rows would have taken, and a filter
                // leaves them out with its items.
                so_far.has_any |= *count > 0 || findings.has_left_out(transaction);
                if let Some(positions) = findings.own_positions.get(&transaction) {
                    so_far.own_positions.extend(positions);
                }
            }
        }
        if ends_value {
            self.open.pop();
        }
    }
}
