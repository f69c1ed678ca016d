//! One answer with its request, and the paging that the two show.

use super::counter::Counter;
use super::keys;
use super::link::{self, NextLink};
use super::markers::{Marker, Markers};
use super::page::Page;
use super::records::Records;
use super::route::Ask;
use crate::base::error::Error;
use crate::path::{Path, Step};
use crate::project::Paging;
use crate::source::http::answer::{Answer, header_text};

pub struct Reply {
    pub ask: Ask,
    pub answer: Answer,
    pub page: Page,
    /// `None` for a single thing, and for a page that has left its list out.
    pub records: Option<Records>,
    pub markers: Markers,
    pub is_first: bool,
}

impl Reply {
    /// The next link of the `Link` header.
    pub fn next_link(&self) -> Option<NextLink> {
        let url = &self.answer.url;
        let header = header_text(&self.answer.headers, "link")?;
        link::next(&header, |anchor| url.join(anchor).is_ok_and(|anchor| anchor == *url))
    }

    pub fn count_into(&self, counter: &mut Counter) {
        let records = self.records.as_ref().map_or(0, |records| records.count);
        let asked_size = self.asked(keys::PAGE_SIZES).map(|(_, size)| size.into());
        counter.add_page(records, &self.markers, asked_size);
    }

    /// For a first page that has an offset or number and is not the last: the paging for it,
    /// at the key that shows that there is more.
    pub fn counting_to_more(&self) -> Option<Marker<Paging>> {
        let paging = self.markers.counting.clone().or_else(|| self.asked_counting())?;
        let parameter = paging.parameter().expect("paging that counts has a parameter");
        // As often as not, `start` is a time. Only a total shows that it counts records.
        let flag = if parameter == "start" { None } else { self.markers.flag_of_more() };

        if let Some(offset) = self.offset_of_next_page() {
            let total = self.markers.total.as_ref().filter(|total| total.value > offset.value);
            let key = total.map(|total| &total.path).or(flag)?;
            let paging =
                Paging::Cursor { path: offset.path.clone(), parameter: parameter.to_owned() };
            return Some(Marker { path: key.clone(), value: paging });
        }
        let mut counter = Counter::new(&paging).expect("it counts");
        self.count_into(&mut counter);
        let key = match counter.count_of_more().or(counter.total_in_doubt()) {
            Some(count) if !self.markers.has_dead_end => &count.path,
            _ => flag?,
        };
        Some(Marker { path: key.clone(), value: paging })
    }

    /// The key by which a first page tells of more, in whatever way.
    pub fn any_sign_of_more(&self) -> Option<Path> {
        if self.markers.says_end() {
            return None;
        }
        match self.markers.sign_of_more() {
            Some(key) => Some(key.clone()),
            None => Some(self.counting_to_more()?.path),
        }
    }

    pub fn no_way_on(&self, key: impl std::fmt::Display) -> Error {
        Error::new(format!(
            "`{key}` in {} says that more records follow, but the way to them is not known",
            self.page.name
        ))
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
        Some(Paging::from_offset(&name, first, None))
    }

    /// Some services state where the next page begins, not where this one does. Their first page
    /// has an offset that is neither the start nor what was asked for.
    fn offset_of_next_page(&self) -> Option<&Marker<u64>> {
        let offset = self.markers.offset.as_ref()?;
        let is_start = match offset.value {
            0 => true,
            // Services that count from 1 have other names for it.
            1 => {
                let key = offset.path.steps.last().and_then(Step::as_key);
                let has_one_record =
                    self.records.as_ref().is_some_and(|records| records.count == 1);
                !(has_one_record && key == Some("offset"))
            }
            _ => false,
        };
        let was_asked =
            self.asked(keys::OFFSETS).is_some_and(|(_, asked)| u64::from(asked) == offset.value);
        if is_start || was_asked { None } else { Some(offset) }
    }
}
