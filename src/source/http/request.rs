//! Builds requests from templates. A value is always encoded for the place that it goes into.

use url::Url;

use crate::error::{Error, Result};
use crate::project::Http;
use crate::secrets::{self, ShownUrl, percent_encoded};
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

pub fn variable(variables: &[(String, String)], name: &str) -> Option<String> {
    variables.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone())
}

/// Replaces `${NAME}` by its secret, and `{name}` by what `value` gives, unless that is `None`.
/// Neither is looked for again in what was put in.
pub fn fill(
    template: &str,
    encode: fn(&str) -> String,
    mut value: impl FnMut(&str) -> Result<Option<String>>,
) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        let name = after.split_once('}').map(|(name, _)| name).filter(|name| !name.contains('{'));
        let (before, found) = match (before.strip_suffix('$'), name) {
            (Some(before), Some(name)) => (before, Some(secrets::value_of(name)?)),
            (None, Some(name)) => (before, value(name)?),
            _ => (before, None),
        };
        filled += before;
        filled += &found.as_deref().map_or("{".to_owned(), encode);
        rest = &after[found.and(name).map_or(0, |name| name.len() + 1)..];
    }
    Ok(filled + rest)
}

/// Like `fill`, for a URL. A placeholder at its very start is a URL itself.
pub fn fill_url(
    template: &str,
    mut value: impl FnMut(&str) -> Result<Option<String>>,
) -> Result<String> {
    let start = template
        .find('}')
        .filter(|_| template.starts_with('{') || template.starts_with("${"))
        .map_or(0, |end| end + 1);
    let start_text = fill(&template[..start], str::to_owned, &mut value)?;
    let part = |name: &str| match value(name)? {
        // URLs resolve these even when they are percent-encoded.
        Some(dots) if dots == "." || dots == ".." => {
            Err(Error::new(format!("the value `{dots}` of `{{{name}}}` cannot be put into a URL")))
        }
        found => Ok(found),
    };
    Ok(start_text + &fill(&template[start..], percent_encoded, part)?)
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

/// The value of a variable that must have one. Braces around anything but a name are just text.
pub fn required(variables: &[(String, String)], name: &str) -> Result<Option<String>> {
    match variable(variables, name) {
        None if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            Err(Error::usage(format!("`{{{name}}}` has no value"))
                .with_help(format!("pass `--var {name}=VALUE`")))
        }
        value => Ok(value),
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
        let mut url =
            parse_url(&fill_url(http.url.trim(), |name| required(variables, name))?, None)?;
        for (name, value) in &http.query {
            url.query_pairs_mut()
                .append_pair(name, &fill(value, str::to_owned, |name| required(variables, name))?);
        }
        let body = http.body.as_ref().map(|body| {
            // Bodies are full of braces that are not variables.
            fill(body, if is_json(body) { escaped } else { percent_encoded }, |name| {
                Ok(variable(variables, name))
            })
        });
        let method = http
            .method
            .as_deref()
            .unwrap_or(if body.is_some() { "POST" } else { "GET" })
            .to_uppercase();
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
