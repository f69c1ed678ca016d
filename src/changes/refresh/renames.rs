//! Judges whether something new in a sample is something old under another name.

use crate::path::{Path, Step, name_parts};
use crate::project::{Field, Transaction};

/// Keys that say nothing by themselves: the key above them tells what the value is.
const EMPTY_WORDS: [&str; 10] =
    ["value", "values", "text", "name", "type", "code", "key", "data", "label", "url"];

/// So many fields in common are no accident.
const MANY_SHARED: usize = 3;

/// The keys in `steps` as one word, however they are spelled.
fn squeezed(steps: &[Step]) -> String {
    name_parts(steps).concat().to_lowercase().replace(['_', '-', ' '], "")
}

fn are_similar(one: &str, other: &str) -> bool {
    one.len().min(other.len()) >= 3
        && (one.contains(other) || other.contains(one) || strsim::jaro_winkler(one, other) > 0.88)
}

/// Whether `new` is of the same kind as `old`, under the same key elsewhere or a similar key here.
pub fn is_probably_renamed(old: &Field, new: &Field) -> bool {
    let fits = old.ty == new.ty
        || old.untyped
        || old.pinned
        || (old.ty.is_numeric() && new.ty.is_numeric());
    fits && old.relative == new.relative
        && old.path.base == new.path.base
        && are_alike(&old.path.steps, &new.path.steps)
}

fn are_alike(old: &[Step], new: &[Step]) -> bool {
    if old.is_empty() || new.is_empty() {
        return false;
    }
    let ((old_place, old_key), (new_place, new_key)) =
        (old.split_at(old.len() - 1), new.split_at(new.len() - 1));
    let (old_key, new_key) = (squeezed(old_key), squeezed(new_key));
    if old_key != new_key {
        return squeezed(old) == squeezed(new)
            || (old_place == new_place && are_similar(&old_key, &new_key));
    }
    let is_telling = old_key.len() >= 3 && !EMPTY_WORDS.contains(&&*old_key);
    let (old_place, new_place) = (squeezed(old_place), squeezed(new_place));
    let is_wrapped = old_place.ends_with(&new_place) || new_place.ends_with(&old_place);
    is_telling || is_wrapped || are_similar(&old_place, &new_place)
}

/// How many fields `list` has in common with `entry`, if that is at least half of its own.
fn shared_fields(entry: &Transaction, list: &Transaction) -> Option<usize> {
    let own: Vec<_> = list.fields.iter().filter(|field| field.reads_item()).collect();
    let shared = own.iter().filter(|new| entry.fields.iter().any(|old| old.path == new.path));
    Some(shared.count()).filter(|shared| *shared > 0 && shared * 2 >= own.len())
}

/// Whether `list` could be where the records of a lost entry point are now.
pub fn may_be_entry(entry: &Transaction, list: &Transaction) -> bool {
    shared_fields(entry, list).is_some()
}

/// The one of `lists` that is plainly the lost entry point. Re-pointing to any other would put
/// strangers into the old table.
pub fn plain_entry(entry: &Transaction, lists: &[Transaction]) -> Option<usize> {
    let place_and_key = |transaction: &Transaction| {
        let mut keys = name_parts(&transaction.path.steps);
        let last = keys.pop();
        (keys, last)
    };
    let (place, key) = place_and_key(entry);
    let with_key: Vec<_> =
        (0..lists.len()).filter(|at| place_and_key(&lists[*at]).1 == key).collect();
    if !with_key.is_empty() {
        return only(with_key.into_iter().filter(|at| may_be_entry(entry, &lists[*at])));
    }
    let at = only((0..lists.len()).filter(|at| may_be_entry(entry, &lists[*at])))?;
    let shared = shared_fields(entry, &lists[at])?;
    let has_most = shared * 2 >= entry.fields.iter().filter(|field| field.reads_item()).count();
    (shared >= MANY_SHARED || (has_most && place_and_key(&lists[at]).0 == place)).then_some(at)
}

fn only(mut candidates: impl Iterator<Item = usize>) -> Option<usize> {
    let first = candidates.next()?;
    candidates.next().is_none().then_some(first)
}

/// A path that reads `old` where it is present, and otherwise `new`.
pub fn either(old: &Path, new: &Path) -> Path {
    let most = old.steps.len().min(new.steps.len()).saturating_sub(1);
    let alike = |(one, other): &(&Step, &Step)| one == other;
    let start = old.steps.iter().zip(&new.steps).take(most).take_while(alike).count();
    let end = old
        .steps
        .iter()
        .rev()
        .zip(new.steps.iter().rev())
        .take(most - start)
        .take_while(alike)
        .count();
    let mut choices = match &old.steps[start..old.steps.len() - end] {
        [Step::Either(choices)] => choices.clone(),
        steps => vec![steps.to_vec()],
    };
    choices.push(new.steps[start..new.steps.len() - end].to_vec());
    Path {
        steps: [&old.steps[..start], &[Step::Either(choices)], &old.steps[old.steps.len() - end..]]
            .concat(),
        ..old.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_last_key_is_a_rename_only_if_it_says_something() {
        let cases = [
            ("method", "methodName", true),
            ("ship/to", "ship_to", true),
            ("address/city", "location/city", true),
            ("name", "customer/name", true),
            ("mail/S", "email/S", true),
            ("email/S", "colour/S", false),
            ("weight/value", "price/value", false),
            ("total", "colour", false),
        ];
        for (old, new, expected) in cases {
            let steps = |path: &str| path.parse::<Path>().unwrap().steps;
            assert_eq!(are_alike(&steps(old), &steps(new)), expected, "{old} and {new}");
        }
    }
}
