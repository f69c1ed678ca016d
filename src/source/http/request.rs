//! Builds requests from templates. A value is always encoded for the place that it goes into.

use std::fmt;

use url::Url;

use crate::base::error::{Error, Result};
use crate::base::secrets::{self, ShownUrl, percent_encoded};
use crate::base::template::{expand, expand_strictly, expand_url, fill, variable};
use crate::base::words::{escaped, quoted};
use crate::project::{Http, Paging};

pub type Variables = Vec<(String, String)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HttpRequest {
    pub method: String,
    pub url: Url,
    pub body: Option<String>,
    /// The project names its origin, as opposed to a server.
    pub is_own: bool,
}

/// The paging parameter, with its value for one page.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PagingValue {
    pub name: String,
    pub text: String,
    /// The value as JSON, which is `null` where there is no cursor yet.
    pub json: String,
}

impl PagingValue {
    pub fn number(name: &str, number: u64) -> PagingValue {
        PagingValue { name: name.to_owned(), text: number.to_string(), json: number.to_string() }
    }

    /// For the first page. A variable of the parameter's name gives the first cursor.
    pub fn first(paging: &Paging, variables: &Variables) -> Option<PagingValue> {
        let name = paging.parameter()?;
        if let Some(number) = paging.first_number() {
            return Some(PagingValue::number(name, number));
        }
        let text = variable(variables, name).unwrap_or_default();
        let json = match serde_json::from_str::<serde::de::IgnoredAny>(&text) {
            Ok(_) => text.clone(),
            Err(_) if text.is_empty() => "null".to_owned(),
            Err(_) => quoted(&text),
        };
        Some(PagingValue { name: name.to_owned(), text, json })
    }

    /// `variables`, with the paging parameter as one more.
    pub fn among(position: Option<&PagingValue>, variables: &Variables) -> Variables {
        let own = position.map(|it| (it.name.clone(), it.text.clone()));
        variables.iter().cloned().chain(own).collect()
    }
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

impl HttpRequest {
    pub fn get(url: Url) -> HttpRequest {
        HttpRequest { method: "GET".to_owned(), url, body: None, is_own: false }
    }

    /// The project's own request, with `position` wherever it has a placeholder for it.
    pub fn first(
        http: &Http,
        variables: &Variables,
        position: Option<&PagingValue>,
    ) -> Result<HttpRequest> {
        let variables = &PagingValue::among(position, variables);
        let mut url = parse_url(&expand_url(http.url.trim(), variables)?, None)?;
        for (name, value) in &http.query {
            url.query_pairs_mut()
                .append_pair(&expand(name, variables)?, &expand_strictly(value, variables)?);
        }
        let body = http.body.as_ref().map(|body| fill_body(body, variables, position));
        let method = match &http.method {
            Some(method) => expand_strictly(method, variables)?.to_uppercase(),
            None if body.is_some() => "POST".to_owned(),
            None => "GET".to_owned(),
        };
        Ok(HttpRequest { method, url, body: body.transpose()?, is_own: true })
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

impl fmt::Display for HttpRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, ShownUrl(self.url.as_str()))
    }
}

/// Where the paging parameter stands for a whole JSON value, it is put in as one.
fn fill_body(body: &str, variables: &Variables, position: Option<&PagingValue>) -> Result<String> {
    let encode = if is_json(body) { escaped } else { percent_encoded };
    // Bodies are full of braces that are not variables, so none has to have a value.
    let fill = |part: &str| fill(part, encode, |name| Ok(variable(variables, name)));
    let Some(position) = position.filter(|_| is_json(body)) else { return fill(body) };
    let placeholder = format!("{{{}}}", position.name);
    // To GraphQL, an empty text is a cursor like any other, and a wrong one.
    let is_graphql = body.contains("\"query\"") && body.contains("\"variables\"");
    let body = if is_graphql && position.json == "null" {
        body.replace(&format!("\"{placeholder}\""), &placeholder)
    } else {
        body.to_owned()
    };
    let (mut filled, mut done) = (String::new(), 0);
    for (at, _) in body.match_indices(&placeholder) {
        if !ends_in_string(&body[..at]) && !body[..at].ends_with('$') {
            filled += &fill(&body[done..at])?;
            filled += &position.json;
            done = at + placeholder.len();
        }
    }
    Ok(filled + &fill(&body[done..])?)
}

fn ends_in_string(json: &str) -> bool {
    json.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_outside_quotes_is_a_json_value() {
        for (body, text, json, expected) in [
            (r#"{"a":{c},"b":"{c}"}"#, "", "null", r#"{"a":null,"b":""}"#),
            (r#"{"a":"\"","b":{c}}"#, "x\"", r#""x\"""#, r#"{"a":"\"","b":"x\""}"#),
            (r#"{"a":"\\","b":{c}}"#, "{c}", r#"{"k":"{c}"}"#, r#"{"a":"\\","b":{"k":"{c}"}}"#),
            (
                r#"{"query":"","variables":{"a":"{c}"}}"#,
                "",
                "null",
                r#"{"query":"","variables":{"a":null}}"#,
            ),
            ("a={c}", "x&y", "\"x&y\"", "a=x%26y"),
        ] {
            let position = PagingValue { name: "c".into(), text: text.into(), json: json.into() };
            let variables = PagingValue::among(Some(&position), &Vec::new());
            assert_eq!(fill_body(body, &variables, Some(&position)).unwrap(), expected);
        }
    }
}
