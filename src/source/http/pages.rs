//! Paging: from each answer to the next request.

use std::hash::{BuildHasher, Hasher};
use std::io::Read;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::client::{Answer, Client};
use super::link;
use super::request::{Request, Variables, parse_url};
use crate::error::{Error, Result};
use crate::json::{Cutter, Guide, Hit, Reach, Selector, Tape};
use crate::path::{Path, Step};
use crate::project::Paging;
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
    pub fn of_source(client: Arc<Client>) -> Pages {
        Pages::new(client.http.paging.clone(), None, client)
    }

    pub fn new(paging: Paging, start: Option<Request>, client: Arc<Client>) -> Pages {
        let first = paging.first_number();
        Pages {
            client,
            paging,
            start,
            next: Next::Parameter(first.map(|it| it.to_string())),
            number: first.unwrap_or(0),
            seen: HashSet::default(),
        }
    }

    pub fn next(&mut self) -> Result<Option<Input>> {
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
        let is_first = self.seen.is_empty();
        let repeats = |page: &str| {
            Error::new(format!("{page} repeats an earlier page, so paging would never end"))
                .with_help("check the paging settings against the service's documentation")
        };
        if !self.seen.insert(FixedState::default().hash_one((&request, &variables))) {
            return Err(repeats(&crate::secrets::ShownUrl(request.url.as_str()).to_string()));
        }
        let answer = self.client.fetch(&request, &variables)?;
        // "No content" is a page without records.
        if answer.content.size == Some(0) && (!is_first || self.start.is_some()) {
            return Ok(None);
        }
        self.next = self.after(&answer)?;
        let is_past_the_end =
            matches!(self.next, Next::Done) && self.paging.first_number().is_some();
        if is_past_the_end && !is_first {
            return Ok(None);
        }
        // Empty pages between full ones are alike by nature, but each leads somewhere new.
        let may_repeat = !is_first || !matches!(self.next, Next::Done);
        if may_repeat
            && !self.seen.insert(hash(&answer.content)?)
            && self.count(&answer.content, None)? > 0
        {
            return Err(repeats(&answer.content.name));
        }
        Ok(Some(answer.content))
    }

    fn after(&mut self, answer: &Answer) -> Result<Next> {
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
        match &self.paging {
            Paging::Off => Ok(Next::Done),
            Paging::Auto => match link::next(&headers("link")) {
                Some(url) => link(Some(url.to_owned())),
                None => link(self.value(
                    &answer.content,
                    &[Step::Either(vec![
                        vec![Step::key("@odata.nextLink")],
                        vec![Step::key("@nextLink")],
                    ])],
                )?),
            },
            Paging::NextUrl { path } => link(self.value(&answer.content, &path.steps)?),
            Paging::Cursor { path, .. } => cursor(self.value(&answer.content, &path.steps)?),
            Paging::HeaderCursor { header, .. } => cursor(Some(headers(header))),
            Paging::Offset { records, .. } | Paging::Page { records, .. } => {
                let count = self.count(&answer.content, records.as_ref())?;
                self.number += if matches!(self.paging, Paging::Page { .. }) { 1 } else { count };
                cursor((count > 0).then(|| self.number.to_string()))
            }
        }
    }

    /// The text at `steps`, found without holding the page. Null, false and "" are none.
    fn value(&self, page: &Input, steps: &[Step]) -> Result<Option<String>> {
        let guide = Arc::new(Guide { kept: vec![steps.to_vec()], ..Guide::default() });
        // If the page is not JSON, the engine will say so better.
        let skeleton = Cutter::new(
            page.name.clone(),
            page.open_text(true, &self.client.reading).unwrap_or(Box::new(std::io::empty())),
            guide,
            1 << 18,
        )
        .skeleton_at(0);
        let mut tape = Tape::default();
        let text = tape.append(&skeleton.unwrap_or_default());
        let found = tape
            .parse_whole(text)
            .and_then(|root| Selector::default().first(&mut tape, steps, root));
        let text = found
            .filter(|it| {
                !matches!(tape[*it].kind, Kind::Null | Kind::Boolean | Kind::Array | Kind::Object)
            })
            .map(|token| tape.plain(token));
        Ok(text.map(|text| as_text(tape.bytes(text)).to_owned()).filter(|text| !text.is_empty()))
    }

    /// The number of items at `records`, or in the page's largest list.
    fn count(&self, page: &Input, records: Option<&Path>) -> Result<u64> {
        let (mut tape, root) = self.client.parse(page)?;
        let Some(records) = records else {
            let lists = (root..tape[root].next).filter(|token| tape[*token].kind == Kind::Array);
            return Ok(lists
                .max_by_key(|list| tape[*list].text.len)
                .map_or(0, |list| tape.each_child(list).count() as u64));
        };
        let mut selector = Selector::default();
        selector.select(
            &mut tape,
            &Path::absolute(records.steps.clone()).list_steps(),
            Hit::at(root),
            Reach::All,
        );
        Ok(selector.hits.len() as u64)
    }
}

impl Client {
    /// An answer as one parsed document, and its root.
    pub fn parse(&self, page: &Input) -> Result<(Tape, u32)> {
        let mut tape = Tape::default();
        let size = page
            .open_text(true, &self.reading)?
            .take(crate::limits::RECORD_BYTES as u64)
            .read_to_end(&mut tape.text)?;
        let root = simdutf8::basic::from_utf8(&tape.text)
            .is_ok()
            .then(|| tape.parse_whole(crate::json::Span::new(0, size)))
            .flatten();
        let start = || {
            crate::secrets::scrubbed(&crate::words::shortened(
                &String::from_utf8_lossy(&tape.text[..size.min(400)]),
                200,
            ))
        };
        let root = root.ok_or_else(|| {
            Error::new(format!(
                "{} did not answer with one JSON document of under 1 GiB: {}",
                page.name,
                start()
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
