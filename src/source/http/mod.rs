//! Web services: requests, pages and stepped requests.

mod auth;
mod client;
mod log;
mod origins;
mod pages;
mod request;
mod retry;
mod steps;

pub use log::Log;

use std::sync::Arc;

use super::Input;
use super::decode::archive;
use crate::base::error::Result;
use crate::project::{Http, Reading};
use client::WebClient;
use pages::Pages;

/// How a source is told to stop waiting: this fails once the work is cancelled.
pub type Check = Arc<dyn Fn() -> Result<()> + Send + Sync>;

/// The pages of a web service, each with the answers to its stepped requests in it.
pub struct Web {
    pages: Pages,
    ready: std::vec::IntoIter<Input>,
}

impl Web {
    /// Sends nothing yet. Of two variables with one name, the later counts. `entry` leads to
    /// the records, where the project knows that.
    pub fn new(
        http: &Http,
        variables: &[(String, String)],
        reading: &Reading,
        entry: Option<Vec<crate::path::Step>>,
        check: Check,
        log: Option<Log>,
    ) -> Result<Web> {
        // Expanded here, once: what a server sends later must never be taken for a `${NAME}`.
        let own = http
            .variables
            .iter()
            .map(|(name, value)| Ok((name.clone(), crate::base::template::expand(value, &[])?)));
        let client = WebClient::new(
            http,
            own.chain(variables.iter().cloned().map(Ok)).collect::<Result<_>>()?,
            reading,
            check,
            log,
        )?;
        Ok(Web { pages: Pages::of_source(Arc::new(client), entry), ready: Vec::new().into_iter() })
    }

    fn fetch(&mut self) -> Result<Option<Input>> {
        if self.ready.len() == 0 {
            let Some(mut page) = self.pages.next()? else { return Ok(None) };
            let client = &self.pages.client;
            for step in &client.http.steps {
                page = steps::enrich(client, step, page, self.pages.is_at_empty_page())?;
            }
            page.found_paging = self.pages.found().cloned().map(Arc::new);
            self.ready = archive::unpack(page)?.inputs.into_iter();
        }
        Ok(self.ready.next())
    }
}

impl Iterator for Web {
    type Item = Result<Input>;

    fn next(&mut self) -> Option<Result<Input>> {
        self.fetch().transpose()
    }
}
