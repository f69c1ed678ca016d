//! Trees: items that hold lists of items like themselves.

use foldhash::HashSet;

use super::found::{DocumentShape, ItemShape};
use super::keyed;
use super::site::{ListSite, RootSite, Site};
use crate::detect::preferences::Preferences;
use crate::path::{Pattern, Step};
use crate::profile::Summary;
use crate::project::Arrays;

/// How many keys deep the inner list may lie, as in `data/replies/data/children`.
const MOST_KEYS: usize = 4;
/// More are no one tree, but a schema whose parts happen to be alike.
const MOST_WAYS: usize = 32;

/// The keys from an item to a list.
type Way = Vec<String>;

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    of_item(site.item, site.steps, site.preferences)
}

/// A document whose main list holds its like is the top of a tree, and so a record itself.
pub fn at_root(documents: &RootSite) -> Option<DocumentShape> {
    let (main, root) = (documents.main?, &documents.profile.root);
    let mut ways = lists_in(root).into_iter().filter(|(way, list)| recurs(root, None, way, list));
    ways.any(|(way, _)| main.steps == steps_down(&way)).then_some(DocumentShape::Records)
}

/// `steps` lead to `item`.
pub fn of_item(item: &Summary, steps: &[Step], preferences: &Preferences) -> Option<ItemShape> {
    if preferences.options.arrays != Arrays::Tables {
        return None;
    }
    let list_key = steps.iter().rev().find_map(Step::as_key);
    let (mut all_levels, mut ways) = (item.clone(), Vec::new());
    // Each round takes a level out of one list and adds it to the items, which may show further ways.
    loop {
        let is_way = |(way, list): &(Way, &Summary)| {
            let is_new = ways.len() < MOST_WAYS
                && (recurs(&all_levels, list_key, way, list)
                    || joins(&all_levels, &ways, way, list))
                && is_allowed(preferences, &[steps, &steps_down(way)].concat());
            ways.contains(way) || is_new
        };
        let Some((way, list)) = lists_in(&all_levels).into_iter().find(is_way) else { break };
        let level = list.item().into_owned();
        *list_at(&mut all_levels, &way).expect("it was just found") = Summary::default();
        all_levels.merge(&level);
        if !ways.contains(&way) {
            ways.push(way);
        }
    }
    // At the lowest level a way may lead to no list, but to a single item or to nothing.
    while let Some(single) = ways.iter().find_map(|way| take_values(&mut all_levels, way)) {
        all_levels.merge(&single.item());
    }
    ways.sort();
    if ways.is_empty() || !ways.iter().all(|way| is_free(&all_levels, steps, way, preferences)) {
        return None;
    }
    Some(ItemShape::Tree {
        all_levels: Box::new(all_levels),
        ways_down: ways.iter().map(steps_down).collect(),
    })
}

fn steps_down(way: &Way) -> Vec<Step> {
    way.iter().cloned().map(Step::Key).chain([Step::Each]).collect()
}

fn list_at<'a>(item: &'a mut Summary, way: &Way) -> Option<&'a mut Summary> {
    way.iter().try_fold(item, |object, key| object.field_mut(key))
}

fn take_values(item: &mut Summary, way: &Way) -> Option<Summary> {
    list_at(item, way).map(std::mem::take).filter(|values| values.count() > 0)
}

/// The lists that only keys lead to, in an order that is not the document's.
fn lists_in(item: &Summary) -> Vec<(Way, &Summary)> {
    let (mut lists, mut objects) = (Vec::new(), vec![(Way::new(), item)]);
    while let Some((way, object)) = objects.pop() {
        if way.len() == MOST_KEYS || object.is_keyed(way.is_empty()) {
            continue;
        }
        for (key, field) in object.fields().filter(|(_, it)| it.has_items() || it.has_members()) {
            let inner = [&way[..], &[key.to_owned()]].concat();
            if field.has_items() { &mut lists } else { &mut objects }.push((inner, field));
        }
    }
    lists.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
    lists
}

