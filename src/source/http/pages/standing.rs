//! Tells a page of records from one thing that has lists.

use super::keys;
use super::page::{Page, PageNode};
use super::records::Records;

/// How sure it is that an answer is a page of records, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// One thing, which may have lists. No key in it is a marker.
    Thing,
    /// Probably a thing. Only keys that can mean nothing else are markers.
    Named,
    /// Links and counts are markers, but a `next` that holds anything else is not.
    Unsure,
    Page,
}

/// Whether a list's name shows that it holds a page's records. An order has `items` as often as a
/// page does.
pub fn is_named_as_page(list: PageNode) -> bool {
    keys::RECORD_LISTS.contains(&&*list.word()) && list.word() != "items"
}

impl Standing {
    pub fn of(page: &Page, records: Option<&Records>) -> Standing {
        let only_wraps = |object: PageNode, list: Option<u32>| {
            object.members().all(|it| {
                it.is_array()
                    || list.is_some_and(|list| it.contains(list))
                    || keys::is_wrapping(&it.word())
            })
        };
        let Some(records) = records else {
            // A service may leave out a list that is empty, and still lead on.
            let root = page.root();
            let leads_on = only_wraps(root, None) || root.get("@odata.nextLink").is_some();
            return if leads_on { Standing::Named } else { Standing::Thing };
        };
        let list = page.node(records.list);
        let has_usual_name = is_named_as_page(list);
        let (mut standing, mut object) = (Standing::Page, page.root());
        while let Some(inner) = object.children().find(|it| it.contains(list.token)) {
            let has = |words: &[&str]| object.has_word(|word| words.contains(&word));
            let looks_paged = inner.token == list.token
                && (has_usual_name
                    || object.has_word(keys::is_sure_marker)
                    || (has(keys::PAGE_SIZES) && has(keys::TOTALS)));
            standing = standing.min(match (object.has_id(), looks_paged) {
                (true, true) => Standing::Unsure,
                (true, false) => Standing::Thing,
                _ if has_usual_name || only_wraps(object, Some(list.token)) => Standing::Page,
                (_, false) if has(keys::NAMES) => Standing::Named,
                _ => Standing::Unsure,
            });
            object = inner;
        }
        standing
    }
}
