//! Lists inside a record that the service has cut short, such as the lines of a long invoice.

use std::sync::Arc;

use memchr::memmem;
use url::Url;

use super::Pages;
use super::keys;
use super::page::{Page, PageNode};
use crate::base::error::{Error, Result};
use crate::project::Paging;
use crate::source::http::client::WebClient;
use crate::source::http::request::{HttpRequest, parse_url};

/// The rest of a list may have short lists of its own, but not without end.
const MOST_DEPTH: usize = 8;

/// Whether JSON without white space could hold a short list.
pub fn may_be_in(json: &[u8]) -> bool {
    let signs = ["ore\":true", "age\":true", "nextRecordsUrl\":\"", "nextLink\":\"", "__next\":\""];
    let has = |sign: &str| memmem::find(json, sign.as_bytes()).is_some();
    signs.into_iter().any(has) || (has("\"done\":false") && has("\"totalSize\":"))
}

pub struct ShortList<'a> {
    /// The key that the record has it under.
    name: &'a str,
    list: PageNode<'a>,
    /// What says that there is more.
    sign: PageNode<'a>,
    rest: Rest,
}

enum Rest {
    At(String),
    /// At this URL, after the item with this id.
    After(String, String),
    Unknown,
}

/// The short lists in a page, in order. `paged` is the list that the page's own paging is about.
pub fn find<'a>(page: &'a Page, paged: Option<u32>, allowed: &[String]) -> Vec<ShortList<'a>> {
    let mut found = Vec::new();
    let mut waiting = vec![page.root()];
    while let Some(node) = waiting.pop() {
        for member in node.members() {
            // What stands around the page's own records is about its own paging.
            let is_around = paged.is_some_and(|list| node.contains(list) && node.token != list);
            let may_wrap = !is_around && node.token != page.root;
            let short = short_list(node, member, may_wrap);
            found.extend(short.filter(|it| !allowed.iter().any(|name| name == it.name)));
        }
        waiting.extend(node.children().filter(|it| it.kind().is_container()));
    }
    // A list may have two signs, of which the one that leads on must count.
    found.sort_by_key(|it| (it.list.range().end, matches!(it.rest, Rest::Unknown)));
    found.dedup_by_key(|it| it.list.token);
    found
}

/// The list in `object` that its member `sign` says is short. Inside a record most keys are data,
/// so only those count that can mean nothing else.
fn short_list<'a>(
    object: PageNode<'a>,
    sign: PageNode<'a>,
    may_wrap: bool,
) -> Option<ShortList<'a>> {
    let odata = sign.key().strip_suffix("@odata.nextLink").or(sign.key().strip_suffix("@nextLink"));
    if let Some(name) = odata {
        let list = object.get(name).filter(|it| it.is_array())?;
        return Some(ShortList { name, list, sign, rest: Rest::At(sign.text()?) });
    }
    let is_true = |flag: PageNode| flag.json() == "true";
    let says_more = match sign.key() {
        "has_more" | "hasMore" => is_true(sign),
        "pageInfo" | "page_info" => {
            sign.members().any(|it| it.word() == "hasnextpage" && is_true(it))
        }
        "nextRecordsUrl" | "__next" => !sign.is_nothing(),
        "done" => sign.json() == "false" && object.get("totalSize").is_some(),
        _ => false,
    };
    // An item of a list has no key: it is a record, and not the wrapping of one of its lists.
    if !says_more || !may_wrap || object.key().is_empty() {
        return None;
    }
    if !object.members().all(|it| it.is_array() || keys::is_wrapping(&it.word())) {
        return None;
    }
    let list = object.members().filter(|it| it.is_array()).max_by_key(|it| it.range().len())?;
    let text = |key: &str| object.get(key)?.text();
    let last_id = list.children().last().and_then(|item| item.get("id")?.text());
    let rest = match (text("nextRecordsUrl").or(text("__next")), text("url"), last_id) {
        (Some(url), _, _) => Rest::At(url),
        (_, Some(url), Some(id)) if text("object").as_deref() == Some("list") => {
            Rest::After(url, id)
        }
        _ => Rest::Unknown,
    };
    Some(ShortList { name: object.key(), list, sign, rest })
}

/// The text of `page`, which is whole and came from `url`, with the rest of each list in `lists`.
pub fn completed(
    client: &Arc<WebClient>,
    page: &Page,
    url: &Url,
    lists: &[ShortList],
    depth: usize,
) -> Result<Vec<u8>> {
    debug_assert!(!page.is_abridged());
    let whole = page.root().range();
    let (mut text, mut done) = (Vec::new(), whole.start);
    for short in lists {
        let bracket = short.list.range().end - 1;
        text.extend_from_slice(&page.tape.text[done..bracket]);
        done = bracket;
        let rest = short.fetch_rest(client, url, depth).map_err(|cause| {
            Error::new(format!(
                "a list `{}` in {} is cut short, as its `{}` says, and {}",
                short.name,
                page.name,
                short.sign.key(),
                cause.message()
            ))
            .with_help(format!(
                "to take it as it is, or to read it with a step, add \"{}\" to the source's `partial_lists`",
                short.name
            ))
        });
        client.transport.check()?;
        for (index, item) in rest?.iter().enumerate() {
            if index > 0 || !short.list.is_nothing() {
                text.push(b',');
            }
            text.extend_from_slice(item.as_bytes());
        }
    }
    text.extend_from_slice(&page.tape.text[done..whole.end]);
    Ok(text)
}

impl ShortList<'_> {
    fn fetch_rest(&self, client: &Arc<WebClient>, base: &Url, depth: usize) -> Result<Vec<String>> {
        let (Rest::At(url) | Rest::After(url, _)) = &self.rest else {
            return Err(Error::new("the way to its rest is not known"));
        };
        if depth >= MOST_DEPTH {
            return Err(Error::new(format!("it lies in {MOST_DEPTH} others that were")));
        }
        let mut request = HttpRequest::get(parse_url(url, Some(base))?);
        client.origins.check_link(base, &request.url)?;
        if let Rest::After(_, id) = &self.rest {
            request.set_parameter("starting_after", id);
        }
        let mut pages =
            Pages::new(Paging::Auto, Some(request), client.clone()).nested_at(depth + 1);
        let mut items = Vec::new();
        while let Some(input) = pages.next()? {
            let mut page = super::read_whole(client, &input)?;
            let Some(records) = pages.records_in(&mut page) else {
                if pages.is_empty_page(&page) {
                    continue;
                }
                return Err(Error::new(format!("{} has no list", page.name)));
            };
            items.extend(records.held.iter().map(|token| page.node(*token).json().to_owned()));
        }
        let id = |json: &str| Page::parse("", json.into()).ok()?.root().get("id")?.text();
        let first_id = items.first().and_then(|first| id(first));
        if first_id.is_some() && self.list.children().any(|it| id(it.json()) == first_id) {
            return Err(Error::new("asking for its rest gave its start again"));
        }
        Ok(items)
    }
}
