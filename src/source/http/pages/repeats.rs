//! What it means when a page, or a record in it, has come before.

use super::history::Novelty;
use super::{Pages, Reply};
use crate::error::{Error, Result};
use crate::path::Step;
use crate::project::Paging;
use crate::source::http::request::Position;

impl Pages {
    /// Refuses a page that has come before, unless that is how the service ends its pages.
    pub(super) fn is_past_the_end(&mut self, reply: &mut Reply, novelty: Novelty) -> Result<bool> {
        let name = reply.page.name.clone();
        let advice = self.advice();
        if novelty == Novelty::Meets && self.counter.is_some() && !self.counts_from_one()? {
            return Ok(false);
        }
        let overlap_help = match &self.paging {
            Paging::Offset { .. } if self.shown_by.is_some() => Some(&advice[..]),
            Paging::Offset { first: None, .. } => Some(
                "if the service counts from 1, set `first: 1` in `paging`; if its records may repeat, `first: 0`",
            ),
            Paging::Cursor { path, .. } if path.steps.contains(&Step::Each) => {
                Some("the service must send only the records after the cursor")
            }
            _ => None,
        };
        match (novelty, overlap_help) {
            (Novelty::Overlaps | Novelty::Meets, Some(help)) => {
                let cause = format!("{name} repeats a record of the page before it");
                return Err(Error::new(cause).with_help(help));
            }
            // A link that holds the last record's time brings that record again, and then stays.
            (Novelty::Overlaps, None) if self.history.latest_is_old && self.counter.is_none() => {
                return Ok(self.leads_no_further(reply)? && !reply.markers.says_more());
            }
            (Novelty::Empty | Novelty::New | Novelty::Overlaps | Novelty::Meets, _) => {
                return Ok(false);
            }
            (Novelty::Lingers | Novelty::Repeats, _) => {}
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

    /// Whether the service takes the offset 0 for 1, and so has sent a record twice. That happens
    /// only between the first two pages, and asking for the offset 1 shows it.
    fn counts_from_one(&mut self) -> Result<bool> {
        let Paging::Offset { parameter, first: None, .. } = &self.paging else { return Ok(false) };
        if self.history.answers != 2 {
            return Ok(false);
        }
        let ask = self.ask_at(Some(&Position::number(parameter, 1)), true)?;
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
