//! Name and value pairs with few names.

use super::column::{ends_in_word, words_of};
use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed};
use super::survey::TableSurvey;
use crate::base::words::counted;
use crate::changes::reshape::Choice;
use crate::path::Step;

const NAME_WORDS: [&str; 6] = ["name", "key", "field", "attribute", "label", "property"];

pub fn suggest(table: &TableSurvey) -> Option<Suggestion> {
    let transaction = table.transaction;
    let is_plain_child = !table.is_top_level && !table.repeats && !transaction.is_tree();
    // With children it would have to stay beside its columns.
    if !is_plain_child
        || !transaction.children.is_empty()
        || transaction.path.list_steps().last() != Some(&Step::Each)
    {
        return None;
    }
    let [one, other] = table.values().collect::<Vec<_>>()[..] else { return None };
    let ((name, names), (value, _)) =
        if ends_in_word(one.0, &NAME_WORDS) { (one, other) } else { (other, one) };
    let is_value = words_of(value).iter().any(|word| word == "value" || word == "val");
    if !(ends_in_word(name, &NAME_WORDS)
        && is_value
        && name.reads_item()
        && names.filled == table.rows)
    {
        return None;
    }
    let names = names.few_values().filter(|names| !names.is_empty())?;
    let finding = format!(
        "{} has pairs of name and value, with {}.",
        transaction.name,
        counted(names.len(), "name")
    );
    let effect = format!("Its parent gets columns for {}.", listed(names));
    let words = (finding, "Make a column for each", effect);
    Some(Suggestion::new(
        SuggestionKind::Pivot,
        transaction,
        words,
        Remedy::Choice(Choice::Pivot(name.id)),
    ))
}
