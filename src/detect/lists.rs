//! Finds the lists in a sample.

use std::cmp::Reverse;

use super::candidate::Candidate;
use super::preferences::Preferences;
use super::shapes::{self, Site, ValueShape, envelope};
use crate::path::Step;
use crate::profile::{Profile, Summary};
use crate::project::Project;

/// The lists inside items that lie this many steps deep are not offered.
const MOST_STEPS: usize = 12;

/// Every list in the sample, nested ones too, the largest first.
pub fn candidates(profile: &Profile, settings: &Project) -> Vec<Candidate> {
    let mut all = Vec::new();
    add_nested(&Preferences::new(settings), &profile.root, &[], &mut all);
    all.sort_by_key(|list| Reverse((list.holds_records, list.bytes)));
    all
}

fn add_nested(
    preferences: &Preferences,
    value: &Summary,
    steps: &[Step],
    all: &mut Vec<Candidate>,
) {
    for list in outermost_lists(preferences, value, steps) {
        all.push(list.clone());
        if list.steps.len() < MOST_STEPS
            && let Some(item) = value.follow(&list.steps[steps.len()..])
        {
            add_nested(preferences, &item, &list.steps, all);
        }
    }
}

/// The lists in `value`, which `steps` lead to, that are not inside another.
pub fn outermost_lists(
    preferences: &Preferences,
    value: &Summary,
    steps: &[Step],
) -> Vec<Candidate> {
    if !preferences.is_wanted(steps) || preferences.keeps_json(steps) {
        return Vec::new();
    }
    let is_record = steps.last().is_none_or(Step::is_list);
    let parts = if steps.is_empty() && envelope::is_envelope(value) {
        shapes::by_position(value.positions())
    } else {
        match shapes::of_value(&Site { value, steps, is_record, preferences }) {
            Some(ValueShape::Parts(parts)) => parts,
            Some(ValueShape::List) => return vec![Candidate::of(value, steps, Step::Each)],
            // A plain value in its place would be left without a table.
            Some(ValueShape::Keyed) if value.stats.values() == 0 => {
                return vec![Candidate::of(value, steps, Step::Members)];
            }
            Some(ValueShape::Keyed) | None => shapes::by_key(value),
        }
    };
    let mut lists = Vec::new();
    for (step, part) in parts {
        lists.extend(outermost_lists(preferences, part, &[steps, &[step]].concat()));
    }
    lists
}
