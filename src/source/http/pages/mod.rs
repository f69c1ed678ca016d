//! Paging: from each answer to the next request.

mod abridge;
mod complaints;
mod counter;
mod cursor;
mod history;
mod keys;
mod link;
mod markers;
mod merge;
mod moved;
mod neighbours;
mod nested;
mod onward;
mod page;
mod records;
mod repeats;
mod standing;
mod surroundings;

pub use merge::merged;
pub use page::{Page, read_whole};

use std::sync::Arc;

use super::answer::{Answer, excerpt};
use super::client::WebClient;
use super::request::{HttpRequest, PagingValue};
use crate::base::error::{Error, Result};
use crate::path::{Path, Step};
use crate::project::{Paging, Reading};
use crate::source::Input;
use counter::Counter;
use history::{History, Novelty, hash};
use markers::Markers;
use moved::FirstLeads;
use records::{Clues, Records};
use standing::Standing;
use surroundings::Surroundings;

/// A service that filters after it has cut its pages may send many that are empty.
const MOST_EMPTY_PAGES: u64 = 100;

pub struct Pages {
    pub client: Arc<WebClient>,
    /// `Auto` gives way to what an answer shows, unless that is a `Link` header.
    paging: Paging,
    /// The key that showed the paging, if it was not set.
    shown_by: Option<Path>,
    /// The request that a step or a short list made; `None` for the source's own.
    start: Option<HttpRequest>,
    /// `None` once the pages have ended.
    next: Option<Ask>,
    /// The request for the latest page that was taken.
    latest: Option<Ask>,
    /// There if the paging counts.
    counter: Option<Counter>,
    history: History,
    first_leads: FirstLeads,
    /// Where the project reads its records.
    entry: Option<Vec<Step>>,
    /// There once a page has had a list of records.
    list: Option<KnownList>,
    /// Whether pages are looked at as they came, rather than as the preprocessor leaves them.
    skips_script: bool,
    /// In how many short lists these pages lie.
    depth: usize,
}

/// A request, with the values for its headers.
#[derive(Clone)]
struct Ask {
    request: HttpRequest,
    variables: Vec<(String, String)>,
}

impl Ask {
    fn hash(&self) -> u64 {
        let HttpRequest { method, url, body, .. } = &self.request;
        hash((method, url, body, &self.variables))
    }
}

struct KnownList {
    /// To each record.
    steps: Vec<Step>,
    /// Another list that could be the records.
    rival: Option<Path>,
    record_keys: Vec<String>,
    surroundings: Surroundings,
}

/// One answer, and what could be made out in it.
struct Reply {
    ask: Ask,
    answer: Answer,
    page: Page,
    records: Option<Records>,
    markers: Markers,
    is_first: bool,
}

impl Pages {
    /// `entry` is where the project reads its records.
    pub fn of_source(client: Arc<WebClient>, entry: Option<Vec<Step>>) -> Pages {
        Pages { entry, ..Pages::new(client.http.paging.clone(), None, client) }
    }

    pub fn new(paging: Paging, start: Option<HttpRequest>, client: Arc<WebClient>) -> Pages {
        Pages {
            client,
            counter: Counter::new(&paging),
            paging,
            shown_by: None,
            start,
            next: None,
            latest: None,
            history: History::default(),
            first_leads: FirstLeads::default(),
            entry: None,
            list: None,
            skips_script: false,
            depth: 0,
        }
    }

    pub fn of_step(client: Arc<WebClient>, paging: Paging, request: HttpRequest) -> Pages {
        Pages::new(paging, Some(request), client)
    }

    fn nested_at(self, depth: usize) -> Pages {
        Pages { depth, ..self }
    }

    /// The paging that the answers have shown.
    pub fn found(&self) -> Option<&Paging> {
        self.shown_by.as_ref().map(|_| &self.paging)
    }

    /// Whether the project leaves the paging to what the answers show.
    fn is_auto(&self) -> bool {
        self.paging == Paging::Auto || self.shown_by.is_some()
    }

    pub fn has_records(&self) -> bool {
        self.list.is_some()
    }

    /// Whether the latest answer is one of several, and has no records.
    pub fn is_at_empty_page(&self) -> bool {
        self.history.empty_in_a_row > 0 && (self.history.answers > 1 || self.next.is_some())
    }

