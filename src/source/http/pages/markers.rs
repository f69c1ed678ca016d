//! What a page says about further pages. Only what stands beside its records counts: inside a
//! record or on a single thing, `next` and `total` are data.

use ureq::http::HeaderMap;

use super::keys;
use super::neighbours::{Neighbour, beside};
use super::page::{Page, PageNode};
use super::records::Records;
use super::standing::{Standing, is_named_as_page};
use crate::base::place::Place;
use crate::path::{Filter, Literal, Path, Step};
use crate::project::Paging;

/// A value, and where the page has it.
#[derive(Clone)]
pub struct Marker<T> {
    pub path: Path,
    pub value: T,
}

#[derive(Default)]
pub struct Markers {
    /// Whether more pages follow, where the page says so outright.
    pub more: Option<Marker<bool>>,
    /// The paging that a link or a well-known cursor calls for.
    pub way_on: Option<Marker<Paging>>,
    /// Something about a next page, with no way to tell how to ask for it.
    pub riddle: Option<Path>,
    /// A `done: false` that probably tells of further pages, though it could be data.
    pub unfinished: Option<Path>,
    /// Every key that holds a link, a cursor or a riddle, and cannot be an echo of the request.
    pub leads: Vec<Path>,
    /// A link or cursor is there but empty, as on a last page.
    pub has_dead_end: bool,
    /// The paging that the page's own offset or number calls for.
    pub counting: Option<Paging>,
    /// The offset that `counting` is from.
    pub offset: Option<Marker<u64>>,
    pub total: Option<Marker<u64>>,
    pub page_count: Option<Marker<u64>>,
    pub page_size: Option<u64>,
}

impl<T> Marker<T> {
    fn of(neighbour: &Neighbour, value: T) -> Marker<T> {
        Marker { path: neighbour.path(), value }
    }
}

/// Whether an object gathers what is said about paging, by its name or by what it holds. One with
/// a list tells of that list's pages.
fn is_holder(object: PageNode) -> bool {
    let tells_of_pages =
        |word: &str| keys::is_sure_marker(word) || ["pagination", "totalpages"].contains(&word);
    keys::is_holder(&object.word())
        || (object.has_word(tells_of_pages) && !object.members().any(PageNode::is_array))
}

impl Markers {
    /// `steps` lead to each record.
    pub fn read(
        page: &Page,
        records: Option<&Records>,
        steps: &[Step],
        standing: Standing,
    ) -> Markers {
        let mut markers = Markers::default();
        if standing == Standing::Thing {
            return markers;
        }
        let neighbours = beside(page, records, is_holder);
        for neighbour in &neighbours {
            markers.read_flag(neighbour, standing);
            markers.read_next(neighbour, standing);
        }
        if let Some(records) = records {
            markers.read_done(&neighbours, page.node(records.list));
            if let Some(last) = records.held.last() {
                markers.read_list_object(&neighbours, page.node(*last), steps);
            }
        }
        if standing >= Standing::Unsure {
            markers.read_token(&neighbours, standing);
            markers.read_counts(&neighbours);
            markers.read_position(&neighbours, steps, standing);
        }
        markers
    }

    /// Takes the counts that the body lacks from headers such as `X-Total-Count`.
    pub fn read_headers(&mut self, headers: &HeaderMap) {
        if self.total.is_none() {
            self.total = number_in_headers(headers, keys::TOTALS);
        }
        if self.page_count.is_none() {
            self.page_count = number_in_headers(headers, keys::PAGE_COUNTS);
        }
    }

    /// The key that says outright that more pages follow.
    pub fn flag_of_more(&self) -> Option<&Path> {
        self.more.as_ref().filter(|more| more.value).map(|more| &more.path)
    }

    pub fn says_more(&self) -> bool {
        self.flag_of_more().is_some()
    }

    pub fn says_end(&self) -> bool {
        self.more.as_ref().is_some_and(|more| !more.value)
    }

    /// The paging of `way_on`.
    pub fn paging_shown(&self) -> Option<Paging> {
        self.way_on.as_ref().map(|way| way.value.clone())
    }

