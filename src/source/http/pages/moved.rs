//! A later page that leads on in another way than the first did.

use super::cursor::Lead;
use super::{Ask, Pages, Reply};
use crate::base::error::Result;
use crate::path::Path;
use crate::project::Paging;

/// The ways on that the first page had. One that stood beside the way that was taken may be on
/// every page, the last too, so it says nothing about the end.
#[derive(Default)]
pub struct FirstLeads {
    keys: Vec<Path>,
    has_link_header: bool,
}

impl FirstLeads {
    pub(super) fn of(first: &Reply) -> FirstLeads {
        FirstLeads {
            keys: first.markers.leads.clone(),
            has_link_header: first.next_link().is_some(),
        }
    }
}

impl Pages {
    /// For a page that has nothing where the paging looks: the request that it calls for in a new
    /// way. This holds for paging that is set too, since that may be what detection saved.
    pub(super) fn by_moved_lead(&self, reply: &mut Reply) -> Result<Option<Ask>> {
        if reply.is_first {
            return Ok(None);
        }
        if !self.first_leads.has_link_header
            && let Some((url, true)) = reply.next_link()
        {
            return self.link(reply, &url).map(Some);
        }
        let is_new = |key: &Path| !self.first_leads.keys.contains(key);
        // Unless the page marks its end, `Auto` has no reason to prefer one link to another.
        let is_open = self.is_auto() && !reply.markers.has_dead_end;
        match reply.markers.way_on.as_ref().map(|way| way.value.clone()) {
            Some(Paging::NextUrl { path }) if is_open || is_new(&path) => {
                if let Lead::At(token) = Lead::find(&mut reply.page, &path) {
                    return self.link_at(reply, token, &path).map(Some);
                }
            }
            Some(Paging::Cursor { path, parameter })
                if is_new(&path) && self.paging.parameter() == Some(&parameter) =>
            {
                if let Lead::At(token) = Lead::find(&mut reply.page, &path) {
                    return self.cursor_at(reply, token, &path, &parameter);
                }
            }
            _ => {}
        }
        match reply.markers.leads.iter().find(|key| is_new(key)) {
            Some(key) if is_open => Err(reply.more_follows(&key.to_string()).with_help(
                "the first page led on in another way; set `paging` in the source to the one that holds for all pages",
            )),
            _ => Ok(None),
        }
    }
}
