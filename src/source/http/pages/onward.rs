//! The request that follows an answer.

use super::counter::Counter;
use super::cursor::{self, Lead};
use super::history::Novelty;
use super::markers::Found;
use super::moved::FirstLeads;
use super::{Ask, MOST_EMPTY_PAGES, Pages, Reply, keys, link};
use crate::base::error::{Error, Result};
use crate::base::template::mentions;
use crate::base::words::quoted;
use crate::path::{Path, Step};
use crate::project::Paging;
use crate::source::http::answer::header_text;
use crate::source::http::request::{HttpRequest, PagingValue, is_json, parse_url};

impl Pages {
    /// `None` at the end.
    pub(super) fn onward(&mut self, reply: &mut Reply, novelty: Novelty) -> Result<Option<Ask>> {
        if reply.is_first {
            self.first_leads = FirstLeads::of(reply);
        }
        if self.paging == Paging::Auto && reply.is_first && reply.next_link().is_none() {
            self.adopt_shown_paging(reply)?;
        }
        if self.counter.is_some() {
            return self.by_count(reply);
        }
        let Some(next) = self.by_link_or_cursor(reply)? else { return Ok(None) };
        let stays = next.hash() == reply.ask.hash();
        let total = reply.markers.total.as_ref().map(|total| total.value);
        // A total of 0 may count only the page's own records, so it is the last thing to be believed.
        let is_credible =
            self.history.records > 0 || self.history.empty_in_a_row >= MOST_EMPTY_PAGES;
        let has_all = is_credible && total == Some(self.history.records);
        if novelty == Novelty::Empty && (stays || has_all) && !reply.markers.says_more() {
            return Ok(None);
        }
        // A cursor may stay while the service keeps the place itself, so it is sent again.
        let is_first_link = reply.is_first && self.paging.parameter().is_none();
        let may_stay = stays && (!is_first_link || self.links_from_only_record(reply));
        if !self.history.add_request(next.hash()) && !may_stay {
            return Err(self.repeats(&next.request.to_string()));
        }
        Ok(Some(next))
    }

    /// Takes up the paging that the first answer shows. It is an error if that tells of more but
    /// shows no way to it.
    fn adopt_shown_paging(&mut self, reply: &Reply) -> Result<()> {
        let markers = &reply.markers;
        if markers.says_end() {
            return Ok(());
        }
        if let Some(way) = &markers.way_on {
            (self.paging, self.shown_by) = (way.value.clone(), Some(way.path.clone()));
            return Ok(());
        }
        if let Some((paging, key)) = reply.counting_to_more() {
            (self.counter, self.paging, self.shown_by) = (Counter::new(&paging), paging, Some(key));
            return Ok(());
        }
        let header = reply.records.as_ref().and(cursor::header_about_next(&reply.answer.headers));
        match markers.sign_of_more().map(Path::to_string).or(header) {
            Some(key) => Err(reply.more_follows(&key).with_help(
                "set `paging` in the source, such as `Cursor(path: …, parameter: …)`; `Off`, or `--paging off`, reads one page",
            )),
            None => Ok(()),
        }
    }

    fn by_count(&mut self, reply: &Reply) -> Result<Option<Ask>> {
        let rival = self.list.as_ref().and_then(|list| Some((&list.steps, list.rival.as_ref()?)));
        if let (Paging::Offset { .. }, Some((steps, rival))) = (&self.paging, rival) {
            return Err(Error::new(format!(
                "{} has the lists `{}` and `{rival}`, and an offset can count only one",
                reply.page.name,
                Path::absolute(steps.clone())
            ))
            .with_help("name it in `paging`, as in `Offset(parameter: …, records: …)`"));
        }
        let counter = self.counter.as_mut().expect("only paging that counts comes here");
        reply.count_into(counter);
        // Paging that is set reads on to an empty page, since a total may be capped.
        let is_sure = counter.total_in_doubt().is_none();
        if self.shown_by.is_some() && counter.has_reached_total() && is_sure {
            return Ok(None);
        }
        match counter.onward(&reply.page.name, &reply.markers)? {
            Some(position) => self.ask_at(Some(&position), true).map(Some),
            None => Ok(None),
        }
    }

