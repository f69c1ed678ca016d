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
    list.is_in(keys::RECORD_LISTS) && list.word() != "items"
}

impl Standing {
    pub fn of(page: &Page, records: Option<&Records>) -> Standing {
        let root = page.root();
        let Some(records) = records else {
            // A service may leave out a list that is empty, and still lead on.
            let leads_on = root.members().all(is_wrapping) || root.get("@odata.nextLink").is_some();
            return if leads_on { Standing::Named } else { Standing::Thing };
        };
        // One object on the way to the list that looks like a thing makes the list a part of that.
        let list = page.node(records.list);
        let mut standing = Standing::Page;
        let mut object = root;
        while let Some(inner) = object.children().find(|child| child.contains(list.token)) {
            standing = standing.min(Standing::of_object(object, inner, list));
            object = inner;
        }
        standing
    }

    /// For an `object` whose member `inner` is the `list`, or has it inside.
    fn of_object(object: PageNode, inner: PageNode, list: PageNode) -> Standing {
        let has = |words: &[&str]| object.members().any(|member| member.is_in(words));
        let has_usual_name = is_named_as_page(list);
        let looks_paged = inner.token == list.token
            && (has_usual_name
                || object.has_word(keys::is_sure_marker)
                || (has(keys::PAGE_SIZES) && has(keys::TOTALS)));
        if object.has_id() {
            return if looks_paged { Standing::Unsure } else { Standing::Thing };
        }
        if has_usual_name || object.members().all(|it| it.token == inner.token || is_wrapping(it)) {
            return Standing::Page;
        }
        if !looks_paged && has(keys::NAMES) { Standing::Named } else { Standing::Unsure }
    }
}

/// Whether an object can have `member` and still be nothing but a wrapping for its lists.
fn is_wrapping(member: PageNode) -> bool {
    member.is_array() || keys::is_wrapping(&member.word())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Path;

    #[test]
    fn a_page_is_told_from_a_thing_with_a_list() {
        for (json, list, expected) in [
            ("[1]", "/[]", Standing::Page),
            (r#"{"ships":[1],"total":9}"#, "/ships[]", Standing::Page),
            (r#"{"results":[1],"port":"Oslo"}"#, "/results[]", Standing::Page),
            (r#"{"ships":[1],"port":"Oslo"}"#, "/ships[]", Standing::Unsure),
            (r#"{"id":1,"ships":[1],"has_more":true}"#, "/ships[]", Standing::Unsure),
            (r#"{"name":"Oslo","ships":[1]}"#, "/ships[]", Standing::Named),
            (r#"{"data":{"id":1,"items":[1],"total":9}}"#, "/data/items[]", Standing::Thing),
            (r#"{"next":"/2"}"#, "/ships[]", Standing::Named),
            (r#"{"next":"/2","port":"Oslo"}"#, "/ships[]", Standing::Thing),
        ] {
            let mut page = Page::parse("", json.into()).unwrap();
            let records = Records::at(&mut page, &list.parse::<Path>().unwrap().steps);
            assert_eq!(Standing::of(&page, records.as_ref()), expected, "{json}");
        }
    }
}
