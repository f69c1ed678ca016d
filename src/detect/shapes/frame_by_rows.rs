//! A data frame by rows: `data`, with the rows' `index` and the names of the `columns` beside it.

use super::found::{Column, Role, ValueShape};
use super::members;
use super::parallel::is_plain_list;
use super::rows::have_columns;
use super::site::Site;
use crate::path::Step;
use crate::project::Arrays;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let frame = site.value;
    let (index, data) = (frame.field("index")?, frame.field("data")?);
    let is_free = |key| site.preferences.leaves_to_shapes(&site.steps_to(&[Step::key(key)]));
    let is_frame = frame.field("columns").is_some_and(is_plain_list)
        && is_plain_list(index)
        && have_columns(&data.item())
        && index.lengths.seen_through(["index"]) == data.lengths.seen_through(["data"]);
    let takes_lists = site.preferences.options.arrays != Arrays::Json;
    if !(is_frame && takes_lists && site.is_open() && is_free("index") && is_free("data")) {
        return None;
    }
    let steps = vec![Step::key("index")];
    let mut parts = members::named(site);
    parts.retain(|part| part.steps != steps);
    let rows = parts.iter_mut().find(|part| part.steps == [Step::key("data")])?;
    let items = index.item().stats.clone();
    rows.role = Role::Parallel(vec![Column { named: steps.clone(), steps, items }]);
    if !site.is_record || site.steps.is_empty() {
        rows.named.clear();
    }
    Some(ValueShape::Members(parts))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn the_index_has_an_item_for_each_row() {
        check(&[
            (
                r#"{"columns":["w"],"index":["r1","r2"],"data":[[5],[6]]}"#,
                "/data[](header:/columns[] parallel /index[#index] w)",
            ),
            (
                r#"{"columns":["w"],"index":["r1"],"data":[[5],[6]]}"#,
                "/data[](header:/columns[] w) /index[](.)",
            ),
        ]);
    }
}
