//! A data frame by columns: an object for each column, with the rows' index as its keys.

use std::borrow::Cow;

use super::found::{Part, Role, ValueShape};
use super::site::Site;
use crate::path::{Step, View};
use crate::profile::Summary;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let frame = site.value;
    if !site.is_open() || frame.field_count() < 2 || frame.has_ids_as_keys() {
        return None;
    }
    let is_free = |key| site.preferences.leaves_to_shapes(&site.steps_to(&[Step::key(key)]));
    // A pattern for one cell would not find it in the rows.
    let is_singled_out = |key| {
        let column = site.steps_to(&[Step::key(key)]);
        site.preferences
            .project
            .ignore
            .iter()
            .any(|it| it.steps().len() > column.len() && it.steps().starts_with(&column))
    };
    let is_column = |(key, column): (_, &Summary)| {
        column.objects == frame.objects && is_free(key) && !is_singled_out(key)
    };
    if !frame.fields().all(is_column) {
        return None;
    }
    let columns: Vec<_> = frame.fields().map(|(_, column)| column).collect();
    let cells: Vec<_> = columns.iter().map(|column| column.member()).collect();
    let rows = cells[0].count();
    let are_plain = cells.iter().all(|it| it.count() == rows && it.objects + it.arrays == 0);
    if !are_plain || !columns.iter().all(|column| has_keys_of(column, columns[0])) {
        return None;
    }
    // With words as the index, only the types show which of the two levels are the columns.
    let types: Option<Vec<_>> = cells.iter().map(|cells| only_type(cells)).collect();
    let differ_by_column = types.is_some_and(|types| types.iter().any(|it| *it != types[0]));
    let has_words_as_index = differ_by_column && rows >= 3 && site.is_alone();
    if !has_words_as_index && !columns.iter().all(|it| it.has_ids_as_keys()) {
        return None;
    }
    let rows = Cow::Owned(frame.viewed(View::Transpose)?);
    let steps = vec![Step::View(View::Transpose)];
    Some(ValueShape::Members(vec![Part::nameless(steps, rows, Role::Nested)]))
}

/// The keys of a long column are not known. If they differ after all, some cells are NULL.
fn has_keys_of(column: &Summary, other: &Summary) -> bool {
    column.field_count() == other.field_count()
        && other
            .fields()
            .all(|(key, cell)| column.field(key).is_some_and(|it| it.count() == cell.count()))
}

fn only_type(cells: &Summary) -> Option<usize> {
    let stats = &cells.stats;
    let counts = [stats.booleans, stats.numbers, stats.strings];
    counts.iter().position(|count| *count > 0 && *count == stats.values())
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn columns_have_the_same_index() {
        check(&[
            (r#"{"w":{"0":5,"1":6},"c":{"1":"y","0":"x"}}"#, "/transpose(){}(w c)"),
            (r#"{"w":{"a":5,"b":6,"c":7},"n":{"a":"x","b":"y","c":"z"}}"#, "/transpose(){}(w n)"),
            (r#"{"w":{"0":5,"1":6},"c":{"0":"x","2":"y"}}"#, "/(w{}(.) c{}(.))"),
            (
                r#"{"w":{"0":5,"1":6},"c":{"0":7,"1":8}} {"w":{"2":5,"3":6},"c":{"2":7,"3":8}}"#,
                "/(transpose(){}(w c))",
            ),
            (r#"{"min":{"x":5,"y":6},"max":{"x":7,"y":8}}"#, "/(min/x min/y max/x max/y)"),
        ]);
    }
}
