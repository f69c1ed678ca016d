//! Paging by offset or page number: what to ask for next, and where the records end.

use super::markers::{Found, Markers};
use crate::base::error::{Error, Result};
use crate::base::words::{counted, grouped};
use crate::project::Paging;
use crate::source::http::request::PagingValue;

pub struct Counter {
    parameter: String,
    counts_pages: bool,
    first: u64,
    end_status: Option<u16>,
    inexact_total: bool,
    /// The offset or number of the next request.
    next: u64,
    /// How many records have come: in all, on the latest page, and on the fullest.
    read: u64,
    latest: u64,
    fullest: u64,
    /// What the service has last said. A page that is silent changes only the last two.
    total: Option<Found<u64>>,
    page_count: Option<Found<u64>>,
    /// The size of a page by the service's own word, or 0.
    stated_size: u64,
    page_size: Option<u64>,
    says_more: bool,
    has_dead_end: bool,
}

impl Counter {
    /// `None` unless `paging` counts.
    pub fn new(paging: &Paging) -> Option<Counter> {
        let (Paging::Offset { parameter, end_status, inexact_total, .. }
        | Paging::Page { parameter, end_status, inexact_total, .. }) = paging
        else {
            return None;
        };
        let first = paging.first_number()?;
        Some(Counter {
            parameter: parameter.clone(),
            counts_pages: matches!(paging, Paging::Page { .. }),
            first,
            end_status: *end_status,
            inexact_total: *inexact_total,
            next: first,
            read: 0,
            latest: 0,
            fullest: 0,
            total: None,
            page_count: None,
            stated_size: 0,
            page_size: None,
            says_more: false,
            has_dead_end: false,
        })
    }

    /// `asked_size` is the size of page that the request asked for.
    pub fn add_page(&mut self, records: u64, markers: &Markers, asked_size: Option<u64>) {
        self.next += if self.counts_pages { 1 } else { records };
        self.read += records;
        self.latest = records;
        self.fullest = self.fullest.max(records);
        self.total = markers.total.clone().or(self.total.take());
        self.page_count = markers.page_count.clone().or(self.page_count.take());
        self.stated_size = markers.page_size.unwrap_or(self.stated_size);
        // A service may send less than it was asked for on every page, as a second one shows.
        let is_only_page = self.read == records;
        self.page_size = markers.page_size.or(asked_size).filter(|_| is_only_page);
        self.says_more = markers.says_more();
        self.has_dead_end = markers.has_dead_end && markers.sign_of_more().is_none();
    }

    /// The key whose count shows that records are still to come.
    pub fn count_of_more(&self) -> Option<&Found<u64>> {
        self.total_ahead().or(self.pages_ahead()).or(self.total_of_pages_ahead())
    }

    /// The total, if more would follow were it a count of pages.
    fn total_beyond_page(&self) -> Option<&Found<u64>> {
        if !self.counts_pages || self.page_count.is_some() || self.has_dead_end {
            return None;
        }
        self.total.as_ref().filter(|total| self.pages_covered() < total.value)
    }

    fn is_latest_full(&self) -> bool {
        self.latest > 0 && self.latest >= self.fullest.max(self.stated_size)
    }

    /// A total that is less than the records so far does not count them. It may count only the
    /// page's own, and then a short page is the last.
    fn total_of_pages_ahead(&self) -> Option<&Found<u64>> {
        let total = self.total_beyond_page().filter(|total| total.value < self.read)?;
        let may_be_other_count = self.inexact_total || total.value == self.latest;
        (self.is_latest_full() || !may_be_other_count).then_some(total)
    }

    /// The total, if it fits both the records so far and a count of pages with more to come. Only
    /// the next page can tell which it is.
    pub fn total_in_doubt(&self) -> Option<&Found<u64>> {
        let total = self.total_beyond_page()?;
        (total.value == self.read && self.is_latest_full() && !self.says_more).then_some(total)
    }

    fn pages_covered(&self) -> u64 {
        self.next.saturating_sub(self.first.min(1))
    }

    fn total_ahead(&self) -> Option<&Found<u64>> {
        // Where the project starts further on, it is not known whether the service counts from 0
        // or from 1, so this errs towards one more request.
        let covered = match self.first {
            0 | 1 => self.read,
            first if self.counts_pages => (first - 1).saturating_mul(self.fullest) + self.read,
            first => first - 1 + self.read,
        };
        self.total.as_ref().filter(|total| covered < total.value)
    }

    fn pages_ahead(&self) -> Option<&Found<u64>> {
        let covered = self.pages_covered();
        self.page_count.as_ref().filter(|count| self.counts_pages && covered < count.value)
    }

    /// Whether the service has said how much there is, and all of it has come.
    pub fn has_reached_total(&self) -> bool {
        let is_stated = self.total.is_some() || (self.counts_pages && self.page_count.is_some());
        is_stated && self.count_of_more().is_none() && !self.says_more
    }

    /// What to ask for after the latest page, named `page`; `None` at the end.
    pub fn onward(&self, page: &str, markers: &Markers) -> Result<Option<PagingValue>> {
        let has_pages_ahead = self.pages_ahead().or(self.total_of_pages_ahead()).is_some();
        let skips_gap = self.counts_pages && (self.says_more || has_pages_ahead);
        if !markers.says_end() && (self.latest > 0 || skips_gap) {
            return Ok(Some(PagingValue::number(&self.parameter, self.next)));
        }
        if let Some(flag) = markers.more.as_ref().filter(|it| it.value) {
            return Err(Error::new(format!(
                "{page} has no records to count on from, but `{}` says that more follow",
                flag.path
            )));
        }
        // An offset of 1 may have been meant to pass over one record.
        let passed_over = if self.counts_pages { 0 } else { self.first };
        let missed = self.total.as_ref().filter(|total| self.read + passed_over < total.value);
        match missed {
            Some(total) if self.first <= 1 && !self.inexact_total => Err(Error::new(format!(
                "the pages end at {page} after {}, but `{}` says that there are {}",
                counted(self.read, "record"),
                total.path,
                grouped(total.value)
            ))
            .with_help("check `first` in `paging`; if the total is an estimate or no count, set `inexact_total: true` there")),
            _ => Ok(None),
        }
    }

    /// Whether a refusal with `status` only means that the page before was the last.
    pub fn ends_at(&self, status: u16) -> bool {
        if self.next == self.first {
            return false;
        }
        if self.end_status == Some(status) {
            return true;
        }
        let expects_more =
            self.says_more || (self.count_of_more().is_some() && !self.inexact_total);
        let was_short = self.latest < self.page_size.unwrap_or(0).max(self.fullest);
        // A total below what has come counts something else, such as the page's own records.
        let is_other_count = self.total.as_ref().is_some_and(|total| total.value < self.read);
        let is_at_total = self.has_reached_total() && !is_other_count;
        matches!(status, 400 | 404)
            && !expects_more
            && (was_short || is_at_total || self.has_dead_end)
    }
}
