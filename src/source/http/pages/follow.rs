//! Follows a page's link or cursor to the next request.

use super::cursor::{self, Lead};
use super::reply::Reply;
use super::route::{Ask, PageRoute};
use crate::base::error::Result;
use crate::base::words::quoted;
use crate::path::Path;
use crate::project::Paging;
use crate::source::http::answer::header_text;
use crate::source::http::request::{HttpRequest, PagingValue, parse_url};

/// What a page has where one looks for the way on.
enum WayOn {
    To(Box<Ask>),
    /// It says that there are no more pages.
    End,
    /// Nothing, which a last page may have as well.
    Nothing,
    /// Nothing, but this other key or header leads on, so the project has probably meant that.
    Elsewhere(String),
}

/// `None` at the end. It is an error if the page tells of more but no way leads there.
pub fn next_ask(route: &PageRoute, reply: &mut Reply) -> Result<Option<Ask>> {
    if reply.markers.says_end() {
        return Ok(None);
    }
    let mut way = match route.paging() {
        Paging::Off => WayOn::End,
        Paging::Auto => by_link_header(route, reply)?,
        Paging::NextUrl { path } => by_path(route, reply, path, None)?,
        Paging::Cursor { path, parameter } => by_path(route, reply, path, Some(parameter))?,
        Paging::HeaderCursor { header, parameter } => by_header(route, reply, header, parameter)?,
        Paging::Offset { .. } | Paging::Page { .. } => {
            unreachable!("these count, and follow nothing")
        }
    };
    if matches!(way, WayOn::Nothing) && !reply.is_first {
        way = by_moved_lead(route, reply)?;
    }
    let key = match way {
        WayOn::To(next) => return Ok(Some(*next)),
        WayOn::End => return Ok(None),
        WayOn::Nothing => reply.markers.flag_of_more().map(Path::to_string),
        WayOn::Elsewhere(key) => Some(key),
    };
    if route.is_auto()
        && let Some(unfinished) = &reply.markers.unfinished
    {
        return Err(reply.no_way_on(unfinished).with_help(
            "set `paging` in the source, such as `NextUrl(path: …)`; `Off`, or `--paging off`, reads one page",
        ));
    }
    let Some(key) = key else { return Ok(None) };
    Err(reply.no_way_on(key).with_help(match route.paging() {
        Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
            format!("it has nothing at `{path}`, where `paging` looks")
        }
        Paging::HeaderCursor { header, .. } => {
            format!("it has no header `{header}`, where `paging` looks")
        }
        _ => route.advice(),
    }))
}

fn by_link_header(route: &PageRoute, reply: &mut Reply) -> Result<WayOn> {
    if let Some(link) = reply.next_link() {
        return if link.has_results { to_link(route, reply, &link.target) } else { Ok(WayOn::End) };
    }
    // A service that links in its headers may also do so in its bodies.
    match reply.markers.paging_shown() {
        Some(Paging::NextUrl { path }) => by_lead(route, reply, &path, None),
        _ => Ok(WayOn::Nothing),
    }
}

/// Like `by_lead`, for the paging's own path, which on a first page may turn out to be a slip.
fn by_path(
    route: &PageRoute,
    reply: &mut Reply,
    path: &Path,
    parameter: Option<&str>,
) -> Result<WayOn> {
    if reply.is_first && matches!(Lead::find(&mut reply.page, path), Lead::Absent) {
        let is_link = parameter.is_none();
        let slip = cursor::probably_meant(&reply.page, reply.records.as_ref(), path, is_link);
        return Ok(elsewhere(reply, slip.as_ref().map(Path::to_string)));
    }
    by_lead(route, reply, path, parameter)
}

/// Follows what is at `path`: a cursor for `parameter`, or without one a link.
fn by_lead(
    route: &PageRoute,
    reply: &mut Reply,
    path: &Path,
    parameter: Option<&str>,
) -> Result<WayOn> {
    let Lead::At(token) = Lead::find(&mut reply.page, path) else { return Ok(WayOn::Nothing) };
    let lead = reply.page.node(token);
    let as_text = || cursor::text_of(lead, &reply.page, path, &route.client.secrets);
    let Some(parameter) = parameter else {
        return to_link(route, reply, &as_text()?);
    };
    if lead.word() == "nextcursor" && lead.is_end_number() {
        return Ok(WayOn::End);
    }
    let json = lead.json().to_owned();
    let text = if lead.kind().is_container() && route.sends_as_json(parameter) {
        json.clone()
    } else {
        as_text()?
    };
    to_cursor(route, PagingValue { name: parameter.to_owned(), text, json })
}

fn by_header(route: &PageRoute, reply: &Reply, header: &str, parameter: &str) -> Result<WayOn> {
    let headers = &reply.answer.headers;
    if let Some(text) = header_text(headers, header) {
        return to_cursor(
            route,
            PagingValue { name: parameter.to_owned(), json: quoted(&text), text },
        );
    }
    if reply.is_first && !headers.contains_key(header) {
        return Ok(elsewhere(reply, cursor::header_probably_meant(headers, header)));
    }
    Ok(WayOn::Nothing)
}

/// For a later page that has nothing where the paging looks: the request that it calls for in a
/// new way. This holds for paging that is set too, since that may be what detection saved.
fn by_moved_lead(route: &PageRoute, reply: &mut Reply) -> Result<WayOn> {
    if !route.first_leads.has_link_header
        && let Some(link) = reply.next_link()
        && link.has_results
    {
        return to_link(route, reply, &link.target);
    }
    let is_new = |key: &Path| !route.first_leads.keys.contains(key);
    // Unless the page marks its end, `Auto` has no reason to prefer one link to another.
    let is_open = route.is_auto() && !reply.markers.has_dead_end;
    let way = match reply.markers.paging_shown() {
        Some(Paging::NextUrl { path }) if is_open || is_new(&path) => {
            by_lead(route, reply, &path, None)?
        }
        Some(Paging::Cursor { path, parameter })
            if is_new(&path) && route.paging().parameter() == Some(&parameter) =>
        {
            by_lead(route, reply, &path, Some(&parameter))?
        }
        _ => WayOn::Nothing,
    };
    match way {
        WayOn::Nothing if is_open && let Some(key) = reply.markers.leads.iter().find(|key| is_new(key)) => {
            Err(reply.no_way_on(key).with_help(
                "the first page led on in another way; set `paging` in the source to the one that holds for all pages",
            ))
        }
        // The end of a cursor that the paging does not name is not the end of the one that it does.
        WayOn::End => Ok(WayOn::Nothing),
        way => Ok(way),
    }
}

/// For a first page that lacks what the paging names. `slip` is what it has under a similar name.
fn elsewhere(reply: &Reply, slip: Option<String>) -> WayOn {
    match slip.or_else(|| Some(reply.any_sign_of_more()?.to_string())) {
        Some(key) => WayOn::Elsewhere(key),
        None => WayOn::Nothing,
    }
}

fn to_link(route: &PageRoute, reply: &Reply, url: &str) -> Result<WayOn> {
    let request = HttpRequest::get(parse_url(url, Some(&reply.answer.url))?);
    route.client.origins.check_link(&reply.ask.request.url, &request.url)?;
    Ok(WayOn::To(Box::new(Ask { request, variables: reply.ask.variables.clone() })))
}

fn to_cursor(route: &PageRoute, cursor: PagingValue) -> Result<WayOn> {
    Ok(WayOn::To(Box::new(route.ask_at_cursor(cursor)?)))
}
