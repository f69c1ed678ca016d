//! The requests and answers of a source, as the editor shows them: without secrets.

use std::sync::{Arc, Mutex};

use ureq::Body;
use ureq::http::Response;

use super::auth::Headers;
use super::request::HttpRequest;
use crate::base::secrets::{is_secret, scrubbed};
use crate::base::sync::lock;

#[derive(Clone, Debug)]
pub struct Exchange {
    pub summary: String,
    pub request: String,
    pub response: String,
}

pub type Log = Arc<Mutex<Vec<Exchange>>>;

pub fn add_exchange(
    log: &Log,
    request: &HttpRequest,
    headers: &Headers,
    outcome: &Result<Response<Body>, ureq::Error>,
) {
    let header = |name: &str, value: &str| {
        format!("{name}: {}\n", if is_secret(name, value) { "***" } else { value })
    };
    let sent: String = headers.iter().map(|(name, value)| header(name, value)).collect();
    let received = outcome
        .iter()
        .flat_map(Response::headers)
        .map(|(name, value)| header(name.as_str(), &String::from_utf8_lossy(value.as_bytes())));
    let status =
        outcome.as_ref().map_or_else(ToString::to_string, |response| response.status().to_string());
    lock(log).push(Exchange {
        summary: scrubbed(&format!("{request} → {status}")),
        request: scrubbed(&format!("{sent}\n{}", request.body.as_deref().unwrap_or_default())),
        response: scrubbed(&received.collect::<String>()),
    });
}

/// Adds the start of a body to the last exchange.
pub fn add_body(log: &Log, start: &[u8]) {
    if let Some(last) = lock(log).last_mut() {
        last.response += &format!("\n{}", scrubbed(&String::from_utf8_lossy(start)));
    }
}
