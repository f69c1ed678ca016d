//! Paging: from each answer to the next request.

use std::hash::{BuildHasher, Hasher};
use std::io::Read;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::client::{Answer, Client};
use super::request::{Request, Variables, parse_url};
use super::{link, records};
use crate::error::{Error, Result};
use crate::json::{Cutter, Guide, Selector, Tape};
use crate::path::{Path, Step};
use crate::project::Paging;
use crate::secrets::ShownUrl;
use crate::source::Input;
use crate::value::{Kind, as_text};

pub struct Pages {
    pub client: Arc<Client>,
    paging: Paging,
    /// The request that a step made; `None` for the source's own.
    start: Option<Request>,
    next: Next,
    /// The offset or page number of the next request.
    number: u64,
    /// The steps to each record, and the keys at the top of the first page.
    records: Option<Vec<Step>>,
    first_keys: HashSet<Vec<u8>>,
    /// Hashes of the requests and answers so far.
    seen: HashSet<u64>,
}

enum Next {
    /// The first request again, with this for the paging parameter.
    Parameter(Option<String>),
    Link(Request),
    Done,
}

impl Paging {
    fn first_number(&self) -> Option<u64> {
        match self {
            Paging::Offset { .. } => Some(0),
            Paging::Page { first, .. } => Some((*first).into()),
            _ => None,
        }
    }
}

/// `variables`, with the paging parameter as it is for the first page.
pub fn with_first_page(paging: &Paging, variables: &Variables) -> Variables {
    let first = paging.first_number().map(|number| number.to_string()).unwrap_or_default();
    paging.parameter().map(|name| (name, first)).into_iter().chain(variables.clone()).collect()
}

impl Pages {
    /// `entry` is where the project reads its records.
    pub fn of_source(client: Arc<Client>, entry: Option<Vec<Step>>) -> Pages {
        Pages { records: entry, ..Pages::new(client.http.paging.clone(), None, client) }
    }

