//! Finds the lists inside a record that the service has cut short, such as the lines of a long invoice.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::keys;
use super::page::{Page, PageNode};
use crate::base::error::Error;

/// Whether JSON without white space could hold a short list.
pub fn may_be_in(json: &[u8]) -> bool {
    // The ends of the keys that `says_more` and `odata_list` know, in any of their spellings.
    static SIGNS: LazyLock<[Finder; 5]> = LazyLock::new(|| {
        ["ore\":true", "age\":true", "nextRecordsUrl\":\"", "nextLink\":\"", "__next\":\""]
            .map(Finder::new)
    });
    static PAIR: LazyLock<[Finder; 2]> =
        LazyLock::new(|| ["\"done\":false", "\"totalSize\":"].map(Finder::new));
    let has = |sign: &Finder| sign.find(json).is_some();
    SIGNS.iter().any(has) || PAIR.iter().all(has)
}

pub struct ShortList<'a> {
    /// The key that the record has it under.
    name: &'a str,
    pub list: PageNode<'a>,
    /// What says that there is more.
    sign: PageNode<'a>,
    pub rest: Rest,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rest {
    At {
        url: String,
    },
    /// The URL gives the list from its start, unless it is told where to go on.
    After {
        url: String,
        last_id: String,
    },
    Unknown,
}

impl ShortList<'_> {
    /// The error for when `cause` has kept its rest from being read.
    pub fn stays_short(&self, page: &Page, cause: &Error) -> Error {
        Error::new(format!(
            "a list `{}` in {} is cut short, as its `{}` says, and {}",
            self.name,
            page.name,
            self.sign.key(),
            cause.message()
        ))
        .with_help(format!(
            "to take it as it is, or to read it with a step, add \"{}\" to the source's `partial_lists`",
            self.name
        ))
    }
}

/// The short lists in a page, in the order of their ends, apart from those that `may_stay_short`.
/// `paged` is the list that the page's own paging is about.
///
/// Inside a record most keys are data, so only those are signs that can mean nothing else.
pub fn find<'a>(
    page: &'a Page,
    paged: Option<u32>,
    may_stay_short: &[String],
) -> Vec<ShortList<'a>> {
    let mut found = Vec::new();
    let mut waiting = vec![page.root()];
    while let Some(node) = waiting.pop() {
        // What stands around the page's own records is about its own paging.
        let is_around = paged.is_some_and(|list| node.contains(list) && node.token != list);
        let may_wrap = !is_around && node.token != page.root;
        for sign in node.members() {
            if let Some(short) = odata_list(node, sign) {
                found.push(short);
            } else if may_wrap && let Some(short) = wrapped_list(node, sign) {
                found.push(short);
            }
        }
        waiting.extend(node.children().filter(|child| child.kind().is_container()));
    }
    found.retain(|short| !may_stay_short.iter().any(|name| name == short.name));
    // A list may have two signs, of which the one that leads on must count.
    found.sort_by_key(|short| (short.list.range().end, short.rest == Rest::Unknown));
    found.dedup_by_key(|short| short.list.token);
    found
}

/// The list `lines` in `object`, if `sign` is its `lines@odata.nextLink`.
fn odata_list<'a>(object: PageNode<'a>, sign: PageNode<'a>) -> Option<ShortList<'a>> {
    let key = sign.key();
    let name = key.strip_suffix("@odata.nextLink").or(key.strip_suffix("@nextLink"))?;
    let list = object.get(name).filter(|list| list.is_array())?;
    Some(ShortList { name, list, sign, rest: Rest::At { url: sign.text()? } })
}

/// The list that `object` is nothing but a wrapping for, if its member `sign` says that it is short.
fn wrapped_list<'a>(object: PageNode<'a>, sign: PageNode<'a>) -> Option<ShortList<'a>> {
    // An item of a list has no key: it is a record, and not the wrapping of one of its lists.
    if !says_more(object, sign) || object.key().is_empty() {
        return None;
    }
    if !object.members().all(|it| it.is_array() || keys::is_wrapping(&it.word())) {
        return None;
    }
    let list = object.members().filter(|it| it.is_array()).max_by_key(|it| it.range().len())?;
    Some(ShortList { name: object.key(), list, sign, rest: rest_of(object, list) })
}

fn says_more(object: PageNode, sign: PageNode) -> bool {
    let is_true = |flag: PageNode| flag.json() == "true";
    match sign.key() {
        "has_more" | "hasMore" => is_true(sign),
        "pageInfo" | "page_info" => {
            sign.members().any(|flag| flag.word() == "hasnextpage" && is_true(flag))
        }
        "nextRecordsUrl" | "__next" => !sign.is_nothing(),
        "done" => sign.json() == "false" && object.get("totalSize").is_some(),
        _ => false,
    }
}

fn rest_of(wrapping: PageNode, list: PageNode) -> Rest {
    let text = |key: &str| wrapping.get(key)?.text();
    if let Some(url) = text("nextRecordsUrl").or(text("__next")) {
        return Rest::At { url };
    }
    if text("object").as_deref() == Some("list")
        && let Some(url) = text("url")
        && let Some(last_id) = list.children().last().and_then(|item| item.get("id")?.text())
    {
        return Rest::After { url, last_id };
    }
    Rest::Unknown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sure_sign_makes_a_list_short() {
        let at = || Some(Rest::At { url: "/r".to_owned() });
        for (record, expected) in [
            (r#"{"l":[1],"l@odata.nextLink":"/r"}"#, at()),
            (r#"{"l":{"totalSize":9,"done":false,"nextRecordsUrl":"/r","records":[1]}}"#, at()),
            (
                r#"{"l":{"object":"list","url":"/r","has_more":true,"data":[{"id":7}]}}"#,
                Some(Rest::After { url: "/r".to_owned(), last_id: "7".to_owned() }),
            ),
            (r#"{"l":{"nodes":[1],"pageInfo":{"hasNextPage":true}}}"#, Some(Rest::Unknown)),
            (r#"{"l":{"data":[1],"has_more":false}}"#, None),
            (r#"{"l":{"data":[1],"has_more":true,"colour":"red"}}"#, None),
            (r#"{"l":[1],"has_more":true}"#, None),
        ] {
            let page = Page::parse("", format!("[{record}]").into()).unwrap();
            let found = find(&page, Some(page.root), &[]).pop().map(|short| short.rest);
            assert!(found.is_none() || may_be_in(record.as_bytes()), "{record}");
            assert_eq!(found, expected, "{record}");
            assert!(find(&page, Some(page.root), &["l".to_owned()]).is_empty());
        }
    }
}
