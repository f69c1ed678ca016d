//! Finds the list in an item or document that names the columns of another.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::site::{ListSite, Names, is_named};
use crate::path::{Base, Path, Step, name_parts};
use crate::profile::{Labels, Summary};

const HEADER_WORDS: [&str; 7] = ["col", "head", "field", "name", "key", "label", "meta"];

/// The names for arrays of `width` cells under the key `cells`, and their path from a row.
pub fn for_width<'a>(
    site: &ListSite<'a, '_>,
    width: usize,
    cells: &str,
) -> Option<(&'a Labels, Path)> {
    let to_list = &site.steps[..site.steps.len().saturating_sub(1)];
    let is_in_list = to_list.iter().any(|step| matches!(step, Step::Each | Step::Members));
    // From the root, a path would reach the header of the first outer item only.
    if site.holder.is_document && is_in_list {
        return None;
    }
    let headers = site.holder.headers.get_or_init(|| {
        let mut headers = HashMap::default();
        add_headers(site.holder.value, &mut Vec::new(), &mut headers);
        headers
    });
    // The one that is nearest, and named most like the cells. The order of keys has no say.
    let own = name_parts(&to_list[site.holder.depth.min(to_list.len())..]);
    let rank = |names: &&Names| {
        let keys = name_parts(&names.steps);
        let near = own.iter().zip(&keys).take_while(|(own, key)| own == key).count();
        let alike = keys.iter().map(|key| common_start(key, cells)).max();
        let word = HEADER_WORDS
            .iter()
            .position(|it| keys.iter().any(|key| key.to_lowercase().contains(it)));
        (Reverse(near), Reverse(alike), word, keys.len(), keys)
    };
    let names = headers.get(&width)?.iter().min_by_key(rank)?;
    let base = if site.holder.is_document { Base::Root } else { Base::Up(1) };
    Some((names.labels, Path { base, steps: names.steps.clone(), ..Path::default() }))
}

fn common_start(one: &str, other: &str) -> usize {
    one.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count()
}

/// Adds the headers that every `object` has, and that never change. `steps` lead from the holder
/// to the object.
fn add_headers<'a>(
    object: &'a Summary,
    steps: &mut Vec<Step>,
    headers: &mut HashMap<usize, Vec<Names<'a>>>,
) {
    for (key, field) in object.fields() {
        steps.push(Step::key(key));
        if let Some(labels) = field.labels()
            && !labels.vary
            && field.arrays == object.objects
            && (is_named(steps, &HEADER_WORDS) || is_named(&steps[..steps.len() - 1], &["header"]))
        {
            let mut to_names = [&steps[..], &[Step::Each]].concat();
            to_names.extend(labels.key.map(Step::key));
            headers.entry(labels.names.len()).or_default().push(Names { labels, steps: to_names });
        }
        if field.objects == object.objects {
            add_headers(field, steps, headers);
        }
        steps.pop();
    }
}