    /// The key that tells of a further page, if any does. Counts are not looked at.
    pub fn sign_of_more(&self) -> Option<&Path> {
        if self.says_end() {
            return None;
        }
        let way_on = self.way_on.as_ref().map(|way| &way.path);
        way_on.or(self.riddle.as_ref()).or(self.flag_of_more())
    }

    fn read_flag(&mut self, neighbour: &Neighbour, standing: Standing) {
        let Some(flag) = neighbour.node.flag() else { return };
        let is_everyday_word = neighbour.is_in(&["more", "last"]);
        // Where two disagree, reading on can do less harm.
        if self.says_more() || (is_everyday_word && standing < Standing::Unsure) {
            return;
        }
        if neighbour.is_in(keys::END_FLAGS) {
            self.more = Some(Marker::of(neighbour, !flag));
        } else if neighbour.is_in(keys::MORE_FLAGS) {
            self.more = Some(Marker::of(neighbour, flag));
        }
    }

    /// `done: true` is not taken for the end, since a finished job may have many pages of results.
    fn read_done(&mut self, neighbours: &[Neighbour], list: PageNode) {
        let done = neighbours.iter().find(|it| it.word == "done" && it.node.flag() == Some(false));
        let Some(done) = done else { return };
        // A task has `done` too, with a title and often with `items`.
        let is_task = neighbours.iter().any(|it| it.is_in(keys::NAMES) || it.is_in(keys::IDS));
        if list.word() == "records" && neighbours.iter().any(|it| it.word == "totalsize") {
            self.more = Some(Marker::of(done, true));
        } else if is_named_as_page(list) && !is_task {
            self.unfinished = Some(done.path());
        }
    }

    /// A page with `object: "list"` goes on after the id of its last record.
    fn read_list_object(
        &mut self,
        neighbours: &[Neighbour],
        last_record: PageNode,
        steps: &[Step],
    ) {
        let is_list_object =
            neighbours.iter().any(|it| it.word == "object" && it.node.json() == "\"list\"");
        if is_list_object
            && last_record.get("id").is_some()
            && let Some(flag) = self.flag_of_more()
        {
            let path = Path::absolute([steps, &[Step::key("id")]].concat());
            let paging = Paging::Cursor { path, parameter: "starting_after".to_owned() };
            self.offer(Marker { path: flag.clone(), value: paging });
        }
    }

    fn read_next(&mut self, neighbour: &Neighbour, standing: Standing) {
        let Neighbour { word, node, .. } = neighbour;
        let holder = neighbour.holder();
        let is_in_next = matches!(&holder[..], "next" | "nextpage");
        if is_in_next || (node.is_array() && neighbour.is_in(&["link", "links"])) {
            if standing >= Standing::Unsure {
                self.read_link_object(neighbour);
            }
            return;
        }
        if !neighbour.is_in(keys::LINKS) && !neighbour.is_in(keys::NEXT) {
            return;
        }
        let is_everyday_word = word == "next";
        if is_everyday_word && standing < Standing::Unsure {
            return;
        }
        // An object such as `{"href": null}` leads nowhere either.
        let is_hollow = node.is_object() && node.members().all(PageNode::is_nothing);
        if node.is_nothing() || node.is_end_number() || is_hollow {
            self.has_dead_end = true;
            return;
        }
        if let Some(text) = node.text() {
            if neighbour.is_in(keys::LINKS) || holder == "links" {
                return self.offer_link(neighbour.path());
            }
            if let Some(parameter) = usual_parameter(neighbour) {
                return self.offer_cursor(neighbour, parameter);
            }
            if is_url(&text) {
                return self.offer_link(neighbour.path());
            }
        }
        if !is_everyday_word || standing == Standing::Page {
            self.leads.push(neighbour.path());
            self.riddle.get_or_insert(neighbour.path());
        }
    }