    pub fn next(&mut self) -> Result<Option<Input>> {
        if self.history.answers == 0 {
            self.next = Some(self.first_ask()?);
        }
        while let Some(ask) = self.next.take() {
            self.history.add_request(ask.hash());
            let answer = match self.client.fetch(&ask.request, &ask.variables) {
                Ok(answer) => answer,
                Err(setback) => return self.refused(setback.error, setback.status).map(|()| None),
            };
            let reply = match self.look_into(ask.clone(), answer) {
                Err(_) if self.is_testing_total() => match self.ask_again(ask)? {
                    Some(reply) => reply,
                    None => return Ok(None),
                },
                outcome => outcome?,
            };
            self.latest = Some(reply.ask.clone());
            if let Some(input) = self.take(reply)? {
                return Ok(Some(input));
            }
        }
        Ok(None)
    }

    /// Whether the request is only to see if a total that has been reached counts pages instead.
    /// A service that has no such page may say so in any way.
    fn is_testing_total(&self) -> bool {
        self.is_auto() && self.counter.as_ref().is_some_and(|it| it.total_in_doubt().is_some())
    }

    /// After an answer that is no page: the service may have no such page, or be failing. It has
    /// none if it still gives the page before, and then refuses this one again.
    fn ask_again(&mut self, ask: Ask) -> Result<Option<Reply>> {
        let before = self.latest.clone().expect("a total comes from a page");
        let answer =
            self.client.fetch(&before.request, &before.variables).map_err(|it| it.error)?;
        self.look_into(before, answer)?;
        let answer = self.client.fetch(&ask.request, &ask.variables).map_err(|it| it.error)?;
        let reply = self.look_into(ask, answer).ok();
        self.client.transport.check()?;
        Ok(reply)
    }

    /// Fails with `error`, unless its status only says that the pages have ended.
    fn refused(&self, error: Error, status: Option<u16>) -> Result<()> {
        let Some(status) = status.filter(|_| self.history.answers > 0) else { return Err(error) };
        if self.counter.as_ref().is_some_and(|counter| counter.ends_at(status)) {
            return Ok(());
        }
        if matches!(status, 400 | 404 | 416 | 422) && self.is_testing_total() {
            return Ok(());
        }
        Err(match status {
            400 | 404 | 422 if self.shown_by.is_some() => error.with_help(self.advice()),
            400 | 404 | 416 | 422 if self.counter.is_some() => error.with_help(format!(
                "if that is how the service ends its pages, set `end_status: {status}` in `paging`"
            )),
            _ => error,
        })
    }

    fn look_into(&mut self, ask: Ask, answer: Answer) -> Result<Reply> {
        let is_first = self.history.answers == 0;
        let follows_records = self.list.is_some();
        let mut page = self.parse(&answer.content)?;
        let mut records = self.find_records(&mut page, &answer);
        complaints::check(&mut page, records.as_ref(), &self.client.http.errors, follows_records)?;
        let standing =
            if follows_records { Standing::Page } else { self.standing(&page, records.as_ref()) };
        if standing == Standing::Thing {
            (records, self.list) = (None, None);
        }
        let needs_list = follows_records || self.counter.is_some();
        if needs_list && records.is_none() && !self.is_empty_page(&page) {
            let error = Error::new(format!(
                "{} has no list of records where paging expects one: {}",
                page.name,
                excerpt(&page.tape.text)
            ));
            return Err(if follows_records {
                error
            } else {
                error.with_help("if it is the right answer, name the list with `records`")
            });
        }
        let steps = self.list.as_ref().map_or(&[][..], |list| &list.steps);
        let mut markers = Markers::read(&page, records.as_ref(), steps, standing);
        if records.is_some() {
            markers.read_headers(&answer.headers);
        }
        Ok(Reply { ask, answer, page, records, markers, is_first })
    }

    /// How to take an answer, until one has had records.
    fn standing(&self, page: &Page, records: Option<&Records>) -> Standing {
        let by_looks = Standing::of(page, records);
        let is_set = !matches!(self.paging, Paging::Auto | Paging::Off);
        if self.counter.is_some() || (is_set && by_looks >= Standing::Unsure) {
            return Standing::Page;
        }
        if by_looks >= Standing::Unsure || (by_looks == Standing::Thing && !is_set) {
            return by_looks;
        }
        // Links may lead from one thing to the next, whose lists may be alike, empty or absent.
        let sure = Markers::read(page, records, &[], Standing::Named);
        if sure.more.is_none() && sure.sign_of_more().is_none() {
            return Standing::Thing;
        }
        if is_set { Standing::Page } else { Standing::Named }
    }

