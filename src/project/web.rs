//! A web service as a source.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::path::Path;
use crate::template;

/// The URL, query, headers and body may hold `{name}` for a variable and `${NAME}` for a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Http {
    pub url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub query: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Option<String>,
    /// The values of variables that `--var` does not give; for `last_run`, before the first run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variables: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub auth: Auth,
    #[serde(default, skip_serializing_if = "is_default")]
    pub paging: Paging,
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<Stepped>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_seconds: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retries: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests_per_minute: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Auth {
    #[default]
    Anonymous,
    Basic {
        user: String,
        password: String,
    },
    Bearer {
        token: String,
    },
    ApiKey {
        name: String,
        key: String,
        /// As a query parameter instead of a header.
        #[serde(default, skip_serializing_if = "is_default")]
        in_query: bool,
    },
    /// The client credentials grant.
    OAuth2 {
        token_url: String,
        client_id: String,
        client_secret: String,
        #[serde(default, skip_serializing_if = "is_default")]
        scope: Option<String>,
        /// Send the id and secret in the body, for servers that do not take Basic.
        #[serde(default, skip_serializing_if = "is_default")]
        in_body: bool,
    },
}

/// A `parameter` goes into the query, unless the request has `{parameter}` somewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Paging {
    /// A `Link` header with `rel="next"`, or `@odata.nextLink`.
    #[default]
    Auto,
    Off,
    NextUrl {
        path: Path,
    },
    Cursor {
        path: Path,
        parameter: String,
    },
    HeaderCursor {
        header: String,
        parameter: String,
    },
    /// Until a page has no records: those at `records`, or in its longest list.
    Offset {
        parameter: String,
        #[serde(default, skip_serializing_if = "is_default")]
        records: Option<Path>,
    },
    Page {
        parameter: String,
        first: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        records: Option<Path>,
    },
}

/// A further request for each item, whose answer becomes part of the document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stepped {
    pub each: Path,
    /// `{path}` is a value of the item, and `{.}` the item itself.
    pub url: String,
    /// The key that the item gets the answer under. Without one, the answer replaces the item.
    #[serde(default, skip_serializing_if = "is_default")]
    pub into: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub paging: Paging,
}

impl Paging {
    pub fn parameter_mut(&mut self) -> Option<&mut String> {
        match self {
            Paging::Cursor { parameter, .. }
            | Paging::HeaderCursor { parameter, .. }
            | Paging::Offset { parameter, .. }
            | Paging::Page { parameter, .. } => Some(parameter),
            _ => None,
        }
    }

    pub fn parameter(&self) -> Option<String> {
        self.clone().parameter_mut().cloned()
    }
}

impl Http {
    /// Whether some part of the first request has `{name}` in it.
    pub fn uses(&self, name: &str) -> bool {
        let pairs = self.query.iter().chain(&self.headers).flat_map(|(name, value)| [name, value]);
        pairs.chain([&self.url]).chain(&self.body).any(|text| template::mentions(text, name))
    }
}
