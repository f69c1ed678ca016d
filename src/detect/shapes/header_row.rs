//! Rows whose first row names the columns.

use super::found::{ItemShape, by_header};
use super::rows::have_columns;
use super::site::ListSite;
use crate::path::Step;
use crate::profile::Summary;
use crate::project::{ColumnNames, Header};
use crate::value::Stats;

/// A text among numbers that stands for a missing one, and is no name.
const NO_VALUE_WORDS: [&str; 9] =
    ["n/a", "na", "nan", "null", "none", "nil", "unknown", "missing", "tbd"];

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    // Members have no first.
    if !have_columns(site.item) || site.steps.last() == Some(&Step::Members) {
        return None;
    }
    let evidence = site.item.table.as_ref()?;
    let labels = evidence.first_row.as_ref().filter(|labels| labels.key.is_none())?;
    let is_header = match site.names() {
        ColumnNames::Auto => {
            labels.names.len() > 1
                && evidence.first_rows == site.list.arrays
                && labels.names.iter().all(|name| is_name(name))
                && site.item.columns().iter().take(labels.names.len()).any(is_unlike_its_first_cell)
        }
        ColumnNames::FirstRow => true,
        ColumnNames::Off | ColumnNames::From(_) => false,
    };
    if !is_header {
        return None;
    }
    let mut row = site.item.clone();
    for column in row.columns_mut() {
        let below = column.table.take().unwrap_or_default();
        column.stats = column.stats.with_strings_of(&below.texts);
        if below.blanks > 0 {
            column.stats.merge(&Stats::of_words(below.blanks));
        }
        // A column that is empty so far still needs its field.
        column.stats.nulls += 1;
    }
    Some(ItemShape::row(&row, by_header(&labels.names), Some(Header::FirstRow)))
}

fn is_name(text: &str) -> bool {
    text.contains(char::is_alphabetic) && !NO_VALUE_WORDS.contains(&&*text.to_lowercase())
}

/// Whether the cells below the first are numbers, dates or truth values, in quotes or not.
fn is_unlike_its_first_cell(column: &Summary) -> bool {
    match column.table.as_ref().map(|below| &below.texts) {
        Some(texts) if texts.strings > 0 => texts.are_strings_data(),
        _ => column.stats.numbers + column.stats.booleans > 0,
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_header_is_names_above_a_column_without_text() {
        check(&[
            (r#"[["sku","qty"],["A",1]]"#, "/(header:first sku qty)"),
            (r#"[["sku","qty"],["A","1"],["B",""]]"#, "/(header:first sku qty)"),
            (r#"[["sku","day"],["A","2031-03-04"]]"#, "/(header:first sku day)"),
            (r#"[["sku","qty"],["A"],[],["B","2","x"]]"#, "/(header:first sku qty column_3)"),
            (r#"[["sku","qty"],["A","1"],["B","some"]]"#, "/([1] [2])"),
            (r#"[["Ann","Leeds"],["Bo","York"]]"#, "/([1] [2])"),
            (r#"[{"r":[["a","b"],[1,2]]},{"r":[["a","b"],[3,4]]}]"#, "/(r[](header:first a b))"),
            (r#"[{"r":[["a","b"],[1,2]]},{"r":[["c","d"],[3,4]]}]"#, "/(r[]([1] [2]))"),
            (r#"[["A","n/a"],["B",1]]"#, "/([1] [2])"),
            (r#"[["A","2031"],["B",1]]"#, "/([1] [2])"),
            (r#"[["qty","qty"],["A",1]]"#, "/([1] [2])"),
        ]);
    }
}
