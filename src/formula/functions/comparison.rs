//! Comparisons, and the functions for NULL.

use std::cmp::Ordering;
use std::mem::take;

use super::signature::{ALIKE, ANY, BOOLEAN, Function, function};
use crate::formula::datum::{Datum, Outcome};
use crate::formula::short::Operation::Compare;

pub const FUNCTIONS: &[Function] = &[
    function("=", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_eq))
        .quick(Compare(Ordering::is_eq)),
    function("<>", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_ne))
        .quick(Compare(Ordering::is_ne)),
    function("<", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_lt))
        .quick(Compare(Ordering::is_lt)),
    function("<=", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_le))
        .quick(Compare(Ordering::is_le)),
    function(">", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_gt))
        .quick(Compare(Ordering::is_gt)),
    function(">=", &[ALIKE, ALIKE], BOOLEAN, |it| test(it, Ordering::is_ge))
        .quick(Compare(Ordering::is_ge)),
    function("NOT", &[BOOLEAN], BOOLEAN, |it| truth(!it[0].boolean())),
    function("IS NULL", &[ANY], BOOLEAN, |it| truth(it[0].is_null())).with_nulls(),
    function("IS TRUE", &[BOOLEAN], BOOLEAN, |it| truth(it[0].is_true())).with_nulls(),
    function("IS FALSE", &[BOOLEAN], BOOLEAN, is_false).with_nulls(),
    function("IS DISTINCT FROM", &[ALIKE, ALIKE], BOOLEAN, is_distinct).with_nulls(),
    function("nullif", &[ALIKE, ALIKE], ALIKE, null_if).with_nulls(),
    function("least", &[ALIKE], ALIKE, |it| extreme(it, Ordering::Less)).and_more().with_nulls(),
    function("greatest", &[ALIKE], ALIKE, |it| extreme(it, Ordering::Greater))
        .and_more()
        .with_nulls(),
];

fn truth(value: bool) -> Outcome<'static> {
    Ok(Datum::Boolean(value))
}

#[inline(always)]
fn test(operands: &[Datum], holds: impl Fn(Ordering) -> bool) -> Outcome<'static> {
    truth(holds(operands[0].compare(&operands[1]).expect("neither is NULL")))
}

fn is_false<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    truth(matches!(operands[0], Datum::Boolean(false)))
}

fn is_distinct<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    truth(match operands[0].compare(&operands[1]) {
        Some(order) => order.is_ne(),
        None => operands[0].is_null() != operands[1].is_null(),
    })
}

fn null_if<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    match arguments[0].compare(&arguments[1]) {
        Some(Ordering::Equal) => Ok(Datum::Null),
        _ => Ok(take(&mut arguments[0])),
    }
}

fn extreme<'a>(arguments: &mut [Datum<'a>], side: Ordering) -> Outcome<'a> {
    let mut best = Datum::Null;
    for value in arguments {
        if best.is_null() || value.compare(&best) == Some(side) {
            best = take(value);
        }
    }
    Ok(best)
}
