//! Cells as objects: rows that have arrays such as `[{"value":"Linux"}]`, named by a header beside.

use std::borrow::Cow;

use super::found::{ItemShape, Part, ValueShape, by_header};
use super::headers;
use super::rows::have_columns;
use super::site::{ListSite, Site};
use crate::path::{Path, Step, name_parts};
use crate::profile::{CELL_KEYS, Summary};
use crate::project::{ColumnNames, Header};

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    if site.item.has_items() || site.item.stats.values() > 0 || *site.names() == ColumnNames::Off {
        return None;
    }
    let (mut parts, mut arrays) = (Vec::new(), Vec::<(Path, Path)>::new());
    for (key, field) in site.item.fields() {
        let (to_cells, cells) = way_to_cells(key, field);
        let is_free = site.preferences.leaves_to_shapes(&[site.steps, &to_cells].concat());
        if is_free
            && have_columns(cells)
            && let Some((labels, names)) = headers::for_width(site, cells.columns().len(), key)
            && (are_cells(cells) || is_called_alike(key, &names))
            && arrays.iter().all(|(_, taken)| *taken != names)
        {
            for (name, cell) in by_header(&labels.names).zip(cells.columns()) {
                parts.extend(of_cell(name, cell).map(|part| part.behind(&to_cells).into_owned()));
            }
            arrays.push((Path::relative(to_cells), names));
        } else {
            parts.push(Part::at(Step::key(key), field).into_owned());
        }
    }
    if arrays.is_empty() {
        return None;
    }
    Some(ItemShape::Row { parts, header: Some(Header::Cells(arrays)) })
}

/// In a refresh, the new cells of an array that has a header already.
pub fn under_a_header<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    if !site.preferences.is_headed(site.steps) {
        return None;
    }
    let parts = site.value.fields().flat_map(|(name, cell)| of_cell(Step::key(name), cell));
    Some(ValueShape::Members(parts.collect()))
}

/// The array itself; or the one in `[{"values":[…]}]`, if that is all there ever is.
fn way_to_cells<'a>(key: &str, field: &'a Summary) -> (Vec<Step>, &'a Summary) {
    if field.longest == 1
        && field.arrays == field.count()
        && let Cow::Borrowed(item) = field.item()
        && item.objects == item.count()
        && let [(inner_key, cells)] = item.fields().collect::<Vec<_>>()[..]
        && cells.has_items()
        && !CELL_KEYS.contains(&inner_key)
    {
        return (vec![Step::key(key), Step::Position(1), Step::key(inner_key)], cells);
    }
    (vec![Step::key(key)], field)
}

/// Plain values are cells only if their header says so, as `metricHeaders` does of `metrics`.
fn is_called_alike(key: &str, names: &Path) -> bool {
    let keys = name_parts(&names.steps);
    let singular = key.strip_suffix('s').unwrap_or(key);
    keys.iter().any(|it| it.starts_with(singular))
        && keys.iter().any(|it| it.to_lowercase().contains("header"))
}

fn are_cells(array: &Summary) -> bool {
    let is_cell = |cell: &Summary| cell.stats.values() == 0 && cell.arrays == 0;
    array.columns().iter().all(is_cell)
        && array.columns().iter().any(|cell| CELL_KEYS.iter().any(|key| cell.field(key).is_some()))
}

/// The value is called by the header's name alone.
fn of_cell(name: Step, cell: &Summary) -> impl Iterator<Item = Part<'_>> {
    let is_object = cell.field_count() > 0 && cell.stats.values() == 0 && !cell.has_items();
    let mut parts = Vec::new();
    if !is_object {
        return vec![Part::at(name, cell)].into_iter();
    }
    for (key, field) in cell.fields() {
        let mut part = Part::at(Step::key(key), field).behind(std::slice::from_ref(&name));
        part.named = part.steps[..if CELL_KEYS.contains(&key) { 1 } else { 2 }].to_vec();
        parts.push(part);
    }
    parts.into_iter()
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn cells_need_a_header_of_their_width() {
        check(&[
            (
                r#"{"header":{"groups":["os"],"metrics":["n"]},"rows":[{"groups":["x"],"metrics":[{"values":[3]}]}]}"#,
                "/rows[](groups:/header/groups[] metrics[1]/values:/header/metrics[] groups/os metrics[1]/values/n)",
            ),
            (r#"{"header":["os"],"rows":[{"tags":["x"]}]}"#, "/rows[](tags[](.)) /header[](.)"),
            (
                r#"{"metricHeaders":[{"name":"n"}],"groupHeaders":[{"name":"os"}],
                "rows":[{"groupValues":[{"value":"x"}],"metricValues":[{"value":"3"}]}]}"#,
                "/rows[](groupValues:/groupHeaders[]/name metricValues:/metricHeaders[]/name \
                 groupValues/os/value metricValues/n/value)",
            ),
            (
                r#"{"fields":["a","b"],"rows":[{"id":7,"f":[{"v":1},{"v":2,"f":"two"}]}]}"#,
                "/rows[](f:/fields[] id f/a/v f/b/v f/b/f)",
            ),
            (r#"{"fields":["a","b"],"rows":[{"f":[{"v":1}]}]}"#, "/rows[](f[](v)) /fields[](.)"),
            (r#"{"fields":["a"],"rows":[{"f":[{"w":1}]}]}"#, "/rows[](f[](w)) /fields[](.)"),
        ]);
    }
}