    /// Whether a page without the list is just empty.
    fn is_empty_page(&self, page: &Page) -> bool {
        match &self.list {
            Some(list) => list.surroundings.explain(page.root()),
            None => Surroundings::default().explain(page.root()),
        }
    }

    fn parse(&mut self, content: &Input) -> Result<Page> {
        if content.size == Some(0) {
            return Ok(Page::blank(&content.name));
        }
        // A path that picks among a list's items needs them all.
        let picks_items = match &self.paging {
            Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
                path.steps.iter().any(|step| matches!(step, Step::Position(_)))
            }
            Paging::Offset { records, .. } | Paging::Page { records, .. } => {
                records.as_ref().is_some_and(|it| it.steps.iter().rev().skip(1).any(Step::is_list))
            }
            _ => false,
        };
        // A script often keeps only the records, and drops what leads to the next page.
        let has_script = self.client.reading.preprocessor.is_some();
        if self.history.answers == 0 && has_script && self.paging == Paging::Auto {
            let makes_link = self.read(content, true).is_ok_and(|page| {
                ["@odata.nextLink", "@nextLink"].iter().any(|key| page.root().get(key).is_some())
            });
            self.skips_script = !makes_link;
            if self.skips_script && self.read(content, true).is_err() {
                // It takes the script to make JSON of it.
                self.skips_script = false;
            }
        }
        let needs_json = self.list.is_some()
            || !matches!(self.paging, Paging::Auto | Paging::Off | Paging::HeaderCursor { .. });
        match self.read(content, !picks_items) {
            // It may be JSON Lines or an archive; if it is broken, the engine will say so better.
            Err(_) if !needs_json => Ok(Page::blank(&content.name)),
            outcome => outcome,
        }
    }

    fn read(&self, content: &Input, may_abridge: bool) -> Result<Page> {
        if !self.skips_script {
            return Page::read(&self.client, content, &self.client.reading, may_abridge);
        }
        let reading = Reading { preprocessor: None, ..self.client.reading.clone() };
        Page::read(&self.client, &content.unconverted(), &reading, may_abridge)
    }

    /// The records of a page that this has given.
    fn records_in(&self, page: &mut Page) -> Option<Records> {
        let list = self.list.as_ref()?;
        Records::at(page, &list.steps)
            .or_else(|| Records::lone(page, &list.steps, &list.record_keys))
    }

    /// The way to the first page's list may have led through an id or a date, which no later page
    /// has. A list is then the same if its records are of the same kind.
    fn records_elsewhere(&self, page: &mut Page, answer: &Answer) -> Option<Records> {
        let known = self.list.as_ref().filter(|_| !matches!(self.paging, Paging::Offset { .. }))?;
        let guess = records::guess(page, &Clues { entry: None, cursor: &[], url: &answer.url })?;
        let records = Records::at(page, &guess.steps)?;
        let first = page.node(*records.held.first()?);
        let has_known_keys = known.record_keys.iter().all(|key| first.get(key).is_some());
        let is_alike = has_known_keys && first.is_object() != known.record_keys.is_empty();
        let is_keyed = guess.steps.last() == Some(&Step::Members);
        let is_through_id =
            is_keyed && known.steps.starts_with(&guess.steps[..guess.steps.len() - 1]);
        ((is_alike && guess.steps.len() == known.steps.len()) || is_through_id).then_some(records)
    }

    fn find_records(&mut self, page: &mut Page, answer: &Answer) -> Option<Records> {
        if self.list.is_some() {
            return self.records_in(page).or_else(|| self.records_elsewhere(page, answer));
        }
        let (stated, cursor) = match &self.paging {
            Paging::Offset { records, .. } | Paging::Page { records, .. } => {
                (records.as_ref(), &[][..])
            }
            Paging::NextUrl { path } | Paging::Cursor { path, .. } => (None, &path.steps[..]),
            _ => (None, &[][..]),
        };
        let clues = Clues { entry: self.entry.as_deref(), cursor, url: &answer.url };
        let (steps, rival) = match stated {
            Some(path) => (Path::absolute(path.steps.clone()).list_steps(), None),
            None => match records::guess(page, &clues) {
                Some(guess) => (guess.steps, guess.rival),
                None => (self.entry.clone().filter(|_| self.counter.is_some())?, None),
            },
        };
        let records = Records::at(page, &steps).or_else(|| Records::lone(page, &steps, &[]))?;
        let first_record = records.held.first().map(|token| page.node(*token));
        let keys = first_record.iter().flat_map(|it| it.members()).map(|it| it.key().to_owned());
        self.list = Some(KnownList {
            surroundings: Surroundings::of(page, &records, &steps),
            steps,
            rival,
            record_keys: keys.collect(),
        });
        Some(records)
    }

    /// Sets the next request. Gives the answer, unless it adds nothing to those before it.
    fn take(&mut self, mut reply: Reply) -> Result<Option<Input>> {
        let content = reply.answer.content.clone();
        let has_content = content.size != Some(0);
        let novelty = match &reply.records {
            Some(records) => self.history.add_records(&reply.page, records),
            None if !has_content || self.list.is_some() => self.history.add_empty(),
            None if reply.page.root().is_object() && self.is_empty_page(&reply.page) => {
                self.history.add_empty()
            }
            None => self.history.add_content(&content)?,
        };
        if self.is_past_the_end(&mut reply, novelty)? {
            return Ok(None);
        }
        self.next = self.onward(&mut reply, novelty)?;
        if self.next.is_some() && self.history.empty_in_a_row >= MOST_EMPTY_PAGES {
            return Err(Error::new(format!(
                "{MOST_EMPTY_PAGES} pages in a row had no records, and {} still leads on",
                content.name
            ))
            .with_help(
                "if the service leads on from every page, use `Page` or `Offset` as its `paging`",
            ));
        }
        let is_whole_source = reply.is_first && self.start.is_none() && self.next.is_none();
        let is_wanted = match novelty {
            // "No content" is a page without records; only as the whole source is it an error.
            Novelty::Empty if !has_content => is_whole_source,
            // Where the page itself is the list, anything else would be taken for a record.
            Novelty::Empty if reply.records.is_none() && self.list.is_some() => {
                let is_wrapped = self.list.as_ref().is_some_and(|list| list.steps.len() > 1);
                is_wrapped && self.counter.is_none() && !reply.page.root().is_nothing()
            }
            Novelty::Empty => reply.is_first || self.counter.is_none(),
            _ => true,
        };
        if !is_wanted {
            return Ok(None);
        }
        self.with_whole_lists(&reply).map(Some)
    }

    fn advice(&self) -> String {
        match (&self.shown_by, self.paging.parameter()) {
            (Some(key), Some(parameter)) => format!(
                "the parameter `{parameter}` was a guess from `{key}`; set `paging` as the service's documentation says"
            ),
            _ => "check `paging` against the service's documentation".to_owned(),
        }
    }

    /// The answer, with the rest of every list in it that the service has cut short.
    fn with_whole_lists(&self, reply: &Reply) -> Result<Input> {
        let (content, allowed) = (&reply.answer.content, &self.client.http.partial_lists);
        let paged = reply.records.as_ref().map(|records| records.list);
        if self.paging == Paging::Off || nested::find(&reply.page, paged, allowed).is_empty() {
            return Ok(content.clone());
        }
        let mut page = self.read(content, false)?;
        let paged = self.records_in(&mut page).map(|records| records.list);
        let lists = nested::find(&page, paged, allowed);
        let text = nested::completed(&self.client, &page, &reply.answer.url, &lists, self.depth)?;
        if self.skips_script {
            // The script has yet to see it. The mark says that it is UTF-8 by now.
            let marked = ["\u{feff}".as_bytes(), &text].concat();
            return self.client.store.put(&content.name, &mut &marked[..]);
        }
        Ok(self.client.store.put(&content.name, &mut &text[..])?.into_converted())
    }

    fn first_ask(&self) -> Result<Ask> {
        let position = PagingValue::first(&self.paging, &self.client.variables);
        self.ask_at(position.as_ref(), self.counter.is_some())
    }

    /// The first request again, at `position`. Unless the request has a placeholder for that, it
    /// goes into the query, if `is_due`: a first page has no cursor.
    fn ask_at(&self, position: Option<&PagingValue>, is_due: bool) -> Result<Ask> {
        let WebClient { http, variables, .. } = &*self.client;
        let mut request = match &self.start {
            Some(request) => request.clone(),
            None => HttpRequest::first(http, variables, position)?,
        };
        if let Some(position) = position.filter(|it| is_due && !self.has_placeholder(&it.name)) {
            request.set_parameter(&position.name, &position.text);
        }
        Ok(Ask { request, variables: PagingValue::among(position, variables) })
    }

    fn has_placeholder(&self, name: &str) -> bool {
        self.start.is_none() && self.client.http.uses(name)
    }
}
