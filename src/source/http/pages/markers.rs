//! What a page says about further pages. Only what stands beside its records counts: inside a
//! record or on a single thing, `next` and `total` are data.

use ureq::http::HeaderMap;

use super::keys;
use super::neighbours::{Neighbour, beside};
use super::page::{Page, PageNode};
use super::records::Records;
use super::standing::{Standing, is_named_as_page};
use crate::path::{Filter, Literal, Path, Step};
use crate::project::Paging;

/// A value, and where the page has it.
#[derive(Clone)]
pub struct Found<T> {
    pub path: Path,
    pub value: T,
}

#[derive(Default)]
pub struct Markers {
    /// Whether more pages follow, where the page says so outright.
    pub more: Option<Found<bool>>,
    /// The paging that a link or a well-known cursor calls for.
    pub way_on: Option<Found<Paging>>,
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
    pub offset: Option<Found<u64>>,
    pub total: Option<Found<u64>>,
    pub page_count: Option<Found<u64>>,
    pub page_size: Option<u64>,
}

impl Neighbour<'_> {
    fn found<T>(&self, value: T) -> Found<T> {
        Found { path: self.path(), value }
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
        let members = beside(page, records, is_holder);
        for member in &members {
            markers.read_flag(member, standing);
            markers.read_next(member, standing);
        }
        if let Some(records) = records {
            markers.read_done(&members, page.node(records.list));
        }
        let is_list_object =
            members.iter().any(|it| it.word == "object" && it.node.json() == "\"list\"");
        let last_id = records.and_then(|it| page.node(*it.held.last()?).get("id"));
        if is_list_object && last_id.is_some() && markers.says_more() {
            let path = Path::absolute([steps, &[Step::key("id")]].concat());
            let paging = Paging::Cursor { path, parameter: "starting_after".to_owned() };
            markers.offer(
                markers.more.as_ref().map(|it| Found { path: it.path.clone(), value: paging }),
            );
        }
        if standing >= Standing::Unsure {
            markers.read_token(&members, standing);
            markers.read_counts(&members, steps, standing);
        }
        markers
    }

    /// Takes the counts that the body lacks from headers such as `X-Total-Count`.
    pub fn read_headers(&mut self, headers: &HeaderMap) {
        let number = |words: &[&str]| {
            headers.iter().find_map(|(name, value)| {
                let value = value.to_str().ok()?.parse().ok()?;
                let path = Path::relative(vec![Step::key(name.as_str())]);
                words.contains(&&*keys::header_word(name.as_str())).then_some(Found { path, value })
            })
        };
        self.total = self.total.take().or_else(|| number(keys::TOTALS));
        self.page_count = self.page_count.take().or_else(|| number(keys::PAGE_COUNTS));
    }

    pub fn says_more(&self) -> bool {
        self.more.as_ref().is_some_and(|it| it.value)
    }

    pub fn says_end(&self) -> bool {
        self.more.as_ref().is_some_and(|it| !it.value)
    }

    /// The key that tells of a further page, if any does. Counts are not looked at.
    pub fn sign_of_more(&self) -> Option<&Path> {
        let flag = self.more.as_ref().map(|it| &it.path);
        let sign = self.way_on.as_ref().map(|it| &it.path).or(self.riddle.as_ref()).or(flag);
        sign.filter(|_| !self.says_end())
    }

    fn read_flag(&mut self, member: &Neighbour, standing: Standing) {
        let Some(flag) = member.node.flag() else { return };
        let is_everyday_word = member.is_in(&["more", "last"]);
        let is_flag = member.is_in(keys::MORE_FLAGS) || member.is_in(keys::END_FLAGS);
        if !is_flag || (is_everyday_word && standing < Standing::Unsure) {
            return;
        }
        let more = if member.is_in(keys::END_FLAGS) { !flag } else { flag };
        // Where two disagree, reading on can do less harm.
        if !self.says_more() {
            self.more = Some(member.found(more));
        }
    }

    /// `done: true` is not taken for the end, since a finished job may have many pages of results.
    fn read_done(&mut self, members: &[Neighbour], list: PageNode) {
        let done = members.iter().find(|it| it.word == "done" && it.node.flag() == Some(false));
        let Some(done) = done else { return };
        // A task has `done` too, with a title and often with `items`.
        let is_task = members.iter().any(|it| it.is_in(keys::NAMES) || it.is_in(keys::IDS));
        let has_usual_name = is_named_as_page(list);
        if list.word() == "records" && members.iter().any(|it| it.word == "totalsize") {
            self.more = Some(done.found(true));
        } else if has_usual_name && !is_task {
            self.unfinished = Some(done.path());
        }
    }

    fn read_next(&mut self, member: &Neighbour, standing: Standing) {
        let Neighbour { word, node, .. } = member;
        let holder = member.holder();
        let link = |path: Path| Some(Found { value: Paging::NextUrl { path: path.clone() }, path });
        let is_in_next = matches!(&holder[..], "next" | "nextpage");
        if is_in_next || (node.is_array() && member.is_in(&["link", "links"])) {
            if standing >= Standing::Unsure {
                self.read_link_object(member);
            }
            return;
        }
        if !member.is_in(keys::LINKS) && !member.is_in(keys::NEXT) {
            return;
        }
        let is_everyday_word = word == "next";
        if is_everyday_word && standing < Standing::Unsure {
            return;
        }
        if node.is_nothing() || node.is_end_number() {
            self.has_dead_end = true;
            return;
        }
        let parameter = match &word[..] {
            "nextpagetoken" if node.key().contains('_') => Some("page_token"),
            "nextpagetoken" => Some("pageToken"),
            "nextcursor" => Some("cursor"),
            _ => None,
        };
        let is_link = |text: &str| {
            member.is_in(keys::LINKS) || holder == "links" || (parameter.is_none() && is_url(text))
        };
        match (node.text(), parameter) {
            (Some(text), _) if is_link(&text) => self.offer(link(member.path())),
            (Some(_), Some(parameter)) => self.offer_cursor(member, parameter),
            // An object such as `{"href": null}` leads nowhere.
            _ if node.is_object() && node.members().all(PageNode::is_nothing) => {
                self.has_dead_end = true
            }
            _ if is_everyday_word && standing < Standing::Page => {}
            _ => {
                self.leads.push(member.path());
                self.riddle = self.riddle.take().or(Some(member.path()));
            }
        }
    }

    /// Looks for a token under a key that could as well hold data, or repeat the request.
    fn read_token(&mut self, members: &[Neighbour], standing: Standing) {
        if self.riddle.is_some() || self.has_dead_end {
            return;
        }
        let is_page = standing == Standing::Page;
        // A first page has nothing before it, but a thing that has changed does.
        let has_before = members.iter().any(|it| it.word == "before" && !it.node.is_nothing());
        let is_token = |member: &&Neighbour| match member.node.text() {
            Some(text) if is_page => is_opaque(&text),
            Some(text) => is_opaque(&text) && text.contains(char::is_numeric) && !has_before,
            None if member.node.is_nothing() || !member.node.kind().is_container() => false,
            None => member.word == "continue" || (is_page && member.word != "cursor"),
        };
        let mut candidates =
            members.iter().filter(|it| it.is_in(keys::MAYBE_NEXT) && it.holder() != "cursors");
        self.riddle = candidates.find(is_token).map(Neighbour::path);
    }

    /// Reads a member of `next: {href: …}`, or a list such as `links: [{rel: "next", href: …}]`.
    fn read_link_object(&mut self, member: &Neighbour) {
        let mut steps = member.steps.clone();
        if member.node.is_array() {
            let Some((relation, target)) = member.node.children().find_map(|link| {
                let relation = link.get("rel").or(link.get("relation"))?;
                let target = keys::TARGETS.iter().find_map(|key| link.get(key))?;
                (relation.json() == "\"next\"" && !target.is_nothing())
                    .then_some((relation, target))
            }) else {
                return;
            };
            let literal = Literal::Text("next".to_owned());
            let filter = Filter { steps: vec![Step::key(relation.key())], negated: false, literal };
            steps.extend([Step::Filter(Box::new(filter)), Step::key(target.key())]);
        } else if member.node.is_nothing() {
            return;
        } else if member.word == "after" {
            return self.offer_cursor(member, "after");
        } else if !member.is_in(keys::TARGETS) {
            return;
        }
        let path = Path::absolute(steps);
        self.offer(Some(Found { value: Paging::NextUrl { path: path.clone() }, path }));
    }

    fn offer_cursor(&mut self, member: &Neighbour, parameter: &str) {
        let paging = Paging::Cursor { path: member.path(), parameter: parameter.to_owned() };
        self.offer(Some(member.found(paging)));
    }

    /// The first link wins, since it leaves nothing to guess; without one, the first cursor.
    fn offer(&mut self, way: Option<Found<Paging>>) {
        let rank = |way: &Option<Found<Paging>>| {
            way.as_ref().map(|it| matches!(it.value, Paging::NextUrl { .. }))
        };
        self.leads.extend(way.as_ref().map(|it| it.path.clone()));
        if rank(&way) > rank(&self.way_on) {
            self.way_on = way;
        }
    }

    fn read_counts(&mut self, members: &[Neighbour], steps: &[Step], standing: Standing) {
        let number = |words: &[&str]| {
            members.iter().filter(|it| it.is_in(words)).find_map(|it| Some((it, it.node.number()?)))
        };
        let found = |(member, value): (&Neighbour, u64)| member.found(value);
        self.page_size = number(keys::PAGE_SIZES).map(|(_, size)| size);
        self.page_count = number(keys::PAGE_COUNTS).map(found);
        // Without a size beside it, `count` may be just that.
        self.total = number(keys::TOTALS).or(self.page_size.and(number(&["count"]))).map(found);
        let records = Some(Path::absolute(steps.to_vec())).filter(|_| !steps.is_empty());
        let is_page_count_beside = self.page_count.is_some() && standing == Standing::Page;
        let page = number(keys::PAGE_NUMBERS).or(number(&["number"])
            .filter(|(member, _)| member.holder() == "page" || is_page_count_beside));
        if let Some((member, first)) = page {
            let is_only_a_report =
                member.is_in(&["currentpage", "number"]) || member.holder() == "pageable";
            let parameter = if is_only_a_report { "page" } else { member.node.key() };
            self.counting = first.try_into().ok().map(|it| Paging::by_page(parameter, it, records));
        } else if let Some((member, first)) = number(keys::OFFSETS) {
            self.offset = Some(member.found(first));
            let first = u32::try_from(first).ok();
            self.counting = first.map(|first| {
                Paging::by_offset(member.node.key(), Some(first).filter(|it| *it > 0), records)
            });
        }
    }
}

pub fn is_url(text: &str) -> bool {
    crate::base::place::Place::parse(text).is_http()
        || text.starts_with(['/', '?'])
        || text.split_once('?').is_some_and(|(_, query)| query.contains('='))
}

/// Whether a text could be a token, as opposed to a number, a time or an offset from UTC.
fn is_opaque(text: &str) -> bool {
    let text = text.trim_start_matches("UTC").trim_start_matches("GMT");
    text.chars().any(|c| c.is_alphabetic() && c != 'T' && c != 'Z')
}
