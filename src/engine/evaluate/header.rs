//! Gives the cells of an array a header's names as keys, so that it reads as an object.

use super::misfit::Misfit;
use super::scope::Scope;
use crate::engine::header_rules::name_cells;
use crate::engine::plan::{HeaderPlan, TransactionPlan};
use crate::json::{Hit, Owner};
use crate::value::Kind;

/// For the scope's current item, which is an array. Its kind stays `Object` until it is set back.
pub fn apply(scope: &mut Scope, transaction: &TransactionPlan) -> Result<(), Box<Misfit>> {
    let item = scope.frame().hit.token;
    let first = scope.selector.hits.len();
    if let Some(HeaderPlan::From(read)) = &transaction.header {
        scope.select(read);
    } else if let Some(row) = scope.header_rows[transaction.index]
        && scope.tape[row].kind == Kind::Array
    {
        scope.selector.hits.extend(scope.tape.each_child(row).map(Hit::at));
    }
    if scope.selector.hits.len() == first {
        let cause = "its header is missing or empty".to_owned();
        return Err(Misfit::in_item(scope, transaction.index, item, cause));
    }
    let Scope { selector, tape, .. } = scope;
    name_cells(tape, item, &selector.hits[first..]);
    selector.hits.truncate(first);
    // What is left in it is reported under these keys, so it is this transaction's.
    tape[item].owner = Some(Owner::new(transaction.index.0));
    Ok(())
}
