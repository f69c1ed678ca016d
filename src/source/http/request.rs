//! Builds requests from templates. A value is always encoded for the place that it goes into.

use std::fmt;

use url::Url;

use crate::error::{Error, Result};
use crate::project::Http;
use crate::secrets::{self, ShownUrl, percent_encoded};
use crate::template::{expand, expand_strictly, expand_url, fill, variable};
use crate::words::escaped;

pub type Variables = Vec<(String, String)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub method: String,
    pub url: Url,
    pub body: Option<String>,
    /// The project names its origin, as opposed to a server.
    pub is_own: bool,
}

pub fn parse_url(text: &str, base: Option<&Url>) -> Result<Url> {
    let mut url = Url::options()
        .base_url(base)
        .parse(text)
        .map_err(|error| Error::new(format!("`{}` is not a URL: {error}", ShownUrl(text))))?;
    url.set_fragment(None);
    if matches!(url.scheme(), "http" | "https") {
        Ok(url)
    } else {
        Err(Error::new(format!("`{}` is not an http or https URL", ShownUrl(text))))
    }
}

pub fn is_json(body: &str) -> bool {
    body.trim_start().starts_with(['{', '['])
}

impl Request {
    pub fn get(url: Url) -> Request {
        Request { method: "GET".to_owned(), url, body: None, is_own: false }
    }

    pub fn first(http: &Http, variables: &[(String, String)]) -> Result<Request> {
        let mut url = parse_url(&expand_url(http.url.trim(), variables)?, None)?;
        for (name, value) in &http.query {
            url.query_pairs_mut()
                .append_pair(&expand(name, variables)?, &expand_strictly(value, variables)?);
        }
        let body = http.body.as_ref().map(|body| {
            // Bodies are full of braces that are not variables.
            fill(body, if is_json(body) { escaped } else { percent_encoded }, |name| {
                Ok(variable(variables, name))
            })
        });
        let method = match &http.method {
            Some(method) => expand_strictly(method, variables)?.to_uppercase(),
            None if body.is_some() => "POST".to_owned(),
            None => "GET".to_owned(),
        };
        Ok(Request { method, url, body: body.transpose()?, is_own: true })
    }

    /// Replaces a query parameter, and leaves the others as they were spelled.
    pub fn set_parameter(&mut self, name: &str, value: &str) {
        let others = self.url.query().unwrap_or_default().split('&').filter(|pair| {
            !pair.is_empty()
                && secrets::percent_decoded(pair.split('=').next().unwrap_or_default()) != name
        });
        let own = format!("{}={}", percent_encoded(name), percent_encoded(value));
        let query = others.chain([&own[..]]).collect::<Vec<_>>().join("&");
        self.url.set_query(Some(&query));
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, ShownUrl(self.url.as_str()))
    }
}
