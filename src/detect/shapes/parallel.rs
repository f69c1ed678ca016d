//! Parallel lists: equally long lists of plain values, which are the columns of one table.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::coordinates::are_coordinates;
use super::found::{Column, Part, Role, ValueShape};
use super::members;
use super::site::Site;
use crate::path::Step;
use crate::profile::Summary;
use crate::project::Arrays;

const FEWEST_ITEMS: u64 = 3;
/// Shorter lists match by chance too often, unless their object is there for them alone.
const MANY_ITEMS: u64 = 10;
/// How many keys deep a list may lie, as in `indicators/quote[1]/open`.
const MOST_KEYS: usize = 4;

/// Of the lists of a table, these are the last that a service would drop.
const AXIS_KEYS: [&str; 12] = [
    "time",
    "timestamp",
    "timestamps",
    "date",
    "dates",
    "day",
    "index",
    "labels",
    "id",
    "ids",
    "t",
    "x",
];

/// A list of plain values in the site's object, or further down.
struct Found<'a> {
    steps: Vec<Step>,
    keys: Vec<&'a str>,
    list: &'a Summary,
}

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let options = site.preferences.options;
    if options.arrays == Arrays::Json || !site.is_open() || site.value.has_ids_as_keys() {
        return None;
    }
    if !site.value.fields().any(|(_, field)| is_plain_list(field)) {
        return None;
    }
    let is_chosen = options.parallel.iter().any(|pattern| pattern.names(site.steps));
    let mut lists = Vec::new();
    gather(site, site.value, (&[], &[]), is_chosen, &mut lists);
    let mut groups: BTreeMap<_, Vec<Found>> = BTreeMap::new();
    for found in lists {
        let lengths = found.list.lengths.seen_through(found.keys.iter().copied());
        groups.entry(lengths).or_default().push(found);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    let is_point = |it: &Found| are_coordinates(it.list, &site.steps_to(&it.steps));
    groups.retain(|group| {
        group.len() > 1 && leader(group).is_some() && (is_chosen || !group.iter().all(is_point))
    });
    if groups.is_empty() {
        return None;
    }
    let is_only_table = groups.len() == 1 && (!site.is_record || site.steps.is_empty());
    let led_by: HashMap<_, _> =
        groups.iter().filter_map(|group| Some((&leader(group)?.steps[0], group))).collect();
    let mut by_first_key: HashMap<_, Vec<_>> = HashMap::default();
    for found in groups.iter().flatten() {
        by_first_key.entry(&found.steps[0]).or_default().push(found);
    }
    let mut parts = Vec::new();
    for mut part in members::named(site) {
        if let Some(group) = led_by.get(&part.steps[0]) {
            parts.push(table(part, group, is_only_table));
            continue;
        }
        for found in by_first_key.get(&part.steps[0]).into_iter().flatten() {
            part.value = Cow::Owned(part.value.without(&found.keys[1..]));
        }
        parts.push(part);
    }
    Some(ValueShape::Members(parts))
}

/// The list that gives the rows. It is directly in the object, and the order of keys has no say.
fn leader<'f, 'a>(group: &'f [Found<'a>]) -> Option<&'f Found<'a>> {
    let rank = |found: &&Found<'a>| {
        let key = found.keys[0];
        (
            AXIS_KEYS
                .iter()
                .position(|axis| key.eq_ignore_ascii_case(axis))
                .unwrap_or(AXIS_KEYS.len()),
            key,
        )
    };
    group.iter().filter(|found| found.keys.len() == 1).min_by_key(rank)
}

/// The one table of an object is called after that. Any other is called after its first list.
fn table<'a>(mut part: Part<'a>, group: &[Found], is_only_table: bool) -> Part<'a> {
    let mut times: BTreeMap<&str, usize> = BTreeMap::new();
    for found in group {
        *times.entry(found.keys[found.keys.len() - 1]).or_default() += 1;
    }
    let column = |found: &Found| {
        let last = found.keys.len() - 1;
        let first = if times[found.keys[last]] == 1 { last } else { 0 };
        let named = found.keys[first..].iter().copied().map(Step::key).collect();
        Column { steps: found.steps.clone(), named, items: found.list.item().stats.clone() }
    };
    part.role = Role::Parallel(group.iter().map(column).collect());
    if is_only_table {
        part.named.clear();
    }
    part
}

