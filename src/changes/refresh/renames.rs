//! Judges whether a new field in a sample is an old one under another key.

use std::collections::BTreeSet;

use crate::path::{Path, Step, name_parts};
use crate::project::Field;

/// Keys that say nothing by themselves: the key above them tells what the value is.
const EMPTY_WORDS: [&str; 10] =
    ["value", "values", "text", "name", "type", "code", "key", "data", "label", "url"];

/// Shorter words are alike by accident.
const SHORTEST_WORD: usize = 3;

/// A new field is compared with each vanished one while there are no more than this.
const FEW: usize = 300;

/// Otherwise it is compared with so many at each place where its old self is likely to be.
const NEAR: usize = 4;

/// The fields of a transaction that the sample no longer has, for new fields to be paired with.
pub struct Vanished<'a> {
    fields: Vec<(&'a Field, LooseKeys)>,
    /// The indexes into `fields` that have no partner yet.
    unpaired: BTreeSet<usize>,
    /// The same indexes, sorted by each of `LooseKeys::sort_keys`.
    sorted: [BTreeSet<(String, usize)>; 3],
}

impl<'a> Vanished<'a> {
    pub fn new(fields: impl IntoIterator<Item = &'a Field>) -> Vanished<'a> {
        let mut vanished =
            Vanished { fields: Vec::new(), unpaired: BTreeSet::new(), sorted: Default::default() };
        for field in fields {
            let Some(spelling) = LooseKeys::of(&field.path.steps) else { continue };
            let index = vanished.fields.len();
            for (sorted, key) in vanished.sorted.iter_mut().zip(spelling.sort_keys()) {
                sorted.insert((key, index));
            }
            vanished.unpaired.insert(index);
            vanished.fields.push((field, spelling));
        }
        vanished
    }

    /// Takes the first vanished field that `new` probably is.
    pub fn pair_with(&mut self, new: &Field) -> Option<&'a Field> {
        let spelling = LooseKeys::of(&new.path.steps)?;
        let index = self.candidates(&spelling).into_iter().find(|index| {
            let (old, old_spelling) = &self.fields[*index];
            reads_the_same_kind(old, new) && old_spelling.is_like(&spelling)
        })?;
        let (old, old_spelling) = &self.fields[index];
        self.unpaired.remove(&index);
        for (sorted, key) in self.sorted.iter_mut().zip(old_spelling.sort_keys()) {
            let was_there = sorted.remove(&(key, index));
            debug_assert!(was_there, "each order has every unpaired field");
        }
        Some(old)
    }

