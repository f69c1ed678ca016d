//! Fields that are always empty.

use foldhash::HashSet;

use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed, subject};
use super::survey::TableSurvey;
use crate::path::Step;
use crate::project::{Edit, FieldId};

/// `mentioned` are the fields that formulas read.
pub fn suggest(table: &TableSurvey, mentioned: &HashSet<FieldId>) -> Option<Suggestion> {
    let mut empty = Vec::new();
    for (field, column) in table.values() {
        // A wrapped null is a value that only its field reads.
        let is_needed = mentioned.contains(&field.id)
            || field.path.steps.contains(&Step::Unwrap)
            || !field.nulls.is_empty()
            || table.transaction.is_spare(field);
        if column.filled == 0 && field.untyped && !is_needed {
            empty.push(field);
        }
    }
    if table.rows == 0 || empty.is_empty() || empty.len() == table.fields.len() {
        return None;
    }
    let (subject, verb) = subject(table.transaction, &empty);
    let names = listed(empty.iter().map(|field| &field.name));
    let effect = format!("No column for {names}. A value there on a later night is reported.");
    let offer = if empty.len() == 1 { "Remove it" } else { "Remove them" };
    let remedy = Remedy::Edits(empty.iter().map(|field| Edit::RemoveField(field.id)).collect());
    let words = (format!("{subject} {verb} always empty."), offer, effect);
    Some(Suggestion::new(SuggestionKind::Empty, table.transaction, words, remedy))
}