    pub(super) fn by_link_or_cursor(&self, reply: &mut Reply) -> Result<Option<Ask>> {
        if self.paging == Paging::Off || reply.markers.says_end() {
            return Ok(None);
        }
        let mut meant = None;
        match &self.paging {
            Paging::Auto => match reply.next_link() {
                Some((url, true)) => return self.link(reply, &url).map(Some),
                Some((_, false)) => return Ok(None),
                // A service that links in its headers may also do so in its bodies.
                None => {
                    if let Some(Paging::NextUrl { path }) =
                        reply.markers.way_on.as_ref().map(|way| way.value.clone())
                        && let Lead::At(token) = Lead::find(&mut reply.page, &path)
                    {
                        return self.link_at(reply, token, &path).map(Some);
                    }
                }
            },
            Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
                let parameter = self.paging.parameter();
                match (Lead::find(&mut reply.page, path), parameter) {
                    (Lead::At(token), None) => return self.link_at(reply, token, path).map(Some),
                    (Lead::At(token), Some(name)) => {
                        return self.cursor_at(reply, token, path, name);
                    }
                    (Lead::Absent, _) if reply.is_first => {
                        let Reply { page, records, .. } = &*reply;
                        let is_link = parameter.is_none();
                        let slip = cursor::probably_meant(page, records.as_ref(), path, is_link);
                        meant = slip.or_else(|| reply.any_sign_of_more()).map(|it| it.to_string());
                    }
                    (Lead::Absent | Lead::Empty, _) => {}
                }
            }
            Paging::HeaderCursor { header, parameter } => {
                let headers = &reply.answer.headers;
                if let Some(text) = header_text(headers, header) {
                    return self.with_cursor(PagingValue {
                        name: parameter.clone(),
                        json: quoted(&text),
                        text,
                    });
                }
                if reply.is_first && !headers.contains_key(header) {
                    meant = cursor::header_probably_meant(headers, header)
                        .or_else(|| reply.any_sign_of_more().map(|it| it.to_string()));
                }
            }
            Paging::Off | Paging::Offset { .. } | Paging::Page { .. } => {
                unreachable!("these follow no link or cursor")
            }
        }
        if let Some(next) = self.by_moved_lead(reply)? {
            return Ok(Some(next));
        }
        if let Some(key) = reply.markers.unfinished.as_ref().filter(|_| self.is_auto()) {
            return Err(reply.more_follows(&key.to_string()).with_help(
                "set `paging` in the source, such as `NextUrl(path: …)`; `Off`, or `--paging off`, reads one page",
            ));
        }
        let flag = reply.markers.more.as_ref().filter(|it| it.value).map(|it| it.path.to_string());
        match meant.or(flag) {
            Some(key) => Err(reply.more_follows(&key).with_help(match &self.paging {
                Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
                    format!("it has nothing at `{path}`, where `paging` looks")
                }
                Paging::HeaderCursor { header, .. } => {
                    format!("it has no header `{header}`, where `paging` looks")
                }
                _ => self.advice(),
            })),
            None => Ok(None),
        }
    }

    pub(super) fn link_at(&self, reply: &Reply, token: u32, path: &Path) -> Result<Ask> {
        self.link(reply, &cursor::text_of(reply.page.node(token), &reply.page, path)?)
    }

    pub(super) fn link(&self, reply: &Reply, url: &str) -> Result<Ask> {
        let request = HttpRequest::get(parse_url(url, Some(&reply.answer.url))?);
        self.client.origins.check_link(&reply.ask.request.url, &request.url)?;
        Ok(Ask { request, variables: reply.ask.variables.clone() })
    }

    pub(super) fn cursor_at(
        &self,
        reply: &Reply,
        token: u32,
        path: &Path,
        name: &str,
    ) -> Result<Option<Ask>> {
        let value = reply.page.node(token);
        if value.word() == "nextcursor" && value.is_end_number() {
            return Ok(None);
        }
        let body = self.client.http.body.as_deref().filter(|_| self.start.is_none());
        let goes_into_json = body.is_some_and(|body| is_json(body) && mentions(body, name));
        if !(value.kind().is_container() && goes_into_json) {
            cursor::text_of(value, &reply.page, path)?;
        }
        self.with_cursor(cursor::position(name, value))
    }

    fn with_cursor(&self, mut position: PagingValue) -> Result<Option<Ask>> {
        // Where the first cursor is a number, the body has a number's place for it.
        let first = PagingValue::first(&self.paging, &self.client.variables);
        let is_number = |text: &str| text.parse::<serde_json::Number>().is_ok();
        if first.is_some_and(|first| is_number(&first.json)) && is_number(&position.text) {
            position.json.clone_from(&position.text);
        }
        self.ask_at(Some(&position), true).map(Some)
    }
}

