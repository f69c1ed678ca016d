//! Writes requests and answers into a source's log, without their secrets.

use ureq::Body;
use ureq::http::Response;

use super::request::{Headers, HttpRequest};
use crate::base::secrets::{Secrets, is_secret};
use crate::base::sync::lock;
use crate::source::exchange::{Exchange, Log};

pub fn add_exchange(
    log: &Log,
    secrets: &Secrets,
    request: &HttpRequest,
    headers: &Headers,
    outcome: &Result<Response<Body>, ureq::Error>,
) {
    let mut sent: String = headers.iter().map(|(name, value)| header_line(name, value)).collect();
    sent.push('\n');
    if let Some(body) = &request.body {
        sent += body;
    }
    let mut received = String::new();
    let status = match outcome {
        Ok(response) => {
            for (name, value) in response.headers() {
                received += &header_line(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            }
            response.status().to_string()
        }
        Err(error) => error.to_string(),
    };
    lock(log).push(Exchange {
        summary: secrets.scrubbed(&format!("{request} → {status}")),
        request: secrets.scrubbed(&sent),
        response: secrets.scrubbed(&received),
    });
}

/// Adds the start of a body to the last exchange.
pub fn add_body(log: &Log, secrets: &Secrets, start: &[u8]) {
    if let Some(last) = lock(log).last_mut() {
        last.response += &format!("\n{}", secrets.scrubbed(&String::from_utf8_lossy(start)));
    }
}

fn header_line(name: &str, value: &str) -> String {
    let shown = if is_secret(name, value) { "***" } else { value };
    format!("{name}: {shown}\n")
}
