//! What it means when a page, or a record in it, has come before.

use super::history::Novelty;
use super::{Pages, Reply};
use crate::base::error::{Error, Result};
use crate::base::words::quoted;
use crate::path::Step;
use crate::project::Paging;
use crate::source::http::request::PagingValue;

const AS_THEY_COME: &str = "to take the pages as they come, set `pages_may_overlap: true`";

impl Pages {
    /// Refuses a page that has come before, unless that is how the service ends its pages.
    pub(super) fn is_past_the_end(&mut self, reply: &mut Reply, novelty: Novelty) -> Result<bool> {
        let name = reply.page.name.clone();
        match novelty {
            Novelty::Empty => return Ok(false),
            Novelty::New | Novelty::Overlaps | Novelty::Meets => {
                if let Some(help) = self.fault_behind_overlap(novelty)? {
                    return Err(overlaps(&name).with_help(help));
                }
                // A link that holds the last record's time brings that record again, and then stays.
                let is_old = self.history.latest_is_old && self.counter.is_none();
                if is_old && self.leads_no_further(reply)? && !reply.markers.says_more() {
                    return Ok(true);
                }
                if self.history.latest_doubles && !self.client.http.pages_may_overlap {
                    return Err(overlaps(&name).with_help(format!(
                        "the source may have changed while it was read, so run again; {AS_THEY_COME}"
                    )));
                }
                return Ok(false);
            }
            Novelty::Lingers | Novelty::Repeats => {}
        }
        let has_ended = match &self.counter {
            Some(counter) => counter.has_reached_total(),
            None => match reply.markers.total.as_ref().map(|total| total.value) {
                Some(total) if total >= self.history.records => total == self.history.records,
                // A cursor that stays, once it has led somewhere, is on the last page.
                _ => {
                    self.leads_no_further(reply)?
                        && (novelty == Novelty::Lingers || self.links_from_only_record(reply))
                }
            },
        };
        if has_ended && !reply.markers.says_more() { Ok(true) } else { Err(self.repeats(&name)) }
    }

    /// What to set right, if the way that a page begins shows that it was asked for wrongly.
    fn fault_behind_overlap(&mut self, novelty: Novelty) -> Result<Option<String>> {
        let is_offset = matches!(self.paging, Paging::Offset { .. });
        if novelty == Novelty::New
            || self.client.http.pages_may_overlap
            || (novelty == Novelty::Meets && is_offset && !self.counts_from_one()?)
        {
            return Ok(None);
        }
        Ok(match &self.paging {
            Paging::Offset { parameter, first: None, .. } => Some(format!(
                "if the service counts from 1, set `first: 1` in `paging: Offset(parameter: {}, …)`; {AS_THEY_COME}",
                quoted(parameter)
            )),
            Paging::Cursor { path, .. } if path.steps.contains(&Step::Each) => {
                Some("the service must send only the records after the cursor".to_owned())
            }
            _ => None,
        })
    }

    /// Whether the service takes the offset 0 for 1, and so has sent a record twice. That happens
    /// only between the first two pages, and asking for the offset 1 shows it.
    fn counts_from_one(&mut self) -> Result<bool> {
        let Paging::Offset { parameter, first: None, .. } = &self.paging else { return Ok(false) };
        if self.history.answers != 2 {
            return Ok(false);
        }
        let ask = self.ask_at(Some(&PagingValue::number(parameter, 1)), true)?;
        let answer = self.client.fetch(&ask.request, &ask.variables).map_err(|it| it.error)?;
        let mut page = self.parse(&answer.content)?;
        let records = self.records_in(&mut page);
        // An answer without records clears up nothing, and leaves the suspicion standing.
        Ok(records.is_none_or(|records| self.history.is_first_page(&page, &records)))
    }

    /// Whether all that has come is one record, on a page with room for more. A link that holds
    /// that record's time cannot move. A cursor that does not may have been sent the wrong way.
    pub(super) fn links_from_only_record(&self, reply: &Reply) -> bool {
        let is_link = self.paging.parameter().is_none();
        is_link && self.history.records == 1 && reply.markers.page_size != Some(1)
    }

    fn leads_no_further(&self, reply: &mut Reply) -> Result<bool> {
        let next = self.by_link_or_cursor(reply)?;
        Ok(next.is_none_or(|next| next.hash() == reply.ask.hash()))
    }

    pub(super) fn repeats(&self, page: &str) -> Error {
        Error::new(format!("{page} repeats an earlier page, so paging would never end"))
            .with_help(self.advice())
    }
}

fn overlaps(page: &str) -> Error {
    Error::new(format!("{page} repeats a record of the page before it"))
}
