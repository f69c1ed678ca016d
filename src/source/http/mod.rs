//! Web services: requests, pages and stepped requests.

mod answer;
mod auth;
mod client;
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
use super::{Input, Log};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::template::Variables;
use crate::path::Step;
use crate::project::{Http, Reading};
use client::WebClient;
use pages::Pages;

/// The pages of a web service, each with the answers to its stepped requests in it.
pub struct Web {
    client: Arc<WebClient>,
    pages: Pages,
    /// The inputs of the latest page that have not been given yet. Only an archive has several.
    ready: VecDeque<Input>,
}

impl Web {
    /// Sends nothing yet. `entry` leads to the records, where the project knows that.
    pub fn new(
        http: Http,
        variables: &Variables,
        reading: &Reading,
        entry: Option<Vec<Step>>,
        control: &Control,
        log: Option<Log>,
    ) -> Result<Web> {
        let client = Arc::new(WebClient::new(http, variables, reading, control, log)?);
        Ok(Web { pages: Pages::of_source(client.clone(), entry), client, ready: VecDeque::new() })
    }

    fn fetch(&mut self) -> Result<Option<Input>> {
        if self.ready.is_empty() {
            let Some(mut page) = self.pages.next()? else { return Ok(None) };
            for step in &self.client.http.steps {
                page = steps::enrich(&self.client, step, page, self.pages.is_at_empty_page())?;
            }
            page.found_paging = self.pages.found().cloned().map(Arc::new);
            self.ready = archive::unpack(page)?.inputs.into();
        }
        Ok(self.ready.pop_front())
    }
}

impl Iterator for Web {
    type Item = Result<Input>;

    fn next(&mut self) -> Option<Result<Input>> {
        self.fetch().transpose()
    }
}