    /// In ascending order, and bounded in number, so that a table whose keys have all changed does
    /// not compare every pair.
    fn candidates(&self, new: &LooseKeys) -> Vec<usize> {
        if self.unpaired.len() <= FEW {
            return self.unpaired.iter().copied().collect();
        }
        // Renamed keys often keep their order, and then the next old field is the one.
        let mut candidates: Vec<_> = self.unpaired.iter().copied().take(NEAR).collect();
        for (sorted, key) in self.sorted.iter().zip(new.sort_keys()) {
            let place = (key, 0);
            let before = sorted.range(..&place).rev().take(NEAR);
            let after = sorted.range(&place..).take(NEAR);
            candidates.extend(before.chain(after).map(|(_, index)| *index));
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

fn reads_the_same_kind(old: &Field, new: &Field) -> bool {
    let type_fits = old.ty == new.ty
        || old.untyped
        || old.pinned
        || (old.ty.is_numeric() && new.ty.is_numeric());
    type_fits && old.relative == new.relative && old.path.base == new.path.base
}

/// A path's keys without what tells `ship_to` from `shipTo`.
struct LooseKeys {
    /// All steps but the last, as they are.
    outer_steps: Vec<Step>,
    /// Their keys as one word.
    outer: String,
    key: String,
    /// `outer` and then `key`.
    whole: String,
}

impl LooseKeys {
    /// `None` for the item itself, which has no key to be renamed.
    fn of(steps: &[Step]) -> Option<LooseKeys> {
        let (last, outer_steps) = steps.split_last()?;
        let outer = squeezed(outer_steps);
        let key = squeezed(std::slice::from_ref(last));
        let whole = format!("{outer}{key}");
        Some(LooseKeys { outer_steps: outer_steps.to_vec(), outer, key, whole })
    }

    /// Whether it has the same key elsewhere, or a similar key in the same object.
    fn is_like(&self, other: &LooseKeys) -> bool {
        if self.key != other.key {
            return self.whole == other.whole
                || (self.outer_steps == other.outer_steps && are_similar(&self.key, &other.key));
        }
        let is_telling = self.key.len() >= SHORTEST_WORD && !EMPTY_WORDS.contains(&&self.key[..]);
        let is_wrapped = self.outer.ends_with(&other.outer) || other.outer.ends_with(&self.outer);
        is_telling || is_wrapped || are_similar(&self.outer, &other.outer)
    }

    /// These sort a path next to itself with another end, in another object, and with another
    /// start of its key.
    fn sort_keys(&self) -> [String; 3] {
        let backwards = |word: &str| word.chars().rev().collect::<String>();
        [self.whole.clone(), backwards(&self.whole), self.outer.clone() + &backwards(&self.key)]
    }
}

fn squeezed(steps: &[Step]) -> String {
    name_parts(steps).concat().to_lowercase().replace(['_', '-', ' '], "")
}

fn are_similar(one: &str, other: &str) -> bool {
    one.len().min(other.len()) >= SHORTEST_WORD
        && (one.contains(other) || other.contains(one) || strsim::jaro_winkler(one, other) > 0.88)
}

/// A path that reads `old` where it is present, and otherwise `new`.
pub fn either(old: &Path, new: &Path) -> Path {
    // What the two share stays outside the choice, but each choice keeps at least one step.
    let most_shared = old.steps.len().min(new.steps.len()).saturating_sub(1);
    let start = shared_length(old.steps.iter(), new.steps.iter()).min(most_shared);
    let end =
        shared_length(old.steps.iter().rev(), new.steps.iter().rev()).min(most_shared - start);
    let old_end = old.steps.len() - end;
    let mut choices = match &old.steps[start..old_end] {
        [Step::Either(choices)] => choices.clone(),
        steps => vec![steps.to_vec()],
    };
    choices.push(new.steps[start..new.steps.len() - end].to_vec());
    let mut path = old.clone();
    path.steps.splice(start..old_end, [Step::Either(choices)]);
    path
}

fn shared_length<'a>(
    one: impl Iterator<Item = &'a Step>,
    other: impl Iterator<Item = &'a Step>,
) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Type;

    fn field(path: &str) -> Field {
        Field::new(path, path.parse().unwrap(), Type::Text)
    }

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
            let is_paired = Vanished::new([&field(old)]).pair_with(&field(new)).is_some();
            assert_eq!(is_paired, expected, "{old} and {new}");
        }
    }

    #[test]
    fn among_many_fields_a_rename_is_found_in_few_comparisons() {
        let mut fields: Vec<_> =
            (0..10 * FEW).map(|number| field(&format!("o/k{number}"))).collect();
        fields.insert(5 * FEW, field("o/method"));
        for new in ["o/methodName", "o/pay_method", "p/method", "o_method", "o/methd"] {
            let mut vanished = Vanished::new(&fields);
            let spelling = LooseKeys::of(&field(new).path.steps).unwrap();
            assert!(vanished.candidates(&spelling).len() <= 7 * NEAR);
            assert_eq!(vanished.pair_with(&field(new)).unwrap().name, "o/method", "{new}");
            assert!(vanished.pair_with(&field(new)).is_none(), "{new} was paired twice");
        }
    }

    #[test]
    fn a_choice_of_two_paths_leaves_out_what_they_share() {
        let cases = [("a", "b", "a|b"), ("o/a/x", "o/b/x", "o/a|b/x"), ("a|b", "c", "a|b|c")];
        for (old, new, expected) in cases {
            assert_eq!(either(&field(old).path, &field(new).path), field(expected).path);
        }
    }
}
