//! Rows: items that are arrays of one length, and so get a column for each position.

use super::found::ItemShape;
use super::site::ListSite;
use crate::path::Step;
use crate::profile::Summary;

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    if !are_rows(site.item) {
        return None;
    }
    let columns = (1..=site.item.positions().len()).map(Step::Position).collect();
    Some(ItemShape::Row { row: site.item.clone(), columns, header: None })
}

/// Whether the values are nulls and arrays of one length, which is at least two.
pub fn are_rows(value: &Summary) -> bool {
    value.positions().len() >= 2 && value.stats.values() == 0 && !value.has_members()
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn rows_are_arrays_of_one_length() {
        check(&[
            (r#"{"r":[[1,"a"],[2,"b"],null]}"#, "/r[]([1] [2])"),
            (r#"{"r":[[1,"a"],[2]]}"#, "/r[]([](.))"),
            (r#"{"r":[[1],[2]]}"#, "/r[]([](.))"),
            (r#"{"r":[[1,"a"],[2,"b"],3]}"#, "/r[]([](.))"),
        ]);
    }
}
