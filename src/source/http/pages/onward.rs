//! Decides whether a request follows an answer, and which.

use super::history::{History, MOST_EMPTY_PAGES, Novelty};
use super::record_finder::KnownList;
use super::repeats::links_from_only_record;
use super::reply::Reply;
use super::route::{Ask, FirstLeads, PageRoute};
use super::{cursor, follow};
use crate::base::error::{Error, Result};
use crate::path::Path;
use crate::project::Paging;

/// Notes the first answer's ways on, and under `Auto` takes up the paging that it shows. It is an
/// error if it tells of more but shows no way there.
pub fn settle_route(route: &mut PageRoute, first: &Reply) -> Result<()> {
    let markers = &first.markers;
    let has_link_header = first.next_link().is_some();
    route.first_leads = FirstLeads { keys: markers.leads.clone(), has_link_header };
    if *route.paging() != Paging::Auto || has_link_header || markers.says_end() {
        return Ok(());
    }
    if let Some(shown) = markers.way_on.clone().or_else(|| first.counting_to_more()) {
        route.adopt(shown.value, shown.path);
        return Ok(());
    }
    let mut sign = markers.sign_of_more().map(Path::to_string);
    if sign.is_none() && first.records.is_some() {
        sign = cursor::header_about_next(&first.answer.headers);
    }
    match sign {
        Some(key) => Err(first.no_way_on(key).with_help(
            "set `paging` in the source, such as `Cursor(path: …, parameter: …)`; `Off`, or `--paging off`, reads one page",
        )),
        None => Ok(()),
    }
}

/// For paging that counts. `None` at the end.
pub fn by_count(
    route: &mut PageRoute,
    list: Option<&KnownList>,
    reply: &Reply,
) -> Result<Option<Ask>> {
    if let Paging::Offset { .. } = route.paging()
        && let Some(KnownList { steps, rival: Some(rival), .. }) = list
    {
        return Err(Error::new(format!(
            "{} has the lists `{}` and `{rival}`, and an offset can count only one",
            reply.page.name,
            Path::absolute(steps.clone())
        ))
        .with_help("name it in `paging`, as in `Offset(parameter: …, records: …)`"));
    }
    // Paging that is set reads on to an empty page, since a total may be capped.
    let believes_total = route.is_found();
    let counter = route.counter.as_mut().expect("only paging that counts comes here");
    reply.count_into(counter);
    if believes_total && counter.has_reached_total() && counter.total_in_doubt().is_none() {
        return Ok(None);
    }
    match counter.onward(&reply.page.name, &reply.markers)? {
        Some(position) => Ok(Some(route.ask_at(&position)?)),
        None => Ok(None),
    }
}

/// For any other paging. `None` at the end.
pub fn by_link_or_cursor(
    route: &PageRoute,
    history: &History,
    reply: &mut Reply,
    novelty: Novelty,
) -> Result<Option<Ask>> {
    let Some(next) = follow::next_ask(route, reply)? else { return Ok(None) };
    let stays = next.hash() == reply.ask.hash();
    let total = reply.markers.total.as_ref().map(|total| total.value);
    // A total of 0 may count only the page's own records, so it is the last thing to be believed.
    let is_credible = history.records > 0 || history.empty_in_a_row >= MOST_EMPTY_PAGES;
    let has_all = is_credible && total == Some(history.records);
    if novelty == Novelty::Empty && (stays || has_all) && !reply.markers.says_more() {
        return Ok(None);
    }
    // A cursor may stay while the service keeps the place itself, so it is sent again.
    let is_first_link = reply.is_first && route.paging().parameter().is_none();
    let may_stay = stays && (!is_first_link || links_from_only_record(route, history, reply));
    if history.has_request(next.hash()) && !may_stay {
        return Err(route.endless(&next.request.to_string()));
    }
    Ok(Some(next))
}
