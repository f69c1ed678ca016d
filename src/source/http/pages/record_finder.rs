//! Finds the list of records in the first page that has one, and the same list in each later page.

use url::Url;

use super::page::Page;
use super::records::{self, Clues, Guess, Records};
use super::surroundings::Surroundings;
use crate::path::{Path, Step};
use crate::project::Paging;

pub struct RecordFinder {
    /// Where the project reads its records.
    entry: Option<Vec<Step>>,
    /// There once a page has had a list of records.
    known: Option<KnownList>,
}

pub struct KnownList {
    /// To each record.
    pub steps: Vec<Step>,
    /// Another list that could be the records.
    pub rival: Option<Path>,
    /// Those of the first record. There are none if it is no object, or if there was none.
    record_keys: Vec<String>,
    surroundings: Surroundings,
}

impl RecordFinder {
    pub fn new(entry: Option<Vec<Step>>) -> RecordFinder {
        RecordFinder { entry, known: None }
    }

    pub fn known(&self) -> Option<&KnownList> {
        self.known.as_ref()
    }

    /// For a list that has turned out to be part of one thing.
    pub fn forget(&mut self) {
        self.known = None;
    }

    /// The records of `page`, which came from `url`. The first that are found become the known list.
    pub fn find(&mut self, page: &mut Page, url: &Url, paging: &Paging) -> Option<Records> {
        if let Some(known) = &self.known {
            let records = known.records_in(page);
            // An offset counts the items of one list, so no other can stand in for it.
            if records.is_some() || matches!(paging, Paging::Offset { .. }) {
                return records;
            }
            return known.records_elsewhere(page, url);
        }
        let Guess { steps, rival } = self.likeliest_list(page, url, paging)?;
        let records = Records::at(page, &steps).or_else(|| Records::lone(page, &steps, &[]))?;
        let record_keys = match records.held.first() {
            Some(first) => page.node(*first).members().map(|it| it.key().to_owned()).collect(),
            None => Vec::new(),
        };
        let surroundings = Surroundings::of(page, &records, &steps);
        self.known = Some(KnownList { steps, rival, record_keys, surroundings });
        Some(records)
    }

    fn likeliest_list(&self, page: &mut Page, url: &Url, paging: &Paging) -> Option<Guess> {
        let cursor = match paging {
            Paging::Offset { records: Some(path), .. }
            | Paging::Page { records: Some(path), .. } => {
                return Some(Guess::sure(Path::absolute(path.steps.clone()).list_steps()));
            }
            Paging::NextUrl { path } | Paging::Cursor { path, .. } => &path.steps[..],
            _ => &[],
        };
        let guess = records::guess(page, &Clues { entry: self.entry.as_deref(), cursor, url });
        // Paging that counts needs records, so a lone one at the entry point will do.
        if guess.is_none() && paging.first_number().is_some() {
            return self.entry.clone().map(Guess::sure);
        }
        guess
    }

    /// The records at the known list's place.
    pub fn records_in(&self, page: &mut Page) -> Option<Records> {
        self.known.as_ref()?.records_in(page)
    }

    /// Whether a page without the list is just empty.
    pub fn is_empty_page(&self, page: &Page) -> bool {
        match &self.known {
            Some(known) => known.surroundings.explain(page.root()),
            None => Surroundings::default().explain(page.root()),
        }
    }
}

impl KnownList {
    fn records_in(&self, page: &mut Page) -> Option<Records> {
        Records::at(page, &self.steps)
            .or_else(|| Records::lone(page, &self.steps, &self.record_keys))
    }

    /// The way to the first page's list may have led through an id or a date, which no later page
    /// has. A list is then the same if its records are of the same kind.
    fn records_elsewhere(&self, page: &mut Page, url: &Url) -> Option<Records> {
        let guess = records::guess(page, &Clues { entry: None, cursor: &[], url })?;
        let records = Records::at(page, &guess.steps)?;
        let first = page.node(*records.held.first()?);
        let were_objects = !self.record_keys.is_empty();
        let is_alike = first.is_object() == were_objects
            && self.record_keys.iter().all(|key| first.get(key).is_some())
            && guess.steps.len() == self.steps.len();
        // With only one record under its id, the first page did not show that the keys are ids.
        let is_through_id = match guess.steps.split_last() {
            Some((Step::Members, to_object)) => self.steps.starts_with(to_object),
            _ => false,
        };
        (is_alike || is_through_id).then_some(records)
    }
}
