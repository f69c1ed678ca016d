//! Paging by offset or page number: what to ask for next, and where the records end.

use super::markers::{Marker, Markers};
use crate::base::error::{Error, Result};
use crate::base::words::{counted, grouped};
use crate::project::Paging;
use crate::source::http::request::PagingValue;

pub struct Counter {
    parameter: String,
    /// Whether the parameter is a page's number, rather than a record's offset.
    counts_pages: bool,
    /// The offset or number of the first request.
    first: u64,
    end_status: Option<u16>,
    inexact_total: bool,
    /// That of the next request. It is past `first` once a page has counted.
    next: u64,
    /// How many records have come: in all, on the latest page, and on the fullest.
    read: u64,
    latest: u64,
    fullest: u64,
    /// What the service has last said of each of these three. A page that is silent leaves them.
    total: Option<Marker<u64>>,
    page_count: Option<Marker<u64>>,
    stated_size: Option<u64>,
    /// The size that was stated or asked for, as long as there has been only one page. A service
    /// may send less than it was asked for on every page, as a second one shows.
    expected_size: Option<u64>,
    /// What the latest page says, and no earlier one.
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
            stated_size: None,
            expected_size: None,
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
        self.stated_size = markers.page_size.or(self.stated_size);
        let is_only_page = self.read == records;
        self.expected_size = if is_only_page { markers.page_size.or(asked_size) } else { None };
        self.says_more = markers.says_more();
        self.has_dead_end = markers.has_dead_end && markers.sign_of_more().is_none();
    }

    /// The key whose count shows that records are still to come.
    pub fn count_of_more(&self) -> Option<&Marker<u64>> {
        self.total_ahead().or(self.pages_ahead()).or(self.total_of_pages_ahead())
    }

    /// The total, if more would follow were it a count of pages.
    fn total_beyond_page(&self) -> Option<&Marker<u64>> {
        if !self.counts_pages || self.page_count.is_some() || self.has_dead_end {
            return None;
        }
        self.total.as_ref().filter(|total| self.pages_covered() < total.value)
    }

    fn is_latest_full(&self) -> bool {
        self.latest > 0 && !self.is_latest_short_of(self.stated_size)
    }

    /// Whether the latest page has fewer records than `size`, or than an earlier page.
    fn is_latest_short_of(&self, size: Option<u64>) -> bool {
        self.latest < self.fullest || size.is_some_and(|size| self.latest < size)
    }

    /// A total that is less than the records so far does not count them. It may count only the
    /// page's own, and then a short page is the last.
    fn total_of_pages_ahead(&self) -> Option<&Marker<u64>> {
        let total = self.total_beyond_page().filter(|total| total.value < self.read)?;
        let may_be_other_count = self.inexact_total || total.value == self.latest;
        (self.is_latest_full() || !may_be_other_count).then_some(total)
    }

    /// The total, if it fits both the records so far and a count of pages with more to come. Only
    /// the next page can tell which it is.
    pub fn total_in_doubt(&self) -> Option<&Marker<u64>> {
        let total = self.total_beyond_page()?;
        (total.value == self.read && self.is_latest_full() && !self.says_more).then_some(total)
    }

    /// How many pages there are up to the latest, with any before the first that was asked for.
    fn pages_covered(&self) -> u64 {
        self.next.saturating_sub(self.first.min(1))
    }

    /// The total, if it counts records that are still to come.
    fn total_ahead(&self) -> Option<&Marker<u64>> {
        // Where the project starts further on, it is not known whether the service counts from 0
        // or from 1, so this errs towards one more request.
        let covered = match self.first {
            0 | 1 => self.read,
            first if self.counts_pages => (first - 1).saturating_mul(self.fullest) + self.read,
            first => first - 1 + self.read,
        };
        self.total.as_ref().filter(|total| covered < total.value)
    }

    fn pages_ahead(&self) -> Option<&Marker<u64>> {
        if !self.counts_pages {
            return None;
        }
        self.page_count.as_ref().filter(|count| self.pages_covered() < count.value)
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
        if let Some(flag) = markers.flag_of_more() {
            return Err(Error::new(format!(
                "{page} has no records to count on from, but `{flag}` says that more follow"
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
        let was_short = self.is_latest_short_of(self.expected_size);
        // A total below what has come counts something else, such as the page's own records.
        let is_other_count = self.total.as_ref().is_some_and(|total| total.value < self.read);
        let is_at_total = self.has_reached_total() && !is_other_count;
        matches!(status, 400 | 404)
            && !expects_more
            && (was_short || is_at_total || self.has_dead_end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Path;

    #[test]
    fn counting_goes_on_until_a_page_is_empty_and_the_total_is_met() {
        let by_offset = Paging::from_offset("p", 0, None);
        let by_page = Paging::by_page("p", 1, None);
        // The last column is whether a 404 for the next request would be the end.
        for (paging, pages, total, next, ends_at_404) in [
            (&by_offset, &[3, 3][..], None, "6", false),
            (&by_offset, &[3, 2], None, "5", true),
            (&by_offset, &[3, 2], Some(9), "5", false),
            (&by_offset, &[3, 0], Some(3), "end", true),
            (&by_offset, &[3, 0], Some(9), "error", false),
            (&by_page, &[3, 3], Some(6), "3", true),
            // This total can only count pages, so the empty one is a gap.
            (&by_page, &[5, 0], Some(3), "3", false),
        ] {
            let total = total.map(|value| Marker { path: Path::absolute(Vec::new()), value });
            let markers = Markers { total, ..Markers::default() };
            let mut counter = Counter::new(paging).unwrap();
            for records in pages {
                counter.add_page(*records, &markers, None);
            }
            let found = match counter.onward("", &markers) {
                Ok(Some(position)) => position.text,
                Ok(None) => "end".to_owned(),
                Err(_) => "error".to_owned(),
            };
            assert_eq!((&found[..], counter.ends_at(404)), (next, ends_at_404), "{pages:?}");
        }
    }
}
