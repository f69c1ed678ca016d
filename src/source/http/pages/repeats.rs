//! What it means when a page, or a record in it, has come before.

use super::examiner::Examiner;
use super::follow;
use super::history::{History, Novelty};
use super::reply::Reply;
use super::route::PageRoute;
use crate::base::error::{Error, Result};
use crate::base::words::quoted;
use crate::path::Step;
use crate::project::Paging;
use crate::source::http::request::PagingValue;

const AS_THEY_COME: &str = "to take the pages as they come, set `pages_may_overlap: true`";

pub struct RepeatCheck<'a> {
    pub route: &'a PageRoute,
    /// It has the reply in question already.
    pub history: &'a History,
    pub examiner: &'a Examiner,
}

impl RepeatCheck<'_> {
    /// Refuses a page that has come before, unless that is how the service ends its pages.
    pub fn is_past_the_end(&self, reply: &mut Reply, novelty: Novelty) -> Result<bool> {
        match novelty {
            Novelty::Empty => Ok(false),
            Novelty::New => self.ends_with_old_records(reply),
            Novelty::Overlaps | Novelty::Meets => match self.fault_behind_overlap(novelty)? {
                Some(help) => Err(overlaps(reply).with_help(help)),
                None => self.ends_with_old_records(reply),
            },
            Novelty::Lingers | Novelty::Repeats => {
                if self.has_ended(reply, novelty)? && !reply.markers.says_more() {
                    return Ok(true);
                }
                Err(self.route.endless(&reply.page.name))
            }
        }
    }

    /// For a page that has not come before, but some of whose records may have.
    fn ends_with_old_records(&self, reply: &mut Reply) -> Result<bool> {
        // A link that holds the last record's time brings that record again, and then stays.
        let is_old = self.history.latest_is_old && !self.route.counts();
        if is_old && self.leads_no_further(reply)? && !reply.markers.says_more() {
            return Ok(true);
        }
        if self.history.latest_doubles && !self.route.client.http.pages_may_overlap {
            return Err(overlaps(reply).with_help(format!(
                "the source may have changed while it was read, so run again; {AS_THEY_COME}"
            )));
        }
        Ok(false)
    }

    /// For a page that has come before: whether all records have.
    fn has_ended(&self, reply: &mut Reply, novelty: Novelty) -> Result<bool> {
        if let Some(counter) = &self.route.counter {
            return Ok(counter.has_reached_total());
        }
        // A total below what has come counts something else.
        if let Some(total) = &reply.markers.total
            && total.value >= self.history.records
        {
            return Ok(total.value == self.history.records);
        }
        // A cursor that stays, once it has led somewhere, is on the last page.
        Ok(self.leads_no_further(reply)?
            && (novelty == Novelty::Lingers
                || links_from_only_record(self.route, self.history, reply)))
    }

    /// What to set right, if the way that a page begins shows that it was asked for wrongly.
    fn fault_behind_overlap(&self, novelty: Novelty) -> Result<Option<String>> {
        if self.route.client.http.pages_may_overlap {
            return Ok(None);
        }
        match self.route.paging() {
            Paging::Offset { parameter, first: None, .. } => {
                if novelty == Novelty::Meets && !self.counts_from_one(parameter)? {
                    return Ok(None);
                }
                Ok(Some(format!(
                    "if the service counts from 1, set `first: 1` in `paging: Offset(parameter: {}, …)`; {AS_THEY_COME}",
                    quoted(parameter)
                )))
            }
            Paging::Cursor { path, .. } if path.steps.contains(&Step::Each) => {
                Ok(Some("the service must send only the records after the cursor".to_owned()))
            }
            _ => Ok(None),
        }
    }

    /// Whether the service takes the offset 0 for 1, and so has sent a record twice. That happens
    /// only between the first two pages, and asking for the offset 1 shows it.
    fn counts_from_one(&self, parameter: &str) -> Result<bool> {
        if self.history.answers != 2 {
            return Ok(false);
        }
        let answer = self.route.fetch(&self.route.ask_at(&PagingValue::number(parameter, 1))?)?;
        let mut page = self.examiner.reader.page(&answer.content, self.route.paging(), true)?;
        match self.examiner.finder.records_in(&mut page) {
            Some(records) => Ok(self.history.is_first_page(&page, &records)),
            // An answer without records clears up nothing, and leaves the suspicion standing.
            None => Ok(true),
        }
    }

    fn leads_no_further(&self, reply: &mut Reply) -> Result<bool> {
        let next = follow::next_ask(self.route, reply)?;
        Ok(next.is_none_or(|next| next.hash() == reply.ask.hash()))
    }
}

/// Whether all that has come is one record, on a page with room for more. A link that holds
/// that record's time cannot move. A cursor that does not may have been sent the wrong way.
pub fn links_from_only_record(route: &PageRoute, history: &History, reply: &Reply) -> bool {
    let is_link = route.paging().parameter().is_none();
    is_link && history.records == 1 && reply.markers.page_size != Some(1)
}

fn overlaps(reply: &Reply) -> Error {
    Error::new(format!("{} repeats a record of the page before it", reply.page.name))
}
