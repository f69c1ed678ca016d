//! The values that stand around a page's records, where a service speaks of the page.

use super::keys;
use super::page::{Page, PageNode};
use super::records::Records;
use crate::path::{Path, Step};

/// A member of an object around the records, or of a holder in such an object.
pub struct Neighbour<'a> {
    pub steps: Vec<Step>,
    pub word: String,
    pub node: PageNode<'a>,
}

impl Neighbour<'_> {
    pub fn path(&self) -> Path {
        Path::absolute(self.steps.clone())
    }

    pub fn is_in(&self, words: &[&str]) -> bool {
        words.contains(&&*self.word)
    }

    /// The word of the object that it is a member of.
    pub fn holder(&self) -> String {
        self.steps.iter().rev().nth(1).and_then(Step::as_key).map(keys::word).unwrap_or_default()
    }
}

/// What stands beside the records; without any, what stands in the page. `enters` tells
/// whether an object's members count as well.
pub fn beside<'a>(
    page: &'a Page,
    records: Option<&Records>,
    enters: fn(PageNode) -> bool,
) -> Vec<Neighbour<'a>> {
    let list = records.map(|records| records.list);
    let (mut members, mut waiting) = (Vec::new(), vec![(Vec::new(), page.root())]);
    while let Some((steps, object)) = waiting.pop() {
        if Some(object.token) == list || (object.is_array() && list.is_none()) {
            continue;
        }
        for (index, node) in object.children().enumerate() {
            let is_item = object.is_array();
            let step = if is_item { Step::Position(index + 1) } else { Step::key(node.key()) };
            let steps = [&steps[..], &[step]].concat();
            if list.is_some_and(|list| node.contains(list)) {
                waiting.push((steps, node));
                continue;
            }
            let word = if is_item { String::new() } else { node.word() };
            if node.is_object() && (is_item || enters(node)) && !node.has_id() {
                waiting.push((steps.clone(), node));
            }
            members.push(Neighbour { steps, word, node });
        }
    }
    members
}
