//! Web services: requests, pages and stepped requests.

mod answer;
mod auth;
mod client;
mod last_run;
mod log;
mod origins;
mod pages;
mod request;
mod retry;
mod steps;
mod transport;

use std::collections::VecDeque;
use std::sync::Arc;

use super::decode::archive;
use super::inputs::Unfetched;
use super::{Input, Inputs, Opening};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::template::{Variables, variable};
use crate::project::{Consumption, Http, Project};
use client::WebClient;
use last_run::{BEFORE_ANY_RUN, LastRunFile};
use pages::Pages;

/// How many pages the editor works on.
const SAMPLE_PAGES: usize = 3;

/// Sends nothing until the first input is asked for.
pub fn open(
    project: &Project,
    http: &Http,
    opening: &Opening,
    control: &Control,
) -> Result<Inputs> {
    let mut last_run_file = None;
    let mut last_run = None;
    if let Some(project_file) = &project.file
        && http.is_incremental()
    {
        let file = LastRunFile::beside(project_file, &opening.variables);
        last_run = file.read()?;
        last_run_file = Some(file);
    }
    // The later counts: the source's own value, then the kept time, then one that is given by hand.
    let mut variables = Vec::new();
    if let Some(time) = last_run {
        variables.push((Http::LAST_RUN.to_owned(), time));
    } else if variable(&http.variables, Http::LAST_RUN).is_none() {
        variables.push((Http::LAST_RUN.to_owned(), BEFORE_ANY_RUN.to_owned()));
    }
    variables.extend_from_slice(&opening.variables);

    let web = Web::new(project, http, &variables, opening, control)?;
    let inputs = Inputs::fetched(web, opening.most(SAMPLE_PAGES), &project.reading);
    // A time given by hand may be later than the kept one, and must not make runs skip the gap.
    if let Some(file) = last_run_file
        && variable(&opening.variables, Http::LAST_RUN).is_none()
    {
        let started = jiff::Timestamp::now();
        return Ok(inputs.consumed_by(Consumption::AdvancesLastRun, move || file.write(started)));
    }
    Ok(inputs)
}

/// For a URL that stands among other places, and has no settings of its own.
pub(super) fn pages_at(
    url: &str,
    project: &Project,
    opening: &Opening,
    control: &Control,
) -> Result<Unfetched> {
    let http = Http { url: url.to_owned(), ..Http::default() };
    let web = Web::new(project, &http, &opening.variables, opening, control)?;
    match opening.most(SAMPLE_PAGES) {
        Some(most) => Ok(Box::new(web.take(most))),
        None => Ok(Box::new(web)),
    }
}

/// The pages of a web service, each with the answers to its stepped requests in it. Every error of
/// a request leaves through here, and is scrubbed on the way.
struct Web {
    client: Arc<WebClient>,
    pages: Pages,
    /// The inputs of the latest page that have not been given yet. Only an archive has several.
    ready: VecDeque<Input>,
}

impl Web {
    fn new(
        project: &Project,
        http: &Http,
        variables: &Variables,
        opening: &Opening,
        control: &Control,
    ) -> Result<Web> {
        let http = opening.web.applied_to(http);
        let client = WebClient::new(http, variables, &project.reading, opening, control)
            .map_err(|error| opening.secrets.scrubbed_error(error))?;
        let client = Arc::new(client);
        let entry = match project.transactions.first() {
            Some(top) if !top.is_at_root() => Some(top.steps(true)),
            _ => None,
        };
        Ok(Web { pages: Pages::of_source(client.clone(), entry), client, ready: VecDeque::new() })
    }

    fn fetch(&mut self) -> Result<Option<Input>> {
        if self.ready.is_empty() {
            let Some(mut page) = self.pages.next()? else { return Ok(None) };
            for step in &self.client.http.steps {
                page = steps::enrich(&self.client, step, page, self.pages.is_at_empty_page())?;
            }
            page.found_paging = self.pages.found().cloned().map(Arc::new);
            self.ready = archive::unpack(page, &self.client.reading)?.inputs.into();
        }
        Ok(self.ready.pop_front())
    }
}

impl Iterator for Web {
    type Item = Result<Input>;

    fn next(&mut self) -> Option<Result<Input>> {
        self.fetch().map_err(|error| self.client.secrets.scrubbed_error(error)).transpose()
    }
}
