//! Goes through an item that gets no rows, since it is rejected or filtered out.

use super::scope::{Frame, Scope};
use crate::engine::plan::{HeaderPlan, Plan, TransactionPlan};
use crate::project::TransactionIndex;
use crate::value::Kind;

/// Gives `visit` the transaction of the current item and of each one under it, and pops its frame.
/// What their rows would have read outside the item is marked as read.
pub fn visit_family(
    plan: &Plan,
    scope: &mut Scope,
    transaction: &TransactionPlan,
    visit: &mut impl FnMut(TransactionIndex),
) {
    visit(transaction.index);
    scope.mark_outer_fields(transaction);
    let frame = *scope.frame();
    for &child in &transaction.children {
        let child = &plan.transactions[child];
        let steps = &child.steps_from_root[transaction.steps_from_root.len()..];
        let has_header_row = matches!(child.header, Some(HeaderPlan::FirstRow));
        let hits = scope.select_items(steps, frame.hit.token);
        for number in hits.clone() {
            let hit = scope.selector.hits[number];
            let is_first_array = hit.index == 1 && scope.tape[hit.token].kind == Kind::Array;
            if !(has_header_row && is_first_array) {
                scope.frames.push(Frame::without_row(hit));
                visit_family(plan, scope, child, visit);
            }
        }
        scope.selector.hits.truncate(hits.start);
    }
    scope.frames.pop();
    for way in &transaction.recurs {
        let hits = scope.select_items(&way.steps, frame.hit.token);
        for number in hits.clone() {
            let hit = scope.selector.hits[number].beside(frame.hit);
            // A single value is a list of itself, which a tree would go down for ever.
            if hit.token != frame.hit.token {
                scope.frames.push(Frame::without_row(hit));
                visit_family(plan, scope, transaction, visit);
            }
        }
        scope.selector.hits.truncate(hits.start);
    }
}
