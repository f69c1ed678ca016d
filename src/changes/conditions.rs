//! A transaction's `where` as a list of conditions that must all hold.

use crate::formula::{Form, parse};
use crate::project::{Edit, Transaction, TransactionEdit};

/// What `AND` joins at the top of the filter. One that cannot be read is a single condition.
pub fn conditions(transaction: &Transaction) -> Vec<&str> {
    let Some(filter) = transaction.filter.as_deref() else { return Vec::new() };
    match parse(filter) {
        Ok(syntax) => syntax.conjuncts().iter().map(|part| &filter[part.span.clone()]).collect(),
        Err(_) => vec![filter],
    }
}

/// Puts `new` in the place of the condition of this number, which may be the one after the last.
pub fn set_condition(transaction: &Transaction, number: usize, new: Option<&str>) -> Edit {
    let mut all = conditions(transaction);
    all.splice(number..all.len().min(number + 1), new.map(str::trim));
    set_conditions(transaction, all)
}

pub(super) fn set_conditions(transaction: &Transaction, all: Vec<&str>) -> Edit {
    let filter = match all[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => Some(all.into_iter().map(as_operand).collect::<Vec<_>>().join(" AND ")),
    };
    Edit::Transaction(transaction.id, TransactionEdit::Filter(filter))
}

/// Only `OR` binds more loosely than `AND`. A comment at the end would swallow what follows.
fn as_operand(condition: &str) -> String {
    let Ok(syntax) = parse(condition) else { return condition.to_owned() };
    let text = &condition[syntax.span.clone()];
    let is_bare_or = syntax.form == Form::Or && syntax.parts[0].span.start == syntax.span.start;
    if is_bare_or { format!("({text})") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_keeps_its_meaning_beside_others() {
        let cases = [
            (None, 0, Some("a OR b"), Some("a OR b")),
            (Some("a OR b"), 1, Some("c"), Some("(a OR b) AND c")),
            (Some("(a OR b) AND c"), 1, Some("(d) OR e"), Some("(a OR b) AND ((d) OR e)")),
            (Some("n BETWEEN 1 AND 2 AND c"), 1, None, Some("n BETWEEN 1 AND 2")),
            (Some("a"), 0, None, None),
        ];
        for (before, number, new, after) in cases {
            let filter = before.map(str::to_owned);
            let transaction = Transaction { filter, ..Transaction::default() };
            let edit = set_condition(&transaction, number, new);
            let Edit::Transaction(_, TransactionEdit::Filter(filter)) = edit else { panic!() };
            assert_eq!(filter.as_deref(), after);
        }
    }
}
