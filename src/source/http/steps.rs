//! Stepped reading: a request for each item, whose answer is put into the page. The rest of
//! Rowsmith then sees one nested document, so detection, refresh and preview need nothing more.

use std::ops::Range;
use std::sync::Arc;

use super::client::WebClient;
use super::pages::{Page, Pages, merged};
use super::request::{HttpRequest, parse_url};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::template::{fill_url, variable};
use crate::base::words::quoted;
use crate::json::{Hit, Reach, Selector, Tape};
use crate::path::{Path, Step};
use crate::project::{Paging, Stepped};
use crate::source::Input;
use crate::value::{Kind, as_text};

const REQUESTS_AT_ONCE: usize = 4;

/// The answer to `request` replaces `place` in the page, after `before`.
struct Splice {
    request: HttpRequest,
    place: Range<usize>,
    before: String,
}

/// A page that `is_empty` may have left out its list.
pub fn enrich(
    client: &Arc<WebClient>,
    step: &Stepped,
    page: Input,
    is_empty: bool,
) -> Result<Input> {
    let Page { mut tape, root, .. } = Page::whole(client, &page)?;
    let length = tape.text.len();
    let Some(items) = items(&mut tape, root, &Path::absolute(step.each.steps.clone()).list_steps())
    else {
        return if is_empty || step.each.steps.iter().filter(|it| it.is_list()).count() > 1 {
            Ok(page)
        } else {
            Err(Error::new(format!(
                "{} has no `{}` to make stepped requests for",
                page.name, step.each
            )))
        };
    };
    let mut splices = Vec::new();
    for hit in
        items.into_iter().filter(|hit| tape[hit.token].kind != Kind::Null).collect::<Vec<_>>()
    {
        splices.push(splice(client, step, &mut tape, hit.token, length).map_err(|error| {
            Error::new(format!(
                "the stepped request for item {} of {}: {error}",
                hit.index, page.name
            ))
        })?);
    }
    let threads = if client.is_logged() { 1 } else { REQUESTS_AT_ONCE };
    let answers =
        parallel::map(&splices, threads, |splice| all_pages(client, step, &splice.request))?;
    let (mut whole, mut done): (Vec<Box<dyn std::io::Read>>, _) = (Vec::new(), 0);
    for (splice, answer) in splices.iter().zip(answers) {
        whole.extend([
            Box::new(&tape.text[done..splice.place.start]) as _,
            Box::new(splice.before.as_bytes()) as _,
            answer.open_raw(true)? as _,
        ]);
        done = splice.place.end;
    }
    whole.push(Box::new(&tape.text[done..length]));
    whole.reverse();
    Ok(client.store.put(&page.name, &mut Joined(whole))?.into_converted())
}

/// The items at `steps`, which end in a list step; `None` if the page has no such list.
fn items(tape: &mut Tape, root: u32, steps: &[Step]) -> Option<Vec<Hit>> {
    let mut selector = Selector::default();
    selector.select(tape, steps, Hit::at(root), Reach::All);
    let has_list = !selector.hits.is_empty()
        || selector.first(tape, &steps[..steps.len().saturating_sub(1)], root).is_some();
    has_list.then_some(selector.hits)
}

fn splice(
    client: &WebClient,
    step: &Stepped,
    tape: &mut Tape,
    item: u32,
    length: usize,
) -> Result<Splice> {
    let url = fill_url(&step.url, |name| {
        let path: Path =
            name.parse().map_err(|error: crate::path::PathError| Error::new(error.to_string()))?;
        let found = Selector::default()
            .first(tape, &path.steps, item)
            .filter(|it| tape[*it].kind != Kind::Null && !tape[*it].kind.is_container());
        let text =
            found.map(|token| tape.plain(token)).map(|text| as_text(tape.bytes(text)).to_owned());
        text.or_else(|| variable(&client.variables, name))
            .filter(|it| !it.is_empty())
            .map(Some)
            .ok_or_else(|| Error::new(format!("it has no plain value for `{{{name}}}`")))
    })?;
    let (request, own) = (
        HttpRequest {
            is_own: !step.url.starts_with('{'),
            ..HttpRequest::get(parse_url(&url, Some(&client.home))?)
        },
        tape.raw(item).range(),
    );
    match &step.into {
        _ if own.end > length => Err(Error::new("it is inside a string")),
        None => Ok(Splice { request, place: own, before: String::new() }),
        Some(key) if tape[item].kind != Kind::Object => Err(Error::new(format!(
            "it is not an object, so it cannot take `{key}`; leave `into` out"
        ))),
        Some(key) if tape.each_child(item).any(|it| tape.key(it) == key.as_bytes()) => {
            Err(Error::new(format!("it has `{key}` already; choose another key for `into`")))
        }
        Some(key) => Ok(Splice {
            request,
            place: own.end - 1..own.end - 1,
            before: format!(
                "{}{}:",
                if tape.is_empty_container(item) { "" } else { "," },
                quoted(key)
            ),
        }),
    }
}

/// The answer to a step's request, with all its pages.
fn all_pages(client: &Arc<WebClient>, step: &Stepped, request: &HttpRequest) -> Result<Input> {
    let mut paged = Pages::new(step.paging.clone(), Some(request.clone()), client.clone());
    let mut pages = Vec::new();
    while let Some(page) = paged.next()? {
        pages.push(Page::whole(client, &page)?);
    }
    // The shape must not depend on how many pages there happen to be: with paging of the step's
    // own it is always an array, and otherwise that of one page.
    let is_like_one_page = matches!(step.paging, Paging::Auto | Paging::Off);
    let json = match &pages[..] {
        [] => "null".to_owned(),
        [only] if is_like_one_page => only.root().json().to_owned(),
        _ if is_like_one_page && paged.has_records() => merged(&pages),
        _ => in_one_array(&pages),
    };
    client.store.put("", &mut json.as_bytes())
}

/// Pages that are arrays run together.
fn in_one_array(pages: &[Page]) -> String {
    let mut items = Vec::new();
    for root in pages.iter().map(Page::root) {
        if root.is_array() {
            items.extend(root.children().map(|item| item.json()));
        } else {
            items.push(root.json());
        }
    }
    format!("[{}]", items.join(","))
}

/// Readers one after another, the next one last.
struct Joined<'a>(Vec<Box<dyn std::io::Read + 'a>>);

impl std::io::Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while let Some(reader) = self.0.last_mut() {
            match reader.read(buffer)? {
                0 if !buffer.is_empty() => self.0.pop(),
                count => return Ok(count),
            };
        }
        Ok(0)
    }
}
