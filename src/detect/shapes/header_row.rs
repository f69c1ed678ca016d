//! Rows whose first row names the columns.

use super::found::ItemShape;
use super::rows::are_rows;
use super::site::ListSite;
use crate::path::Step;
use crate::profile::Summary;
use crate::project::Header;

/// A text among numbers that stands for a missing one, and is no name.
const NO_VALUE_WORDS: [&str; 9] =
    ["n/a", "na", "nan", "null", "none", "nil", "unknown", "missing", "tbd"];

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    // A summary knows the first row of one array only, and members have no first.
    if !are_rows(site.item) || site.list.arrays != 1 || site.steps.last() == Some(&Step::Members) {
        return None;
    }
    let labels = site.item.labels()?;
    let is_all_names = labels.key.is_none() && labels.names.iter().all(|name| is_name(name));
    if !is_all_names || !site.item.positions().iter().any(has_one_text_among_others) {
        return None;
    }
    let mut row = site.item.clone();
    for column in row.positions_mut() {
        column.stats.discount_header(1);
    }
    let columns = labels.names.iter().map(|name| Step::key(name)).collect();
    Some(ItemShape::Row { row, columns, header: Some(Header::FirstRow) })
}

fn is_name(text: &str) -> bool {
    text.contains(char::is_alphabetic) && !NO_VALUE_WORDS.contains(&&*text.to_lowercase())
}

fn has_one_text_among_others(column: &Summary) -> bool {
    column.stats.strings == 1 && column.stats.values() > 1
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_header_is_names_above_a_column_without_text() {
        check(&[
            (r#"[["sku","qty"],["A",1]]"#, "/(header:first sku qty)"),
            (r#"[["sku","qty"],["A","1"]]"#, "/([1] [2])"),
            (r#"[["A","n/a"],["B",1]]"#, "/([1] [2])"),
            (r#"[["A","2031"],["B",1]]"#, "/([1] [2])"),
            (r#"[["qty","qty"],["A",1]]"#, "/([1] [2])"),
        ]);
    }
}
