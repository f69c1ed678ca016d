//! Lists that never have more than one item.

use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed};
use super::survey::TableSurvey;
use crate::base::words::counted;
use crate::changes::hoist::Hoisting;
use crate::path::Step;
use crate::project::Project;

const FEWEST_PARENTS: u64 = 3;

/// One or two lists of `orders` say nothing of the next.
fn is_single_by_chance(table: &TableSurvey) -> bool {
    let key = table.transaction.path.steps.iter().rev().find_map(Step::as_key).unwrap_or("s");
    let is_plural = key.ends_with('s') && !key.ends_with("ss") && !key.ends_with("us");
    table.parents < FEWEST_PARENTS && is_plural && table.values().count() != 1
}

/// One for the whole project, since such lists come by the dozen.
pub fn suggest(project: &Project, tables: &[TableSurvey]) -> Option<Suggestion> {
    let is_foldable = |table: &&TableSurvey| {
        table.longest == 1
            && !table.is_top_level
            && !is_single_by_chance(table)
            && Hoisting::new(project, table.transaction).is_ok()
    };
    let children: Vec<_> =
        tables.iter().filter(is_foldable).map(|table| table.transaction).collect();
    let (finding, offer) = match children[..] {
        [] => return None,
        [only] => {
            (format!("{} never has more than one item.", only.name), "Fold it into its parent")
        }
        _ => (
            format!("{} never have more than one item.", counted(children.len(), "list")),
            "Fold them into their parents",
        ),
    };
    let names = listed(children.iter().map(|child| &child.name));
    let effect = format!("No table for {names}. A second item on a later night will not fit.");
    let remedy = Remedy::Fold(children.iter().rev().map(|child| child.id).collect());
    Some(Suggestion::new(SuggestionKind::Fold, children[0], (finding, offer, effect), remedy))
}
