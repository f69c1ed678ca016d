//! Finds the keys of each transaction's items that an `ignore` pattern covers.
//!
//! Rows mark their values as read. That is far quicker than to find them unread afterwards, and to
//! match each against the patterns.

use foldhash::HashMap;

use super::transaction::TransactionPlan;
use crate::path::{Pattern, PatternSet, Step};
use crate::project::PerTransaction;

/// `set` has all of `patterns`.
pub fn add_ignored_keys(
    transactions: &mut PerTransaction<TransactionPlan>,
    patterns: &[Pattern],
    set: &PatternSet,
) {
    let mut by_items = HashMap::default();
    for transaction in transactions.iter() {
        let items = Pattern::covering(&transaction.steps_from_root).steps().to_vec();
        by_items.entry(items).or_insert(transaction.index);
    }
    for steps in patterns.iter().map(Pattern::steps) {
        let keys_at_end = steps.iter().rev().take_while(|it| matches!(it, Step::Key(_))).count();
        // The innermost transaction on its way has no list between its item and the value.
        let mut splits = (1..=keys_at_end).map(|keys| steps.split_at(steps.len() - keys));
        let Some((index, keys)) =
            splits.find_map(|(items, keys)| Some((by_items.get(items)?, keys)))
        else {
            continue;
        };
        let transaction = &mut transactions[*index];
        if set.covers(&[&transaction.steps_from_root[..], keys].concat()) {
            let route = transaction.trie.route_to_value(keys);
            transaction.ignored.push(route.slot);
        }
    }
}