    pub fn new(paging: Paging, start: Option<Request>, client: Arc<Client>) -> Pages {
        let first = paging.first_number();
        Pages {
            client,
            paging,
            start,
            next: Next::Parameter(first.map(|it| it.to_string())),
            number: first.unwrap_or(0),
            records: None,
            first_keys: HashSet::default(),
            seen: HashSet::default(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Input>> {
        while let Some((request, variables)) = self.request()? {
            let is_first = self.seen.is_empty();
            self.expect_new(
                FixedState::default().hash_one((&request, &variables)),
                &ShownUrl(request.url.as_str()).to_string(),
            )?;
            let answer = self.client.fetch(&request, &variables).map_err(|it| it.error)?;
            let has_content = answer.content.size != Some(0);
            if self.paging.first_number().is_none() {
                self.next = self.linked(&answer)?;
                if has_content && !(is_first && matches!(self.next, Next::Done)) {
                    self.expect_new(hash(&answer.content)?, &answer.content.name).or_else(
                        |error| self.is_empty(&answer.content).then_some(()).ok_or(error),
                    )?;
                }
            } else if has_content && !self.counted(&answer.content, is_first)? && !is_first {
                return Ok(None);
            }
            // "No content" is a page without records; only as the whole source is it an error.
            if has_content || (is_first && self.start.is_none() && matches!(self.next, Next::Done))
            {
                return Ok(Some(answer.content));
            }
        }
        Ok(None)
    }

    fn request(&mut self) -> Result<Option<(Request, Variables)>> {
        let mut variables = with_first_page(&self.paging, &self.client.variables);
        let request = match std::mem::replace(&mut self.next, Next::Done) {
            Next::Done => return Ok(None),
            Next::Link(request) => request,
            Next::Parameter(value) => {
                let parameter = self.paging.parameter().zip(value);
                variables.extend(parameter.clone());
                let mut request = self
                    .start
                    .clone()
                    .map_or_else(|| Request::first(&self.client.http, &variables), Ok)?;
                parameter
                    .filter(|(name, _)| self.start.is_some() || !self.client.http.uses(name))
                    .inspect(|(name, value)| request.set_parameter(name, value));
                request
            }
        };
        Ok(Some((request, variables)))
    }

    fn expect_new(&mut self, hash: u64, page: &str) -> Result<()> {
        let repeats =
            || Error::new(format!("{page} repeats an earlier page, so paging would never end"));
        self.seen.insert(hash).then_some(()).ok_or_else(|| {
            repeats().with_help("check the paging settings against the service's documentation")
        })
    }

    /// Empty pages between full ones are alike by nature, and each leads somewhere new.
    fn is_empty(&self, page: &Input) -> bool {
        self.client.parse(page).is_ok_and(|(mut tape, root)| {
            records::guess(&tape, root)
                .and_then(|steps| records::items(&mut tape, root, &steps))
                .is_some_and(|it| it.is_empty())
        })
    }

    /// The next page, by what the answer says.
    fn linked(&self, answer: &Answer) -> Result<Next> {
        let headers = |name: &str| {
            answer
                .headers
                .get_all(name)
                .iter()
                .map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
                .collect::<Vec<_>>()
                .join(",")
        };
        let link = |url: Option<String>| {
            url.map_or(Ok(Next::Done), |url| {
                Ok(Next::Link(Request::get(parse_url(&url, Some(&answer.url))?)))
            })
        };
        let cursor = |cursor: Option<String>| {
            Ok(cursor
                .filter(|it| !it.is_empty())
                .map_or(Next::Done, |it| Next::Parameter(Some(it))))
        };
        // A path may have been written with dots.
        let at = |path: &Path| {
            let dotted = crate::path::read_typed(&path.to_string(), |_| false)
                .map_or(Vec::new(), |it| it.steps);
            self.value(&answer.content, &path.steps)?
                .map_or_else(|| self.value(&answer.content, &dotted), |found| Ok(Some(found)))
        };
        match &self.paging {
            Paging::Auto => match link::next(&headers("link"), |anchor| {
                answer.url.join(anchor).is_ok_and(|it| it == answer.url)
            }) {
                Some(url) => link(Some(url.to_owned())),
                // If the answer is not JSON, the engine will say so better.
                None => link(
                    self.value(
                        &answer.content,
                        &[Step::Either(
                            ["@odata.nextLink", "@nextLink"].map(|key| vec![Step::key(key)]).into(),
                        )],
                    )
                    .unwrap_or(None),
                ),
            },
            Paging::NextUrl { path } => link(at(path)?),
            Paging::Cursor { path, .. } => cursor(at(path)?),
            Paging::HeaderCursor { header, .. } => cursor(Some(headers(header))),
            _ => Ok(Next::Done),
        }
    }

    /// The text at `steps`, found without holding the page. Null, false and "" are none.
    fn value(&self, page: &Input, steps: &[Step]) -> Result<Option<String>> {
        if page.size == Some(0) {
            return Ok(None);
        }
        let guide = Arc::new(Guide { kept: vec![steps.to_vec()], ..Guide::default() });
        let skeleton = Cutter::new(
            page.name.clone(),
            page.open_json(true, &self.client.reading, &self.client.store)?,
            guide,
            1 << 18,
        )
        .skeleton_at(0)?;
        let mut tape = Tape::default();
        let text = tape.append(skeleton.text());
        let root = tape.parse_whole(text).ok_or_else(|| {
            Error::new(format!(
                "{} is not one JSON document, so the next page cannot be found in it",
                page.name
            ))
        })?;
        let found = Selector::default().first(&mut tape, steps, root).filter(|it| {
            !matches!(tape[*it].kind, Kind::Null | Kind::Boolean | Kind::Array | Kind::Object)
        });
        let text = found.map(|token| tape.plain(token));
        Ok(text.map(|text| as_text(tape.bytes(text)).to_owned()).filter(|text| !text.is_empty()))
    }

    /// Sets the next offset or number by the page's records. Tells whether it has any.
    fn counted(&mut self, page: &Input, is_first: bool) -> Result<bool> {
        let (mut tape, root) = self.client.parse(page)?;
        let keys: HashSet<_> =
            tape.each_child(root).map(|member| tape.key(member).to_vec()).collect();
        if is_first {
            let (Paging::Offset { records: stated, .. } | Paging::Page { records: stated, .. }) =
                &self.paging
            else {
                return Ok(false);
            };
            // With stepped requests or nested lists, the project's entry point is not what pages count.
            let entry = self.records.take().filter(|steps| {
                steps
                    .iter()
                    .filter(|it| matches!(it, Step::Each | Step::Members | Step::Filter(_)))
                    .eq([&Step::Each])
                    || steps.last() == Some(&Step::Members)
            });
            let entry = entry.filter(|steps| records::items(&mut tape, root, steps).is_some());
            self.records = stated
                .as_ref()
                .map(|it| Path::absolute(it.steps.clone()).list_steps())
                .or(entry)
                .or_else(|| records::guess(&tape, root));
            self.first_keys.clone_from(&keys);
        }
        let items =
            match self.records.as_ref().and_then(|steps| records::items(&mut tape, root, steps)) {
                Some(items) => items,
                // Some services leave the list out at the end; an error message would have other keys.
                None if !is_first && keys.is_subset(&self.first_keys) => Vec::new(),
                None => {
                    return Err(Error::new(format!(
                        "{} has no list of records where paging expects one: {}",
                        page.name,
                        start_of(&tape.text)
                    ))
                    .with_help("if it is the right answer, name the list with `records`"));
                }
            };
        if items.is_empty() {
            return Ok(false);
        }
        // Only the records, since a page may also tell the time.
        self.expect_new(
            FixedState::default().hash_one(
                items.iter().map(|item| tape.bytes(tape.raw(item.token))).collect::<Vec<_>>(),
            ),
            &page.name,
        )?;
        self.number +=
            if matches!(self.paging, Paging::Page { .. }) { 1 } else { items.len() as u64 };
        self.next = Next::Parameter(Some(self.number.to_string()));
        Ok(true)
    }
}

fn start_of(text: &[u8]) -> String {
    crate::words::shortened(
        &crate::secrets::scrubbed(&String::from_utf8_lossy(&text[..text.len().min(2000)])),
        200,
    )
}

impl Client {
    /// An answer as one parsed document, and its root.
    pub fn parse(&self, page: &Input) -> Result<(Tape, u32)> {
        let mut tape = Tape::default();
        let size = page
            .open_json(true, &self.reading, &self.store)?
            .take(crate::limits::RECORD_BYTES as u64)
            .read_to_end(&mut tape.text)?;
        let root = simdutf8::basic::from_utf8(&tape.text)
            .is_ok()
            .then(|| tape.parse_whole(crate::json::Span::new(0, size)))
            .flatten();
        let root = root.ok_or_else(|| {
            Error::new(format!(
                "{} did not answer with one JSON document of under 1 GiB: {}",
                page.name,
                start_of(&tape.text)
            ))
        })?;
        Ok((tape, root))
    }
}

fn hash(page: &Input) -> Result<u64> {
    let (mut reader, mut hasher, mut block) =
        (page.open_raw(true)?, FixedState::default().build_hasher(), Vec::new());
    while (&mut reader).take(1 << 16).read_to_end(&mut block)? > 0 {
        hasher.write(&block);
        block.clear();
    }
    Ok(hasher.finish())
}