pub fn is_plain_list(list: &Summary) -> bool {
    if !list.has_items() || list.objects + list.stats.values() > 0 {
        return false;
    }
    let item = list.item();
    item.objects + item.arrays == 0
}

/// `steps` and `keys` lead from the site to `object`.
fn gather<'a>(
    site: &Site,
    object: &'a Summary,
    (steps, keys): (&[Step], &[&'a str]),
    is_chosen: bool,
    lists: &mut Vec<Found<'a>>,
) {
    let has_only_lists =
        object.fields().all(|(_, field)| field.objects + field.stats.values() == 0);
    let fewest = if has_only_lists { FEWEST_ITEMS } else { MANY_ITEMS };
    for (key, field) in object.fields() {
        if field.objects + field.arrays == 0 {
            continue;
        }
        let (mut steps, keys) = ([steps, &[Step::key(key)]].concat(), [keys, &[key]].concat());
        if !site.preferences.leaves_to_shapes(&site.steps_to(&steps)) {
            continue;
        }
        if is_plain_list(field) {
            if is_chosen || field.longest >= fewest {
                lists.push(Found { steps, keys, list: field });
            }
        } else if keys.len() < MOST_KEYS
            && let Some(inner) = only_object(field, &mut steps)
            && !inner.is_keyed(false)
        {
            gather(site, inner, (&steps, &keys), is_chosen, lists);
        }
    }
}

/// The object itself, or the one in an array that never has another item.
fn only_object<'a>(value: &'a Summary, steps: &mut Vec<Step>) -> Option<&'a Summary> {
    if !value.has_items() {
        return Some(value);
    }
    let Cow::Borrowed(item) = value.item() else { return None };
    steps.push(Step::Position(1));
    (value.longest == 1 && item.objects == item.count()).then_some(item)
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::{check, check_names};

    #[test]
    fn lists_are_parallel_if_every_object_has_them_equally_long() {
        let ten = "[1,2,3,4,5,6,7,8,9,0]";
        check(&[
            (
                r#"{"d":{"day":["a","b","c"],"rain":[0,2.5,1]}}"#,
                "/d/day[](parallel . /d/rain[#index])",
            ),
            (
                r#"{"t":[1,2,3],"q":[{"open":[5,6,7],"close":[6,7,8]}]}"#,
                "/t[](parallel . /q[1]/open[#index] /q[1]/close[#index])",
            ),
            (&format!(r#"[{{"id":1,"b":{ten},"a":{ten}}}]"#), "/(id a[](parallel ../b[#index] .))"),
            (r#"[{"id":1,"a":["a","b","c"],"b":["d","e","f"]}]"#, "/(id a[](.) b[](.))"),
            (r#"[{"a":["a","b"],"b":["d","e"]}]"#, "/(a[](.) b[](.))"),
            (
                r#"[{"a":["a","b","c"],"b":["d","e","f","g"]},{"a":["a","b","c","d"],"b":["d","e","f"]}]"#,
                "/(a[](.) b[](.))",
            ),
            (
                r#"[{"a":[1,2,3],"b":[4,5,6]},{"a":[1,2,3],"b":[4,5,6]}]"#,
                "/(a[1] a[2] a[3] b[1] b[2] b[3])",
            ),
        ]);
        check_names(&[
            (r#"{"daily":{"day":["a","b","c"],"rain":[0,2.5,1]}}"#, "daily(day rain)"),
            (r#"{"t":[1,2,3],"q":[{"open":[5,6,7],"close":[6,7,8]}]}"#, "sample(t open close)"),
        ]);
    }
}
