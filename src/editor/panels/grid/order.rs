//! Which fields the grid shows, and in what order. The table's own order is not changed by this.

use super::column::GridColumn;
use crate::editor::context::Context;
use crate::project::Field;

#[derive(Clone, Default, PartialEq)]
pub struct Arrangement {
    pub filter: String,
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: GridColumn,
    pub is_descending: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Text(String),
    Number(u64),
}

impl Arrangement {
    /// Whether rows stand as in the table, so that dragging one has a meaning.
    pub fn is_table_order(&self) -> bool {
        self.sort.is_none() && self.filter.is_empty()
    }

    /// A click on a heading sorts upwards, the next downwards, and the third not at all.
    pub fn cycle_sort(&mut self, column: GridColumn) {
        self.sort = match self.sort {
            Some(sort) if sort.column == column && sort.is_descending => None,
            Some(sort) if sort.column == column => Some(Sort { column, is_descending: true }),
            _ => Some(Sort { column, is_descending: false }),
        };
    }

    /// The numbers of the selected transaction's fields that are shown.
    pub fn rows(&self, cx: &Context) -> Vec<usize> {
        let fields = &cx.selected().fields;
        let filter = self.filter.to_lowercase();
        let mut rows: Vec<_> =
            (0..fields.len()).filter(|number| passes(&fields[*number], &filter)).collect();
        if let Some(sort) = self.sort {
            rows.sort_by_cached_key(|number| sort_key(cx, *number, sort.column));
            if sort.is_descending {
                rows.reverse();
            }
        }
        rows
    }
}

/// `filter` is in lower case.
fn passes(field: &Field, filter: &str) -> bool {
    filter.is_empty()
        || format!("{}\n{}\n{}", field.name, field.path, field.ty).to_lowercase().contains(filter)
}

fn sort_key(cx: &Context, number: usize, column: GridColumn) -> SortKey {
    let field = &cx.selected().fields[number];
    match column {
        GridColumn::Name => SortKey::Text(field.name.to_lowercase()),
        GridColumn::Path => SortKey::Text(field.path.to_string().to_lowercase()),
        GridColumn::Type => SortKey::Text(field.ty.to_string()),
        // The few that differ from the rest come first.
        GridColumn::Relative => SortKey::Number(field.relative.into()),
        GridColumn::Key => SortKey::Number((!field.key).into()),
        GridColumn::Filled => {
            let findings = cx.sample.findings(cx.selection.transaction, number, field);
            SortKey::Number(findings.map_or(0, |(found, _)| found.filled))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clicks_on_headings_sort_up_then_down_then_not_at_all() {
        let mut arrangement = Arrangement::default();
        let clicks = [
            (GridColumn::Name, Some(false)),
            (GridColumn::Name, Some(true)),
            (GridColumn::Type, Some(false)),
            (GridColumn::Type, Some(true)),
            (GridColumn::Type, None),
        ];
        for (column, expected) in clicks {
            arrangement.cycle_sort(column);
            assert_eq!(
                arrangement.sort,
                expected.map(|is_descending| Sort { column, is_descending })
            );
        }
    }
}
