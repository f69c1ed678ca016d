//! A list of several kinds of record, told apart by one field.

use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed};
use super::survey::TableSurvey;
use crate::base::words::counted;
use crate::changes::reshape::Choice;
use crate::path::Step;

/// A narrower table is easy to read even with some columns empty.
const FEWEST_COLUMNS: usize = 8;
/// The most of the table's columns that an average kind may fill.
const MOST_SHARE: f64 = 0.6;

pub fn suggest(table: &TableSurvey) -> Option<Suggestion> {
    let transaction = table.transaction;
    let is_whole_array = transaction.steps(table.is_top_level).last() == Some(&Step::Each);
    let has_own_rules =
        transaction.is_tree() || transaction.header.is_some() || transaction.parallel;
    let is_counted =
        |column: usize| table.fields[column].reads_item() && table.columns[column].filled > 0;
    let width = (0..table.columns.len()).filter(|column| is_counted(*column)).count();
    if !is_whole_array || has_own_rules || width < FEWEST_COLUMNS {
        return None;
    }
    let mut best: Option<(f64, usize)> = None;
    for (&column, kinds) in &table.kinds {
        let filled =
            kinds.iter().flat_map(|kind| (0..kind.len()).filter(|it| kind[*it] && is_counted(*it)));
        let share = filled.count() as f64 / (kinds.len() * width) as f64;
        // If each row is a kind of its own, the field is only its name.
        let are_kinds =
            kinds.len() > 1 && table.rows >= 2 * kinds.len() as u64 && share <= MOST_SHARE;
        if are_kinds && best.is_none_or(|best| (share, column) < best) {
            best = Some((share, column));
        }
    }
    let (_, column) = best?;
    let (field, kinds) = (table.fields[column], table.columns[column].few_values()?);
    let finding = format!(
        "{} has {} of record, by {}.",
        transaction.name,
        counted(kinds.len(), "kind"),
        field.name
    );
    let effect = format!("Each gets only its own fields and children: {}.", listed(kinds));
    let words = (finding, "Make a table for each", effect);
    Some(Suggestion::new(
        SuggestionKind::Split,
        transaction,
        words,
        Remedy::Choice(Choice::Split(field.id)),
    ))
}
