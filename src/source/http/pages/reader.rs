//! Parses answers for paging to look into: before or after the preprocessor, whole or abridged.

use std::io::{BufReader, Read};
use std::sync::Arc;

use super::abridge::abridge;
use super::page::{NotJson, Page};
use super::short_lists;
use crate::base::error::{Error, ErrorContext, Result};
use crate::base::limits;
use crate::path::Step;
use crate::project::{Paging, Reading};
use crate::source::Input;
use crate::source::decode::open_json;
use crate::source::http::answer::excerpt;
use crate::source::http::client::WebClient;
use crate::source::stream::read_start;

/// A page up to this size is held whole; of a larger one, about this much of each list.
const HELD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holding {
    Whole,
    /// A large page loses the middle of its long lists.
    Abridged,
}

pub struct PageReader {
    client: Arc<WebClient>,
    /// Whether pages are looked at as they came, rather than as the preprocessor leaves them.
    /// The first page settles it.
    skips_script: bool,
}

impl PageReader {
    pub fn new(client: Arc<WebClient>) -> PageReader {
        PageReader { client, skips_script: false }
    }

    pub fn first_page(&mut self, content: &Input, paging: &Paging) -> Result<Page> {
        let has_script = self.client.reading.preprocessor.is_some();
        if !has_script || *paging != Paging::Auto || content.size == Some(0) {
            return self.page(content, paging, false);
        }
        // A script often keeps only the records, and drops what leads to the next page. So its
        // page counts only if that has a link, or if it takes the script to make JSON at all.
        let scripted = read(&self.client, content, &self.client.reading, Holding::Abridged);
        if !scripted.as_ref().is_ok_and(has_next_link)
            && let Ok(as_sent) = self.read_without_script(content, Holding::Abridged)
        {
            self.skips_script = true;
            return Ok(as_sent);
        }
        Ok(scripted.unwrap_or_else(|_| Page::blank(&content.name)))
    }

    /// `follows_records` says that an earlier page has had a list of records.
    pub fn page(&self, content: &Input, paging: &Paging, follows_records: bool) -> Result<Page> {
        if content.size == Some(0) {
            return Ok(Page::blank(&content.name));
        }
        let holding = if picks_among_items(paging) { Holding::Whole } else { Holding::Abridged };
        let needs_json = follows_records
            || !matches!(paging, Paging::Auto | Paging::Off | Paging::HeaderCursor { .. });
        match self.read(content, holding) {
            // It may be JSON Lines or an archive; if it is broken, the engine will say so better.
            Err(_) if !needs_json => Ok(Page::blank(&content.name)),
            outcome => outcome,
        }
    }

    pub fn whole_page(&self, content: &Input) -> Result<Page> {
        self.read(content, Holding::Whole)
    }

    /// The input for `json`, which was made from a page that this has read.
    pub fn input_of(&self, name: &str, json: &[u8]) -> Result<Input> {
        if self.skips_script {
            // The script has yet to see it. The mark says that it is UTF-8 by now.
            return self.client.store.put(name, &mut "\u{feff}".as_bytes().chain(json));
        }
        Ok(self.client.store.put(name, &mut &json[..])?.into_converted())
    }

    fn read(&self, content: &Input, holding: Holding) -> Result<Page> {
        if self.skips_script {
            self.read_without_script(content, holding)
        } else {
            read(&self.client, content, &self.client.reading, holding)
        }
    }

    fn read_without_script(&self, content: &Input, holding: Holding) -> Result<Page> {
        let reading = Reading { preprocessor: None, ..self.client.reading.clone() };
        read(&self.client, &content.unconverted(), &reading, holding)
    }
}

/// All of `input`, as the engine will see it.
pub fn read_whole(client: &WebClient, input: &Input) -> Result<Page> {
    read(client, input, &client.reading, Holding::Whole)
}

fn read(client: &WebClient, input: &Input, reading: &Reading, holding: Holding) -> Result<Page> {
    let name = &input.name;
    let not_json = |NotJson(text)| {
        let start = excerpt(&text, &client.secrets);
        Error::new(format!("{name} did not answer with one JSON document of under 1 GiB: {start}"))
    };
    let mut json = open_json(input, true, reading, &client.store)?;
    if holding == Holding::Whole {
        let all = read_start(&mut json, limits::RECORD_BYTES, name)?;
        return Page::parse(name, all).map_err(not_json);
    }
    let start = read_start(&mut json, HELD_BYTES, name)?;
    if start.len() < HELD_BYTES {
        return Page::parse(name, start).map_err(not_json);
    }
    let all = BufReader::with_capacity(1 << 16, start.as_slice().chain(json));
    let abridged = abridge(all, HELD_BYTES, limits::RECORD_BYTES, short_lists::may_be_in);
    match abridged.context(|| format!("cannot read {name}"))? {
        Some(abridged) => Page::parse_abridged(name, abridged).map_err(not_json),
        None => Err(not_json(NotJson(start))),
    }
}

fn has_next_link(page: &Page) -> bool {
    page.root().get("@odata.nextLink").is_some() || page.root().get("@nextLink").is_some()
}

/// Whether a path of the paging picks among a list's items, and so needs them all.
fn picks_among_items(paging: &Paging) -> bool {
    match paging {
        Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
            path.steps.iter().any(|step| matches!(step, Step::Position(_)))
        }
        Paging::Offset { records: Some(path), .. } | Paging::Page { records: Some(path), .. } => {
            path.steps.split_last().is_some_and(|(_, to_list)| to_list.iter().any(Step::is_list))
        }
        _ => false,
    }
}
