//! Rows: items that are arrays of one length, and so get a column for each position.

use super::found::ItemShape;
use super::site::ListSite;
use crate::path::Step;
use crate::profile::{CELL_KEYS, Summary};

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    if !are_rows(site.item) {
        return None;
    }
    Some(ItemShape::row(site.item, (1..).map(Step::Position), None))
}

/// Whether the values are nulls and arrays that a header could name the cells of.
pub fn have_columns(value: &Summary) -> bool {
    !value.columns().is_empty() && value.stats.values() == 0 && !value.has_members()
}

/// Whether the values are nulls and arrays of one length, which is at least two.
pub fn are_rows(value: &Summary) -> bool {
    value.positions().len() >= 2
        && have_columns(value)
        && value.positions().iter().all(|cell| !is_cell_object(cell))
}

/// Without a header, such objects are better off as items.
fn is_cell_object(cell: &Summary) -> bool {
    cell.stats.values() == 0 && CELL_KEYS.iter().any(|key| cell.field(key).is_some())
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn rows_are_arrays_of_one_length() {
        check(&[
            (r#"{"r":[[1,"a"],[2,"b"],null]}"#, "/r[]([1] [2])"),
            (r#"{"r":[[1,"a"],[2]]}"#, "/r[](repeats [](.))"),
            (r#"{"r":[[1],[2]]}"#, "/r[](repeats [](.))"),
            (r#"{"r":[[1,"a"],[2,"b"],3]}"#, "/r[](repeats [](.))"),
        ]);
    }
}
