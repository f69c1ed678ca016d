//! Rows whose columns are named by another list in the same item or document.

use foldhash::HashMap;

use super::found::ItemShape;
use super::rows::{self, are_rows};
use super::site::{ListSite, is_named};
use crate::path::{Base, Path, Step};
use crate::profile::{Labels, Summary};
use crate::project::Header;

const HEADER_WORDS: [&str; 7] = ["col", "head", "field", "name", "key", "label", "meta"];

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    if !are_rows(site.item) {
        return None;
    }
    let headers = site.holder.headers.get_or_init(|| {
        let mut headers = HashMap::default();
        add_headers(site.holder.value, &mut Vec::new(), &mut headers);
        headers
    });
    let (labels, steps) = headers.get(&site.item.positions().len())?;
    let to_list = &site.steps[..site.steps.len() - 1];
    let is_in_list = to_list.iter().any(|step| matches!(step, Step::Each | Step::Members));
    // From the root, a path would reach the header of the first outer item only.
    if site.holder.is_document && is_in_list {
        return rows::recognise(site);
    }
    let base = if site.holder.is_document { Base::Root } else { Base::Up(1) };
    Some(ItemShape::Row {
        row: site.item.clone(),
        columns: labels.names.iter().map(|name| Step::key(name)).collect(),
        header: Some(Header::From(Path { base, steps: steps.clone(), ..Path::default() })),
    })
}

/// Adds the first header of each width that every `object` has, and that never changes. `steps`
/// lead from the holder to the object.
fn add_headers<'a>(
    object: &'a Summary,
    steps: &mut Vec<Step>,
    headers: &mut HashMap<usize, (&'a Labels, Vec<Step>)>,
) {
    for (key, field) in object.fields() {
        steps.push(Step::key(key));
        if let Some(labels) = field.labels()
            && !labels.vary
            && field.arrays == object.objects
            && is_named(steps, &HEADER_WORDS)
        {
            let mut to_names = [&steps[..], &[Step::Each]].concat();
            to_names.extend(labels.key.map(Step::key));
            headers.entry(labels.names.len()).or_insert((labels, to_names));
        }
        if field.objects == object.objects {
            add_headers(field, steps, headers);
        }
        steps.pop();
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_header_has_the_name_and_the_width_and_never_changes() {
        check(&[
            (r#"[{"cols":["a","b"],"r":[[1,true]]}]"#, "/(cols[](.) r[](header:../cols[] a b))"),
            (
                r#"[{"m":{"cols":[{"name":"a"},{"name":"b"}]},"r":[[1,true]]}]"#,
                "/(m/cols[](name) r[](header:../m/cols[]/name a b))",
            ),
            (r#"{"cols":["a","b"],"r":[[1,true]]}"#, "/r[](header:/cols[] a b) /cols[](.)"),
            (r#"[{"tags":["a","b"],"r":[[1,true]]}]"#, "/(tags[](.) r[]([1] [2]))"),
            (r#"[{"cols":["a","b","c"],"r":[[1,true]]}]"#, "/(cols[](.) r[]([1] [2]))"),
            (
                r#"[{"cols":["a","b"],"r":[[1,true]]},{"cols":["b","a"]}]"#,
                "/(cols[](.) r[]([1] [2]))",
            ),
            (r#"[{"cols":["a","b"]},{"r":[[1,true]]}]"#, "/(cols[](.) r[]([1] [2]))"),
        ]);
    }
}