impl Reply {
    /// The target of the `Link` header's next link, and whether there are records behind it.
    pub(super) fn next_link(&self) -> Option<(String, bool)> {
        let url = &self.answer.url;
        let header = header_text(&self.answer.headers, "link")?;
        let link = link::next(&header, |anchor| url.join(anchor).is_ok_and(|it| it == *url))?;
        Some((link.target.to_owned(), link.has_results))
    }

    fn count_into(&self, counter: &mut Counter) {
        let records = self.records.as_ref().map_or(0, |records| records.count);
        let size = self.asked(keys::PAGE_SIZES).map(|(_, size)| size.into());
        counter.add_page(records, &self.markers, size);
    }

    /// The request's parameter that is one of `words` and holds a number.
    fn asked(&self, words: &[&str]) -> Option<(String, u32)> {
        let mut query = self.ask.request.url.query_pairs();
        let (name, value) = query.find(|(name, _)| words.contains(&&*keys::word(name)))?;
        Some((name.into_owned(), value.parse().ok()?))
    }

    /// The paging that an offset or page number in the request calls for.
    fn asked_counting(&self) -> Option<Paging> {
        self.records.as_ref()?;
        if let Some((name, first)) = self.asked(keys::PAGE_NUMBERS) {
            return Some(Paging::by_page(&name, first, None));
        }
        let (name, first) = self.asked(keys::OFFSETS)?;
        Some(Paging::by_offset(&name, Some(first).filter(|it| *it > 0), None))
    }

    /// For a first page that has an offset or number and is not the last: the paging for it,
    /// and the key that shows that there is more.
    fn counting_to_more(&self) -> Option<(Paging, Path)> {
        let paging = self.markers.counting.clone().or_else(|| self.asked_counting())?;
        let flag = self.markers.more.as_ref().filter(|it| it.value);
        // As often as not, `start` is a time. Only a total shows that it counts records.
        let sign = flag.filter(|_| paging.parameter() != Some("start")).map(|it| &it.path);
        if let Some(offset) = self.offset_of_next_page() {
            let total = self.markers.total.as_ref().filter(|total| total.value > offset.value);
            let key = total.map(|total| &total.path).or(sign)?;
            let parameter = paging.parameter()?.to_owned();
            return Some((Paging::Cursor { path: offset.path.clone(), parameter }, key.clone()));
        }
        let mut counter = Counter::new(&paging)?;
        self.count_into(&mut counter);
        let by_count = counter.count_of_more().or(counter.total_in_doubt());
        let by_count = by_count.filter(|_| !self.markers.has_dead_end);
        let key = by_count.map(|count| &count.path).or(sign)?;
        Some((paging, key.clone()))
    }

    /// Some services state where the next page begins, not where this one does. Their first page
    /// has an offset that is neither the start nor what was asked for.
    fn offset_of_next_page(&self) -> Option<&Found<u64>> {
        let offset = self.markers.offset.as_ref()?;
        let has_one_record = self.records.as_ref().is_some_and(|records| records.count == 1);
        let key = offset.path.steps.last().and_then(Step::as_key);
        // Services that count from 1 have other names for it.
        let is_start =
            offset.value == 0 || (offset.value == 1 && !(has_one_record && key == Some("offset")));
        let was_asked =
            self.asked(keys::OFFSETS).is_some_and(|(_, asked)| u64::from(asked) == offset.value);
        (!is_start && !was_asked).then_some(offset)
    }

    /// The key by which a first page tells of more, in whatever way.
    fn any_sign_of_more(&self) -> Option<Path> {
        if self.markers.says_end() {
            return None;
        }
        self.markers.sign_of_more().cloned().or_else(|| Some(self.counting_to_more()?.1))
    }

    pub(super) fn more_follows(&self, key: &str) -> Error {
        Error::new(format!(
            "`{key}` in {} says that more records follow, but the way to them is not known",
            self.page.name
        ))
    }
}
