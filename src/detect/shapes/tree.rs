//! Trees: items that hold a list of items like themselves.

use crate::path::Step;
use crate::profile::Summary;

/// How many keys deep the inner list may lie, as in `data/replies/data/children`.
const MOST_KEYS: usize = 4;

/// The steps from `item` to the items like it, if its key and shape recur. `steps` lead to `item`.
pub fn find(item: &Summary, steps: &[Step]) -> Option<Vec<Step>> {
    let own_key = steps.iter().rev().find_map(Step::as_key);
    search(item, item, own_key, &mut Vec::new())
}

fn search(
    item: &Summary,
    node: &Summary,
    own_key: Option<&str>,
    keys: &mut Vec<Step>,
) -> Option<Vec<Step>> {
    if keys.len() == MOST_KEYS || node.is_keyed(keys.is_empty()) {
        return None;
    }
    node.fields().find_map(|(key, list)| {
        keys.push(Step::key(key));
        let found = if list.has_items() {
            let inner = list.item();
            let recurs = inner.follow(keys).is_some() || (keys.len() == 1 && own_key == Some(key));
            (recurs && are_alike(item, &inner, keys)).then(|| [&keys[..], &[Step::Each]].concat())
        } else {
            search(item, list, own_key, keys)
        };
        keys.pop();
        found
    })
}

/// Whether most keys are shared, apart from the one that leads down, which leaves may lack.
fn are_alike(outer: &Summary, inner: &Summary, keys: &[Step]) -> bool {
    let own = |node: &Summary| {
        node.fields().filter(|(key, _)| keys.len() > 1 || keys[0].as_key() != Some(key)).count()
    };
    let shared = inner
        .fields()
        .filter(|(key, _)| {
            (keys.len() > 1 || keys[0].as_key() != Some(key)) && outer.field(key).is_some()
        })
        .count();
    inner.has_members() && !inner.has_items() && shared * 2 >= own(outer).max(own(inner))
}

/// The items of every level as one, without the list that leads down.
pub fn all_levels(item: &Summary, inner: &[Step]) -> Summary {
    let (mut all, mut level) = (Summary::default(), item.clone());
    loop {
        let list = inner
            .iter()
            .filter_map(Step::as_key)
            .try_fold(&mut level, |node, key| node.field_mut(key));
        let below = list.map(std::mem::take);
        all.merge(&level);
        match below {
            Some(below) => level = below.item().into_owned(),
            None => return all,
        }
    }
}
