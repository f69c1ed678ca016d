//! Paging by a cursor or link whose place the project names, or the first page has shown.

use ureq::http::HeaderMap;

use super::keys;
use super::markers::is_url;
use super::neighbours::beside;
use super::page::{Page, PageNode};
use super::records::Records;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::base::words::nearest;
use crate::path::{Path, Step};
use crate::source::http::answer::excerpt;

/// What a page has at the path of its cursor or link.
pub enum Lead {
    Absent,
    /// Null, false or empty, as on a last page.
    Empty,
    At(u32),
}

impl Lead {
    /// Of several values, as with `data[]/id`, the last is where the next page begins.
    pub fn find(page: &mut Page, path: &Path) -> Lead {
        match page.select_setting(path).last() {
            None => Lead::Absent,
            Some(token) if page.node(*token).is_nothing() => Lead::Empty,
            Some(token) => Lead::At(*token),
        }
    }
}

/// The text of a link, or of a cursor that has to go where only text can.
pub fn text_of(value: PageNode, page: &Page, path: &Path, secrets: &Secrets) -> Result<String> {
    value.text().ok_or_else(|| {
        Error::new(format!(
            "`{path}` in {} is neither a text nor a number: {}",
            page.name,
            excerpt(value.json().as_bytes(), secrets)
        ))
        .with_help("in `paging`, name the value that leads to the next page; a cursor that is an object can be sent only in a JSON body")
    })
}

/// Where the page has what `path` was probably meant to name. A last page may lack its cursor,
/// so that alone does not show a slip.
pub fn probably_meant(
    page: &Page,
    records: Option<&Records>,
    path: &Path,
    is_link: bool,
) -> Option<Path> {
    let last_key = path.steps.iter().rev().find_map(Step::as_key)?;
    let wanted = telling_word(&path.steps)?;
    for neighbour in beside(page, records, |_| true) {
        let Some(text) = neighbour.node.text().filter(|text| !text.is_empty()) else { continue };
        let is_near = telling_word(&neighbour.steps).is_some_and(|word| is_slip(&wanted, &word));
        let is_meant = if is_link {
            is_near && is_url(&text)
        } else {
            is_near || sounds_like_cursor(&neighbour.word)
        };
        if is_meant {
            return Some(neighbour.path());
        }
    }
    // A cursor that is taken from the records is on every page that has any.
    if is_link || !path.steps.contains(&Step::Each) {
        return None;
    }
    let records = records?;
    let record = page.node(*records.held.last()?);
    let key = nearest(last_key, record.members().map(PageNode::key)).unwrap_or("id");
    let list = Step::key(page.node(records.list).key());
    Some(Path::relative(vec![list, Step::Each, Step::key(key)]))
}

/// The last word that tells a path from its neighbours, as `next` does in `links/next/href`.
fn telling_word(steps: &[Step]) -> Option<String> {
    let parts = steps.iter().rev().filter_map(Step::as_key).flat_map(|key| key.rsplit('.'));
    parts.map(keys::word).find(|word| !keys::TARGETS.contains(&&**word))
}

/// The header that `name` was probably meant to be.
pub fn header_probably_meant(headers: &HeaderMap, name: &str) -> Option<String> {
    let wanted = keys::word(name);
    for (sent, value) in headers {
        if !value.is_empty() && is_slip(&wanted, &keys::word(sent.as_str())) {
            return Some(sent.to_string());
        }
    }
    header_about_next(headers)
}

/// A header that tells of a next page in a way of its own.
pub fn header_about_next(headers: &HeaderMap) -> Option<String> {
    for (name, value) in headers {
        let is_empty = matches!(value.as_bytes(), b"" | b"null" | b"false" | b"0");
        if !is_empty && keys::NEXT.contains(&&*keys::header_word(name.as_str())) {
            return Some(name.to_string());
        }
    }
    None
}

fn is_slip(wanted: &str, word: &str) -> bool {
    let most_slips = if wanted.len() > 5 { 2 } else { 1 };
    strsim::damerau_levenshtein(wanted, word) <= most_slips
}

fn sounds_like_cursor(word: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    has(&["cursor", "pagetoken", "marker", "bookmark", "continu"])
        && !has(&["prev", "before", "start", "first", "current"])
}