    /// Looks for a token under a key that could as well hold data, or repeat the request.
    fn read_token(&mut self, neighbours: &[Neighbour], standing: Standing) {
        if self.riddle.is_some() || self.has_dead_end {
            return;
        }
        let is_page = standing == Standing::Page;
        // A first page has nothing before it, but a thing that has changed does.
        let has_before = neighbours.iter().any(|it| it.word == "before" && !it.node.is_nothing());
        for neighbour in neighbours {
            if !neighbour.is_in(keys::MAYBE_NEXT) || neighbour.holder() == "cursors" {
                continue;
            }
            let Neighbour { word, node, .. } = neighbour;
            let is_token = match node.text() {
                Some(text) if is_page => is_opaque(&text),
                Some(text) => is_opaque(&text) && text.contains(char::is_numeric) && !has_before,
                None if node.is_nothing() || !node.kind().is_container() => false,
                None => word == "continue" || (is_page && word != "cursor"),
            };
            if is_token {
                self.riddle = Some(neighbour.path());
                return;
            }
        }
    }

    /// Reads a member of `next: {href: …}`, or a list such as `links: [{rel: "next", href: …}]`.
    fn read_link_object(&mut self, neighbour: &Neighbour) {
        if neighbour.node.is_nothing() {
            return;
        }
        if neighbour.node.is_array() {
            if let Some(to_target) = neighbour.node.children().find_map(steps_to_next_link) {
                self.offer_link(Path::absolute([&neighbour.steps[..], &to_target].concat()));
            }
        } else if neighbour.word == "after" {
            self.offer_cursor(neighbour, "after");
        } else if neighbour.is_in(keys::TARGETS) {
            self.offer_link(neighbour.path());
        }
    }

    fn offer_link(&mut self, path: Path) {
        self.offer(Marker { value: Paging::NextUrl { path: path.clone() }, path });
    }

    fn offer_cursor(&mut self, neighbour: &Neighbour, parameter: &str) {
        let paging = Paging::Cursor { path: neighbour.path(), parameter: parameter.to_owned() };
        self.offer(Marker::of(neighbour, paging));
    }

    /// The first link wins, since it leaves nothing to guess; without one, the first cursor.
    fn offer(&mut self, way: Marker<Paging>) {
        self.leads.push(way.path.clone());
        let is_link = |way: &Marker<Paging>| matches!(way.value, Paging::NextUrl { .. });
        if self.way_on.as_ref().is_none_or(|earlier| is_link(&way) && !is_link(earlier)) {
            self.way_on = Some(way);
        }
    }

    fn read_counts(&mut self, neighbours: &[Neighbour]) {
        let count = |words: &[&str]| {
            number_among(neighbours, words).map(|(neighbour, count)| Marker::of(neighbour, count))
        };
        self.page_size = count(keys::PAGE_SIZES).map(|size| size.value);
        self.page_count = count(keys::PAGE_COUNTS);
        self.total = count(keys::TOTALS);
        // Without a size beside it, `count` may be just that.
        if self.total.is_none() && self.page_size.is_some() {
            self.total = count(&["count"]);
        }
    }

    /// Reads the page's own number or offset. The counts must have been read.
    fn read_position(&mut self, neighbours: &[Neighbour], steps: &[Step], standing: Standing) {
        let records = if steps.is_empty() { None } else { Some(Path::absolute(steps.to_vec())) };
        // A bare `number` is a page's only where something else says so.
        let is_page_count_beside = self.page_count.is_some() && standing == Standing::Page;
        let bare_number = number_among(neighbours, &["number"])
            .filter(|(neighbour, _)| neighbour.holder() == "page" || is_page_count_beside);
        if let Some((page, number)) = number_among(neighbours, keys::PAGE_NUMBERS).or(bare_number) {
            let is_only_a_report =
                page.is_in(&["currentpage", "number"]) || page.holder() == "pageable";
            let parameter = if is_only_a_report { "page" } else { page.node.key() };
            if let Ok(first) = u32::try_from(number) {
                self.counting = Some(Paging::by_page(parameter, first, records));
            }
        } else if let Some((offset, number)) = number_among(neighbours, keys::OFFSETS) {
            self.offset = Some(Marker::of(offset, number));
            if let Ok(first) = u32::try_from(number) {
                self.counting = Some(Paging::from_offset(offset.node.key(), first, records));
            }
        }
    }
}

