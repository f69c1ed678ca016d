//! Tells a page that has left out its empty list from a failure that has no list either.

use foldhash::{HashMap, HashSet};

use super::keys;
use super::neighbours::beside;
use super::page::{Page, PageNode};
use super::records::Records;
use crate::path::Step;

/// What stood around the first page's records.
#[derive(Default)]
pub struct Surroundings {
    /// The JSON of the plain values, by their words.
    values: HashMap<String, String>,
    /// The words of the objects, with those on the way to the records.
    objects: HashSet<String>,
}

impl Surroundings {
    /// `steps` lead to each of the `records`.
    pub fn of(page: &Page, records: &Records, steps: &[Step]) -> Surroundings {
        let mut own = Surroundings::default();
        own.objects.extend(steps.iter().filter_map(Step::as_key).map(keys::word));
        for member in beside(page, Some(records), |_| true) {
            if member.node.is_object() {
                own.objects.insert(member.word);
            } else if !member.node.is_array() {
                own.values.insert(member.word, member.node.json().to_owned());
            }
        }
        own
    }

    /// Whether `node`, which lacks the list, is a page without records rather than a failure.
    pub fn explain(&self, node: PageNode) -> bool {
        if node.is_nothing() {
            return true;
        }
        if node.is_array() {
            // Of a pair, only what it says about the page may be left.
            return node.children().all(|it| self.explain(it));
        }
        node.is_object()
            && node.members().all(|member| {
                let word = member.word();
                let before = self.values.get(&word);
                if member.is_nothing() {
                    true
                } else if member.is_object() {
                    (keys::is_about_page(&word) || self.objects.contains(&word))
                        && self.explain(member)
                } else if keys::OUTCOMES.contains(&&*word) {
                    before.is_some_and(|before| before == member.json())
                } else {
                    keys::is_about_page(&word) || before.is_some()
                }
            })
    }
}
