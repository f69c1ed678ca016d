//! The values that stand around a page's records, where a service speaks of the page.

use super::keys;
use super::page::{Page, PageNode};
use super::records::Records;
use crate::path::{Path, Step};

/// A member of an object around the records, or of a holder in such an object.
pub struct Neighbour<'a> {
    /// From the page's root.
    pub steps: Vec<Step>,
    /// Its key as `keys::word` spells it. Empty for an item of an array.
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

    /// The word of the object that it is a member of. Empty if that has no key.
    pub fn holder(&self) -> String {
        match &self.steps[..] {
            [.., holder, _] if let Some(key) = holder.as_key() => keys::word(key),
            _ => String::new(),
        }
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
    let mut neighbours = Vec::new();
    let mut waiting = vec![(Vec::new(), page.root())];
    while let Some((to_container, container)) = waiting.pop() {
        // An array counts only if it is on the way to the records, as a pair of page and records is.
        if Some(container.token) == list || (container.is_array() && list.is_none()) {
            continue;
        }
        let has_items = container.is_array();
        for (index, node) in container.children().enumerate() {
            let mut steps = to_container.clone();
            steps.push(if has_items { Step::Position(index + 1) } else { Step::key(node.key()) });
            if list.is_some_and(|list| node.contains(list)) {
                waiting.push((steps, node));
                continue;
            }
            if node.is_object() && (has_items || enters(node)) && !node.has_id() {
                waiting.push((steps.clone(), node));
            }
            let word = if has_items { String::new() } else { node.word() };
            neighbours.push(Neighbour { steps, word, node });
        }
    }
    neighbours
}
