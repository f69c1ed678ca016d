//! A cube in JSON-stat: `value` beside `dimension` and `size`.

use std::borrow::Cow;

use super::found::{Part, Role, ValueShape, by_key};
use super::site::Site;
use crate::path::{Step, View};
use crate::profile::Summary;

const TO_ROWS: [Step; 2] = [Step::View(View::Cube), Step::Each];

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let dataset = site.value;
    let (values, by_id) = (dataset.field("value")?, dataset.field("dimension")?);
    let has_list = |key| dataset.field(key).or(by_id.field(key)).is_some_and(Summary::has_items);
    let is_cube = values.objects + values.arrays > 0
        && has_list("id")
        && has_list("size")
        && by_id.fields().any(|(_, dimension)| dimension.field("category").is_some());
    let is_free = |key| site.preferences.leaves_to_shapes(&site.steps_to(&[Step::key(key)]));
    // If a project's own `cube()` has left the values behind, they do not add up, and no table helps.
    if is_cube && site.preferences.is_read_by_key(&site.steps_to(&TO_ROWS)) {
        return Some(ValueShape::Members(Vec::new()));
    }
    if !(is_cube
        && adds_up(dataset, by_id)
        && site.is_open()
        && is_free("value")
        && is_free("dimension"))
    {
        return None;
    }
    let rows = Cow::Owned(dataset.viewed(View::Cube)?);
    let mut parts = vec![Part::nameless(vec![Step::View(View::Cube)], rows, Role::Nested)];
    add_notes(dataset, &[], values.objects > 0, &mut parts);
    Some(ValueShape::Members(parts))
}

/// Whether `cube()` will take it, as far as a summary shows that.
fn adds_up(dataset: &Summary, by_id: &Summary) -> bool {
    let ids = dataset.field("id").or(by_id.field("id")).and_then(Summary::labels);
    let mut cells = 1;
    for (id, dimension) in by_id.fields() {
        let Some(category) = dimension.field("category") else { continue };
        let are_labels_plain = category
            .field("label")
            .is_none_or(|it| it.inner().all(|label| label.objects + label.arrays == 0));
        if !are_labels_plain
            || ids.is_none_or(|ids| !ids.vary && !ids.names.iter().any(|it| it == id))
        {
            return false;
        }
        cells = category.field("index").map_or(1, Summary::size).saturating_mul(cells);
    }
    let length = |key| dataset.field(key).filter(|list| list.arrays > 0).map(|list| list.longest);
    dataset.objects > 1
        || (length("value").is_none_or(|length| length == cells)
            && length("status").is_none_or(|length| length <= 1 || length == cells))
}

/// Adds what the rows do not take. It only describes them, so its lists and objects stay JSON. Where
/// only some cells have values, a category may be in no row.
fn add_notes<'a>(object: &'a Summary, steps: &[Step], is_sparse: bool, parts: &mut Vec<Part<'a>>) {
    for (key, field) in object.fields() {
        let inner = [steps, &[Step::key(key)]].concat();
        let leads_on = match (steps.len(), key) {
            (0, "value" | "status") => continue,
            (3, "index") if !is_sparse || object.field("label").is_some() => continue,
            (3, "label") if !is_sparse => continue,
            (0 | 1, "id" | "size") if field.has_items() => continue,
            (0, "dimension") | (2, "category") => true,
            (1, _) => field.field("category").is_some(),
            _ => false,
        };
        if leads_on {
            add_notes(field, &inner, is_sparse, parts);
        } else {
            let role = if field.objects + field.arrays > 0 { Role::Json } else { Role::Nested };
            parts.push(Part {
                named: inner.clone(),
                ..Part::nameless(inner, Cow::Borrowed(field), role)
            });
        }
    }
}

/// A row calls a dimension's label by the dimension alone.
pub fn in_a_row<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    if !site.steps.ends_with(&TO_ROWS) {
        return None;
    }
    let to_dimensions = Step::key("dimension");
    let mut parts = Vec::new();
    for (id, category) in site.value.field("dimension").into_iter().flat_map(Summary::fields) {
        for mut part in by_key(category) {
            part.named.retain(|step| *step != Step::key("label"));
            part.named.insert(0, Step::key(id));
            parts.push(part.behind(&[to_dimensions.clone(), Step::key(id)]));
        }
    }
    parts.extend(by_key(site.value).into_iter().filter(|part| part.steps[0] != to_dimensions));
    Some(ValueShape::Members(parts))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check_names;

    #[test]
    fn a_cube_has_sizes_and_categories() {
        let area = r#""area":{"label":"Area","category":{"index":["N","S"]}}"#;
        check_names(&[
            (
                &format!(r#"{{"id":["area"],"size":[2],"dimension":{{{area}}},"value":[1,2]}}"#),
                "sample(area area_code value) document(dimension_area_label)",
            ),
            (
                &format!(
                    r#"{{"d":{{"dimension":{{"id":["area"],"size":[2],{area}}},"value":{{"1":2}}}}}}"#
                ),
                "d(area area_code value) document(d_dimension_area_label d_dimension_area_category_index)",
            ),
            (
                &format!(r#"[{{"id":["area"],"size":[2],"dimension":{{{area}}},"value":[1]}}]"#),
                "sample(dimension_area_label) id(value) size(value) index(value) value(value)",
            ),
            (r#"[{"size":3,"dimension":"x","value":1}]"#, "sample(size dimension value)"),
        ]);
    }
}
