//! One-key objects: an array such as `[{"hours":8},{"rate":20}]`, which spells one object.

use std::borrow::Cow;

use super::found::{Part, Role, ValueShape};
use super::site::Site;
use super::typed::is_typed;
use crate::detect::preferences::item_with;
use crate::path::Step;
use crate::profile::Summary;

/// With more keys than this in all, they are data.
const MOST_KEYS: usize = 200;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let list = site.value;
    if site.is_record || !list.has_items() || list.has_members() || list.stats.values() > 0 {
        return None;
    }
    let item = list.item();
    let is_spread = match site.preferences.spread_keys(site.steps) {
        // A value under a key that is read is from a second item, which only a table can take.
        Some(read) => {
            has_only_keys(&item)
                && item
                    .fields()
                    .all(|(key, field)| !read.contains(key) || field.stats.values() == 0)
        }
        None => has_evidence(list, &item),
    };
    if !is_spread {
        return None;
    }
    let part = |(key, field): (&str, &Summary)| Part {
        steps: vec![item_with(key), Step::key(key)],
        named: vec![Step::key(key)],
        value: Cow::Owned(field.clone()),
        role: Role::Nested,
    };
    // The filter finds no item whose value is null.
    let filled = item.fields().filter(|(_, field)| field.count() > field.stats.nulls);
    Some(ValueShape::Parts(filled.map(part).collect()))
}

fn has_only_keys(item: &Summary) -> bool {
    item.objects == item.count() && (1..=MOST_KEYS).contains(&item.field_count())
}

fn has_evidence(list: &Summary, item: &Summary) -> bool {
    // Steps or events are spelled this way too, and one list of them may lack repeats by chance.
    let are_plain = item.fields().all(|(_, field)| field.objects + field.arrays == 0);
    list.spread_arrays == list.arrays
        && list.longest > 1
        && has_only_keys(item)
        && (are_plain || list.arrays >= 10)
        && !item.has_ids_as_keys()
        && !is_typed(item)
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn no_key_comes_twice_in_one_list() {
        check(&[
            (r#"[{"r":[{"a":8},{"b":20}]}]"#, "/(r[a!=null]/a r[b!=null]/b)"),
            (r#"[{"r":[{"a":8},{"b":20}]},{"r":[{"a":1},{"a":2}]}]"#, "/(r[](a b))"),
            (r#"[{"r":[{"a":8},{"b":20,"c":1}]}]"#, "/(r[](a b c))"),
            (r#"[{"r":[{"a":8}]},{"r":[{"b":20}]}]"#, "/(r[](a b))"),
            (r#"[{"r":[{"S":"x"},{"N":"1"}]}]"#, "/(r[](unwrap()))"),
        ]);
    }
}
