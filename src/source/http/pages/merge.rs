//! Joins the pages of a stepped request into one that looks as if the service had sent no other.

use super::keys;
use super::page::{Node, Page};
use crate::words::quoted;

/// Lists run together, and what describes a page is taken from the last. `None` if the pages
/// differ in some other value, which would be lost.
pub fn merged(pages: &[Page]) -> Option<String> {
    merge(&pages.iter().map(Page::root).collect::<Vec<_>>())
}

fn merge(values: &[Node]) -> Option<String> {
    let present: Vec<_> = values.iter().copied().filter(|it| it.json() != "null").collect();
    let Some(first) = present.first() else { return Some("null".to_owned()) };
    if present.iter().all(|it| it.json() == first.json()) {
        return Some(first.json().to_owned());
    }
    if present.iter().all(|it| it.is_array()) {
        let items: Vec<_> = present.iter().flat_map(|it| it.children()).map(Node::json).collect();
        return Some(format!("[{}]", items.join(",")));
    }
    if !present.iter().all(|it| it.is_object()) {
        return None;
    }
    let last = present.last()?;
    let (mut seen, mut members) = (foldhash::HashSet::default(), Vec::new());
    for member in present.iter().flat_map(|it| it.members()).filter(|it| seen.insert(it.key())) {
        let key = member.key();
        let json = if describes_page(member) {
            let Some(value) = last.get(key) else { continue };
            value.json().to_owned()
        } else {
            merge(&present.iter().filter_map(|it| it.get(key)).collect::<Vec<_>>())?
        };
        members.push(format!("{}:{json}", quoted(key)));
    }
    Some(format!("{{{}}}", members.join(",")))
}

fn describes_page(member: Node) -> bool {
    const ALWAYS: [&str; 9] = [
        "link",
        "links",
        "meta",
        "next",
        "pageinfo",
        "pagination",
        "paging",
        "previous",
        "responsemetadata",
    ];
    let word = member.word();
    if !member.kind().is_container() {
        return keys::is_about_page(&word);
    }
    // Such an object may also be the one that holds the records.
    ALWAYS.contains(&&*word)
        && !member.members().any(|it| it.is_array() && !it.is_nothing())
        && (member.is_object() || word == "link")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_become_one_unless_a_value_would_be_lost() {
        for (pages, expected) in [
            (["[1]", "[2,3]"], Some("[1,2,3]")),
            (
                [r#"{"l":[1],"next":"/2"}"#, r#"{"l":[2],"next":null}"#],
                Some(r#"{"l":[1,2],"next":null}"#),
            ),
            (
                [r#"{"nextLink":"/2","d":{"l":[1]}}"#, r#"{"d":{"l":[2]}}"#],
                Some(r#"{"d":{"l":[1,2]}}"#),
            ),
            (
                [r#"{"unit":["m"],"l":[1]}"#, r#"{"unit":["m"],"l":[2]}"#],
                Some(r#"{"unit":["m"],"l":[1,2]}"#),
            ),
            ([r#"{"page":{"l":[1]}}"#, r#"{"page":{"l":[2]}}"#], Some(r#"{"page":{"l":[1,2]}}"#)),
            ([r#"{"day":1,"l":[1]}"#, r#"{"day":2,"l":[2]}"#], None),
        ] {
            let pages = pages.map(|json| Page::parse("", json.into()).unwrap());
            assert_eq!(merged(&pages).as_deref(), expected);
        }
    }
}
