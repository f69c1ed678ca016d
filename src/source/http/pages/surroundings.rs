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
        let mut values = HashMap::default();
        let mut objects: HashSet<_> =
            steps.iter().filter_map(Step::as_key).map(keys::word).collect();
        for neighbour in beside(page, Some(records), |_| true) {
            if neighbour.node.is_object() {
                objects.insert(neighbour.word);
            } else if !neighbour.node.is_array() {
                values.insert(neighbour.word, neighbour.node.json().to_owned());
            }
        }
        Surroundings { values, objects }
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
        node.is_object() && node.members().all(|member| self.explain_member(member))
    }

    fn explain_member(&self, member: PageNode) -> bool {
        if member.is_nothing() {
            return true;
        }
        let word = member.word();
        if member.is_object() {
            let is_expected = keys::is_about_page(&word) || self.objects.contains(&word);
            return is_expected && self.explain(member);
        }
        let on_first_page = self.values.get(&word);
        // A status or a message is harmless only if it is the one that came with the records.
        if member.is_in(keys::OUTCOMES) {
            return on_first_page.is_some_and(|json| json == member.json());
        }
        keys::is_about_page(&word) || on_first_page.is_some()
    }
}
