//! Looks into each answer: for its records, for a failure, and for what it says about further pages.

use super::complaints;
use super::markers::Markers;
use super::page::Page;
use super::reader::PageReader;
use super::record_finder::RecordFinder;
use super::records::Records;
use super::reply::Reply;
use super::route::{Ask, PageRoute};
use super::standing::Standing;
use crate::base::error::{Error, Result};
use crate::project::Paging;
use crate::source::http::answer::{Answer, excerpt};
use crate::source::http::client::WebClient;

pub struct Examiner {
    pub reader: PageReader,
    pub finder: RecordFinder,
}

impl Examiner {
    /// Fails if the answer tells of a failure, or is no page where one is due.
    pub fn examine(
        &mut self,
        route: &PageRoute,
        ask: Ask,
        answer: Answer,
        is_first: bool,
    ) -> Result<Reply> {
        let follows_records = self.finder.known().is_some();
        let mut page = if is_first {
            self.reader.first_page(&answer.content, route.paging())?
        } else {
            self.reader.page(&answer.content, route.paging(), follows_records)?
        };
        let mut records = self.finder.find(&mut page, &answer.url, route.paging());
        let WebClient { http, secrets, .. } = &*route.client;
        complaints::check(&mut page, records.as_ref(), &http.errors, follows_records, secrets)?;

        let standing =
            if follows_records { Standing::Page } else { standing(route, &page, records.as_ref()) };
        if standing == Standing::Thing {
            records = None;
            self.finder.forget();
        }
        let needs_list = follows_records || route.counts();
        if needs_list && records.is_none() && !self.finder.is_empty_page(&page) {
            let error = Error::new(format!(
                "{} has no list of records where paging expects one: {}",
                page.name,
                excerpt(&page.tape.text, secrets)
            ));
            if follows_records {
                return Err(error);
            }
            return Err(error.with_help("if it is the right answer, name the list with `records`"));
        }

        let steps = self.finder.known().map_or(&[][..], |list| &list.steps);
        let mut markers = Markers::read(&page, records.as_ref(), steps, standing);
        if records.is_some() {
            markers.read_headers(&answer.headers);
        }
        Ok(Reply { ask, answer, page, records, markers, is_first })
    }
}

/// How to take an answer, until one has had records. Paging that is set counts for its being a page.
fn standing(route: &PageRoute, page: &Page, records: Option<&Records>) -> Standing {
    if route.counts() {
        return Standing::Page;
    }
    let is_set = !matches!(route.paging(), Paging::Auto | Paging::Off);
    let by_looks = Standing::of(page, records);
    if by_looks >= Standing::Unsure {
        return if is_set { Standing::Page } else { by_looks };
    }
    if by_looks == Standing::Thing && !is_set {
        return Standing::Thing;
    }
    // Links may lead from one thing to the next, whose lists may be alike, empty or absent.
    let sure = Markers::read(page, records, &[], Standing::Named);
    if sure.more.is_none() && sure.sign_of_more().is_none() {
        return Standing::Thing;
    }
    if is_set { Standing::Page } else { Standing::Named }
}
