//! Gives the cells of an array a header's names as keys, so that it reads as an object.

use super::misfit::Misfit;
use super::scope::Scope;
use crate::engine::header_rules::{cells_of, name_cells, show_as};
use crate::engine::plan::{HeaderPlan, TransactionPlan};
use crate::json::{Hit, Owner};
use crate::value::Kind;

/// For the scope's current item. The arrays read as objects until `take_back`.
pub fn apply(scope: &mut Scope, transaction: &TransactionPlan) -> Result<(), Box<Misfit>> {
    let item = scope.frame().hit.token;
    let first = scope.selector.hits.len();
    if matches!(transaction.header, Some(HeaderPlan::FirstRow))
        && scope.tape[item].kind == Kind::Array
    {
        if let Some(row) = scope.header_rows[transaction.index]
            && scope.tape[row].kind == Kind::Array
        {
            scope.selector.hits.extend(scope.tape.each_child(row).map(Hit::at));
        }
        name_by_hits(scope, transaction, item, first)?;
    }
    for naming in transaction.namings() {
        if let Some(cells) = cells_of(&mut scope.selector, &mut scope.tape, naming, item) {
            scope.select(&naming.names);
            name_by_hits(scope, transaction, cells, first)?;
        }
    }
    Ok(())
}

pub fn take_back(scope: &mut Scope, transaction: &TransactionPlan, item: u32) {
    show_as(Kind::Array, &mut scope.selector, &mut scope.tape, transaction, item);
}

/// The names are the selector's hits from `first` on.
fn name_by_hits(
    scope: &mut Scope,
    transaction: &TransactionPlan,
    cells: u32,
    first: usize,
) -> Result<(), Box<Misfit>> {
    let item = scope.frame().hit.token;
    if scope.selector.hits.len() == first
        && (cells == item || !scope.tape.is_empty_container(cells))
    {
        let cause = "its header is missing or empty".to_owned();
        return Err(Misfit::in_item(scope, transaction.index, item, cause));
    }
    let Scope { selector, tape, .. } = scope;
    name_cells(tape, cells, &selector.hits[first..]);
    selector.hits.truncate(first);
    // What is left in it is reported under these keys, so it is this transaction's.
    tape[item].owner = Some(Owner::new(transaction.index.0));
    Ok(())
}