/// Whether the list's key and the item's shape come again in it. `list_key` is that of the items.
fn recurs(item: &Summary, list_key: Option<&str>, way: &Way, list: &Summary) -> bool {
    let inner = list.item();
    let has_way = leads_on(&inner, way) || matches!(&way[..], [key] if list_key == Some(key));
    has_way
        && holds_objects(&inner)
        && Shared::of(item, &inner, std::slice::from_ref(way)).is_half()
}

/// Whether a further list holds the same kind of node as a tree's `known` ways.
fn joins(item: &Summary, known: &[Way], way: &Way, list: &Summary) -> bool {
    if known.is_empty() {
        return false;
    }
    let inner = list.item();
    let shared = Shared::of(item, &inner, &[known, std::slice::from_ref(way)].concat());
    let is_akin = known.iter().any(|other| other.last() == way.last() || leads_on(&inner, other));
    // Tags and owners have an id and a name too.
    let is_much = shared.keys >= 4 && shared.keys * 10 >= shared.inner * 7;
    let is_all = shared.keys > 0
        && shared.keys == shared.inner
        && item
            .fields()
            .all(|(key, field)| field.stats.values() == 0 || inner.field(key).is_some());
    holds_objects(&inner) && (is_much || is_all || (is_akin && shared.keys * 2 > shared.inner))
}

fn leads_on(item: &Summary, way: &Way) -> bool {
    way.iter().try_fold(item, |object, key| object.field(key)).is_some()
}

fn holds_objects(items: &Summary) -> bool {
    items.has_members() && !items.has_items()
}

/// Counts of keys, apart from those that lead down, which leaves may lack.
struct Shared {
    keys: usize,
    outer: usize,
    inner: usize,
}

impl Shared {
    fn of(outer: &Summary, inner: &Summary, ways: &[Way]) -> Shared {
        let down: HashSet<_> =
            ways.iter().filter(|way| way.len() == 1).map(|way| &way[0][..]).collect();
        let count = |item: &Summary| item.fields().filter(|(key, _)| !down.contains(key)).count();
        let is_shared = |key: &str| !down.contains(key) && outer.field(key).is_some();
        let keys = inner.fields().filter(|(key, _)| is_shared(key)).count();
        Shared { keys, outer: count(outer), inner: count(inner) }
    }

    fn is_half(&self) -> bool {
        self.keys * 2 >= self.outer.max(self.inner)
    }
}

/// Whether the settings let the items at `second_level` share a table with those above them.
fn is_allowed(preferences: &Preferences, second_level: &[Step]) -> bool {
    // A pattern for one level cannot hold in a table of all levels.
    let singles_out = |pattern: &Pattern| {
        pattern.touches(second_level) && pattern.steps().iter().all(|step| step.as_key().is_some())
    };
    preferences.leaves_to_shapes(second_level)
        && !preferences.project.ignore.iter().chain(&preferences.options.keep_json).any(singles_out)
}

/// Whether no child transaction would start on the way down from a tree's item. It would meet the
/// lower levels, which have been taken out of `item`.
fn is_free(item: &Summary, steps: &[Step], way: &Way, preferences: &Preferences) -> bool {
    let (mut value, keys) = (item, steps_down(way));
    for (depth, key) in way.iter().enumerate() {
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

    #[test]
    fn a_tree_may_go_down_several_ways() {
        check(&[
            (
                r#"[{"n":1,"b":[{"n":2,"b":[]}],"a":[{"n":2,"a":[]}]}]"#,
                "/(recurs:a[] recurs:b[] n)",
            ),
            (
                r#"[{"n":1,"kids":[{"n":2,"kids":[],"of":{"kids":[{"n":3}]}}]}]"#,
                "/(recurs:kids[] recurs:of/kids[] n)",
            ),
            (
                r#"[{"n":1,"m":1,"kids":[{"n":2,"m":1,"kids":[],"tags":[{"n":3}]}]}]"#,
                "/(recurs:kids[] n m tags[](n))",
            ),
        ]);
    }
}
