//! Hides a transaction, or shows it again.

use crate::path::Meta;
use crate::project::{Edit, FieldEdit, Transaction, TransactionEdit};

/// The links of its children go with it, since they would point at rows that are not written.
pub fn set_hidden(transaction: &Transaction, hidden: bool) -> Vec<Edit> {
    let mut edits = vec![Edit::Transaction(transaction.id, TransactionEdit::Hidden(hidden))];
    let fields = transaction.children.iter().flat_map(|child| &child.fields);
    for link in fields.filter(|field| field.is(Meta::Parent)) {
        edits.push(Edit::Field(link.id, FieldEdit::Hidden(hidden)));
    }
    edits
}
