//! Remembers the pages so far, so that none is read twice and paging cannot go on for ever.

use std::hash::{BuildHasher, Hash, Hasher};
use std::io::Read;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::page::Page;
use super::records::Records;
use crate::base::error::Result;
use crate::source::Input;

/// A service that filters after it has cut its pages may send many that are empty.
pub const MOST_EMPTY_PAGES: u64 = 100;

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn record_hashes(page: &Page, records: &Records) -> Vec<u64> {
    let held = records.held.iter().map(|token| page.node(*token));
    held.map(|record| hash((record.key(), record.json()))).collect()
}

fn has_distinct_ids(page: &Page, records: &Records) -> bool {
    let mut seen = HashSet::default();
    for token in &records.held {
        let Some(id) = page.node(*token).id() else { return false };
        if !seen.insert(id.json()) {
            return false;
        }
    }
    true
}

#[derive(Default)]
pub struct History {
    /// How many answers have come.
    pub answers: u64,
    /// How many records were in them, apart from those in a page that had come before.
    pub records: u64,
    /// How many of the latest answers had no records.
    pub empty_in_a_row: u64,
    /// Whether the latest records have ids, and are only the end of the page before over again.
    pub latest_is_old: bool,
    /// Whether one of the latest records was on the page before, with an id that marks it as the same.
    pub latest_doubles: bool,
    /// Whether a page has had a record without an id, or one id twice.
    has_loose_ids: bool,
    /// The hash of each request that has been sent.
    requests: HashSet<u64>,
    /// The hash of each page that had records, and of the first and the latest.
    pages: HashSet<u64>,
    first_page: Option<u64>,
    latest_page: Option<u64>,
    /// The hashes of the latest page's records, in order.
    latest_records: Vec<u64>,
}

/// How a page stands to the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    Empty,
    New,
    /// It begins with a record of the page before.
    Overlaps,
    /// It begins as the page before ended, but without an id that may be chance.
    Meets,
    /// It is the page before over again, and that was not the first.
    Lingers,
    Repeats,
}

impl History {
    pub fn add_request(&mut self, hash: u64) {
        self.requests.insert(hash);
    }

    pub fn has_request(&self, hash: u64) -> bool {
        self.requests.contains(&hash)
    }

    pub fn add_empty(&mut self) -> Novelty {
        self.answers += 1;
        self.empty_in_a_row += 1;
        self.latest_doubles = false;
        Novelty::Empty
    }

    /// Only the records are compared, since a page may also tell the time.
    pub fn add_records(&mut self, page: &Page, records: &Records) -> Novelty {
        let hashes = record_hashes(page, records);
        let Some(first) = hashes.first() else { return self.add_empty() };
        // Records without an id may be alike by chance, so of those only neighbours are compared.
        let has_ids = page.node(records.held[0]).has_id();
        let overlaps = if has_ids {
            self.latest_records.contains(first)
        } else {
            self.latest_records.last() == Some(first)
        };
        self.latest_is_old = has_ids && self.latest_records.ends_with(&hashes);
        self.has_loose_ids |= !has_distinct_ids(page, records);
        let before: HashSet<_> = self.latest_records.iter().collect();
        self.latest_doubles = !self.has_loose_ids && hashes.iter().any(|it| before.contains(it));
        let novelty = self.add_page(hash(&hashes));
        self.latest_records = hashes;
        if novelty != Novelty::New {
            return novelty;
        }
        self.records += records.count;
        match (overlaps, has_ids) {
            (false, _) => Novelty::New,
            (true, true) => Novelty::Overlaps,
            (true, false) => Novelty::Meets,
        }
    }

    pub fn is_first_page(&self, page: &Page, records: &Records) -> bool {
        self.first_page == Some(hash(record_hashes(page, records)))
    }

    /// For an answer in which no records can be made out.
    pub fn add_content(&mut self, content: &Input) -> Result<Novelty> {
        let mut reader = content.open_raw(true)?;
        let mut hasher = FixedState::default().build_hasher();
        // The hash depends on where the blocks end, so each is filled.
        let mut block = Vec::new();
        while (&mut reader).take(1 << 16).read_to_end(&mut block)? > 0 {
            hasher.write(&block);
            block.clear();
        }
        Ok(self.add_page(hasher.finish()))
    }

    fn add_page(&mut self, page: u64) -> Novelty {
        self.answers += 1;
        self.empty_in_a_row = 0;
        self.first_page.get_or_insert(page);
        let before = self.latest_page.replace(page);
        if self.pages.insert(page) {
            Novelty::New
        } else if before == Some(page) && self.pages.len() > 1 {
            Novelty::Lingers
        } else {
            Novelty::Repeats
        }
    }
}
