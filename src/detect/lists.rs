//! Finds the lists in a sample.

use std::cmp::Reverse;

use super::candidate::Candidate;
use super::preferences::Preferences;
use super::shapes::{self, Column, Part, Role, Site, ValueShape, envelope};
use crate::path::Step;
use crate::profile::{Profile, Summary};
use crate::project::Project;

/// The lists inside items that lie this many steps deep are not offered.
const MOST_STEPS: usize = 12;

/// A list with all that it takes to make its transaction.
pub struct FoundList {
    pub candidate: Candidate,
    /// The shape around it may have taken some values out.
    pub summary: Summary,
    /// The keys and positions that its name is made of.
    pub named: Vec<Step>,
    /// The parallel lists, with their steps from the root.
    pub columns: Vec<Column>,
}

/// Every list in the sample, nested ones too, the largest first.
pub fn candidates(profile: &Profile, settings: &Project) -> Vec<Candidate> {
    let mut all = Vec::new();
    add_nested(&Preferences::new(settings), &profile.root, &[], &mut all);
    all.sort_by_key(|list| Reverse((list.holds_records, list.size)));
    all
}

fn add_nested(
    preferences: &Preferences,
    value: &Summary,
    steps: &[Step],
    all: &mut Vec<Candidate>,
) {
    for FoundList { candidate: list, .. } in outermost_lists(preferences, value, steps) {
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
) -> Vec<FoundList> {
    let mut search = Search { preferences, depth: steps.len(), lists: Vec::new() };
    search.add(value, steps, steps);
    search.lists
}

struct Search<'a> {
    preferences: &'a Preferences<'a>,
    /// How many steps lead to the record or document that it is in.
    depth: usize,
    lists: Vec<FoundList>,
}

impl Search<'_> {
    fn add(&mut self, value: &Summary, steps: &[Step], named: &[Step]) {
        let preferences = self.preferences;
        if !preferences.is_wanted(steps) || preferences.keeps_json(steps) {
            return;
        }
        let is_record = steps.len() == self.depth;
        let parts = if steps.is_empty() && envelope::is_envelope(value) {
            shapes::by_position(value.positions())
        } else {
            match shapes::of_value(&Site { value, steps, is_record, preferences }) {
                ValueShape::Parts(parts) | ValueShape::Members(parts) => parts,
                ValueShape::List => return self.add_list(value, steps, named, Step::Each),
                ValueShape::Keyed if value.stats.values() == 0 => {
                    return self.add_list(value, steps, named, Step::Members);
                }
                // A plain value in its place would be left without a table.
                ValueShape::Keyed => Vec::new(),
            }
        };
        for part in parts {
            self.add_part(part, steps, named);
        }
    }

    fn add_part(&mut self, part: Part, outer: &[Step], outer_named: &[Step]) {
        if part.value.objects + part.value.arrays == 0 {
            return;
        }
        let (steps, named) = ([outer, &part.steps].concat(), [outer_named, &part.named].concat());
        match part.role {
            Role::Nested => self.add(&part.value, &steps, &named),
            Role::Parallel(mut columns) => {
                self.add_list(&part.value, &steps, &named, Step::Each);
                let found = self.lists.last_mut().expect("it was just added");
                for column in &mut columns {
                    column.steps.splice(0..0, outer.iter().cloned());
                    found.candidate.size += column.items.values();
                }
                found.candidate.holds_records = true;
                found.columns = columns;
            }
            Role::Plain | Role::Instant | Role::Json => {}
        }
    }

    fn add_list(&mut self, list: &Summary, steps: &[Step], named: &[Step], step: Step) {
        self.lists.push(FoundList {
            named: [named, std::slice::from_ref(&step)].concat(),
            candidate: Candidate::of(list, steps, step),
            summary: list.clone(),
            columns: Vec::new(),
        });
    }
}
