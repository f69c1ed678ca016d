//! Trees: items that hold a list of items like themselves.

use super::found::{DocumentShape, ItemShape};
use super::keyed;
use super::site::{ListSite, RootSite, Site};
use crate::detect::preferences::Preferences;
use crate::path::{Pattern, Step};
use crate::profile::Summary;
use crate::project::Arrays;

/// How many keys deep the inner list may lie, as in `data/replies/data/children`.
const MOST_KEYS: usize = 4;

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    of_item(site.item, site.steps, site.preferences)
}

/// A document whose main list holds its like is the top of a tree, and so a record itself.
pub fn at_root(documents: &RootSite) -> Option<DocumentShape> {
    let main = documents.main?;
    let keys = keys_down(&documents.profile.root, &[])?;
    let is_main = main.steps.split_last() == Some((&Step::Each, &keys[..]));
    if is_main { Some(DocumentShape::Records) } else { None }
}

/// `steps` lead to `item`.
pub fn of_item(item: &Summary, steps: &[Step], preferences: &Preferences) -> Option<ItemShape> {
    if preferences.options.arrays != Arrays::Tables {
        return None;
    }
    let keys = keys_down(item, steps)?;
    let way_down = [&keys[..], &[Step::Each]].concat();
    if !is_allowed(preferences, &[steps, &way_down].concat()) {
        return None;
    }
    let all_levels = all_levels(item, &keys);
    if !is_way_down_free(&all_levels, steps, &keys, preferences) {
        return None;
    }
    Some(ItemShape::Tree { all_levels, way_down })
}

/// The keys from `item` to the list of items like it, if its key and shape recur.
fn keys_down(item: &Summary, steps: &[Step]) -> Option<Vec<Step>> {
    let list_key = steps.iter().rev().find_map(Step::as_key);
    let mut keys = Vec::new();
    if search(item, list_key, item, &mut keys) { Some(keys) } else { None }
}

/// Looks in `object`, which `keys` lead to from `item`. If it succeeds, they lead to the list.
fn search(item: &Summary, list_key: Option<&str>, object: &Summary, keys: &mut Vec<Step>) -> bool {
    if keys.len() == MOST_KEYS || object.is_keyed(keys.is_empty()) {
        return false;
    }
    for (key, field) in object.fields() {
        keys.push(Step::key(key));
        let is_found = if field.has_items() {
            let inner = field.item();
            let recurs = inner.follow(keys).is_some() || (keys.len() == 1 && list_key == Some(key));
            recurs && are_alike(item, &inner, keys)
        } else {
            search(item, list_key, field, keys)
        };
        if is_found {
            return true;
        }
        keys.pop();
    }
    false
}

/// Whether most keys are shared, apart from that of the inner list, which leaves may lack.
fn are_alike(outer: &Summary, inner: &Summary, keys: &[Step]) -> bool {
    let list_key = if let [only] = keys { only.as_key() } else { None };
    let other_keys = |item: &Summary| {
        let has_list = list_key.is_some_and(|key| item.field(key).is_some());
        item.field_count() - usize::from(has_list)
    };
    let is_shared = |key: &str| Some(key) != list_key && outer.field(key).is_some();
    let shared = inner.fields().filter(|(key, _)| is_shared(key)).count();
    let most_keys = other_keys(outer).max(other_keys(inner));
    inner.has_members() && !inner.has_items() && shared * 2 >= most_keys
}

/// Whether the settings let the items at `second_level` share a table with those above them.
fn is_allowed(preferences: &Preferences, second_level: &[Step]) -> bool {
    // A pattern for one level cannot hold in a table of all levels.
    let singles_out = |pattern: &Pattern| {
        pattern.touches(second_level) && pattern.steps().iter().all(|step| step.as_key().is_some())
    };
    preferences.is_wanted(second_level)
        && !preferences.keeps_json(second_level)
        && !preferences.project.ignore.iter().chain(&preferences.options.keep_json).any(singles_out)
}

/// The items of every level as one, without the list that `keys` lead to.
fn all_levels(item: &Summary, keys: &[Step]) -> Summary {
    let mut all = Summary::default();
    let mut level = item.clone();
    loop {
        let list = keys.iter().try_fold(&mut level, |object, key| object.field_mut(key.as_key()?));
        let below = list.map(std::mem::take);
        all.merge(&level);
        match below {
            Some(below) => level = below.item().into_owned(),
            None => return all,
        }
    }
}

/// Whether no child transaction would start on the way from a tree's item along `keys`. It would
/// meet the lower levels, which `all_levels` has taken out of `item`.
fn is_way_down_free(
    item: &Summary,
    steps: &[Step],
    keys: &[Step],
    preferences: &Preferences,
) -> bool {
    let mut value = item;
    for (depth, key) in keys.iter().filter_map(Step::as_key).enumerate() {
        let steps = &[steps, &keys[..depth]].concat();
        let site = Site { value, steps, is_record: depth == 0, preferences };
        if value.has_items() || keyed::recognise(&site).is_some() {
            return false;
        }
        let Some(next) = value.field(key) else { return false };
        value = next;
    }
    true
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_tree_repeats_its_key_and_most_of_its_fields() {
        check(&[
            (r#"[{"n":1,"kids":[{"n":2,"kids":[]}]}]"#, "/(recurs:kids[] n)"),
            (r#"{"n":1,"kids":[{"n":2,"kids":[{"n":3}]}]}"#, "/(recurs:kids[] n)"),
            (r#"{"kids":[{"n":1,"kids":[{"n":2}]}]}"#, "/kids[](recurs:kids[] n)"),
            (r#"[{"n":1,"in":{"kids":[{"n":2,"in":{"kids":[]}}]}}]"#, "/(recurs:in/kids[] n)"),
            (r#"[{"n":1,"kids":[{"n":2}]}]"#, "/(n kids[](n))"),
            (r#"[{"n":1,"kids":[{"x":2,"kids":[]}]}]"#, "/(n kids[](x))"),
        ]);
    }
}