/// The first that has one of `words` and holds a whole number.
fn number_among<'a>(
    neighbours: &'a [Neighbour<'a>],
    words: &[&str],
) -> Option<(&'a Neighbour<'a>, u64)> {
    neighbours.iter().filter(|it| it.is_in(words)).find_map(|it| Some((it, it.node.number()?)))
}

fn number_in_headers(headers: &HeaderMap, words: &[&str]) -> Option<Marker<u64>> {
    for (name, text) in headers {
        if words.contains(&&*keys::header_word(name.as_str()))
            && let Ok(text) = text.to_str()
            && let Ok(value) = text.parse()
        {
            return Some(Marker { path: Path::relative(vec![Step::key(name.as_str())]), value });
        }
    }
    None
}

/// The parameter that a well-known cursor is sent back as.
fn usual_parameter(cursor: &Neighbour) -> Option<&'static str> {
    match &cursor.word[..] {
        "nextpagetoken" if cursor.node.key().contains('_') => Some("page_token"),
        "nextpagetoken" => Some("pageToken"),
        "nextcursor" => Some("cursor"),
        _ => None,
    }
}

/// If `link` is like `{rel: "next", href: …}`, the steps from its list to its target. They pick
/// it by its relation, since its position changes from page to page.
fn steps_to_next_link(link: PageNode) -> Option<[Step; 2]> {
    let relation = link.get("rel").or(link.get("relation"))?;
    let target = keys::TARGETS.iter().find_map(|key| link.get(key))?;
    if relation.json() != "\"next\"" || target.is_nothing() {
        return None;
    }
    let literal = Literal::Text("next".to_owned());
    let filter = Filter { steps: vec![Step::key(relation.key())], negated: false, literal };
    Some([Step::Filter(Box::new(filter)), Step::key(target.key())])
}

/// Whether a text is a URL, or a relative one that cannot be taken for a token.
pub fn is_url(text: &str) -> bool {
    Place::parse(text).is_http()
        || text.starts_with(['/', '?'])
        || text.split_once('?').is_some_and(|(_, query)| query.contains('='))
}

/// Whether a text could be a token, as opposed to a number, a time or an offset from UTC.
fn is_opaque(text: &str) -> bool {
    let text = text.trim_start_matches("UTC").trim_start_matches("GMT");
    text.chars().any(|c| c.is_alphabetic() && c != 'T' && c != 'Z')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The markers of a page that has `members` beside its records.
    fn markers(members: &str) -> Markers {
        let json = format!(r#"{{"data":[{{"id":1,"next":"/no"}}],{members}}}"#);
        let mut page = Page::parse("", json.into()).unwrap();
        let steps = [Step::key("data"), Step::Each];
        let records = Records::at(&mut page, &steps);
        Markers::read(&page, records.as_ref(), &steps, Standing::Page)
    }

    #[test]
    fn a_page_tells_of_more_in_many_ways() {
        for (members, sign, parameter) in [
            (r#""next":null"#, None, None),
            (r#""next":{"href":null}"#, None, None),
            (r#""next":"/2","has_more":false"#, None, None),
            (r#""offset":"UTC+2""#, None, None),
            (r#""nextCursor":"a","links":{"next":"2"}"#, Some("/links/next"), None),
            (r#""next_page_token":"/a""#, Some("/next_page_token"), Some("page_token")),
            (r#""object":"list","has_more":true"#, Some("/has_more"), Some("starting_after")),
            (r#""last":false,"more":false"#, Some("/last"), None),
            (r#""offset":"itr7""#, Some("/offset"), None),
        ] {
            let markers = markers(members);
            assert_eq!(markers.sign_of_more().map(Path::to_string).as_deref(), sign, "{members}");
            let paging = markers.paging_shown();
            assert_eq!(paging.as_ref().and_then(Paging::parameter), parameter, "{members}");
        }
    }
}
