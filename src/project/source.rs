//! Where the documents come from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Http, Project, is_default};
use crate::secrets::{ShownUrl, referenced_url};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Source {
    File {
        /// Files, folders and globs; `-` is standard input.
        paths: Vec<String>,
        /// The folder that each file is moved to after a run.
        #[serde(default, skip_serializing_if = "is_default")]
        move_to: Option<String>,
    },
    Http(Box<Http>),
    Email(Box<Email>),
    /// Each value of a field in another project is a document.
    Transaction {
        project: String,
        transaction: String,
        field: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Email {
    pub host: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<u16>,
    /// Begin in the clear and switch to TLS before logging in, as on port 143.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starttls: bool,
    pub user: String,
    pub password: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mailbox: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachment: Option<String>,
    /// Read each message's body instead of its attachments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delete: bool,
}

pub fn is_url(input: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| {
        input.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}

impl Source {
    pub fn files(paths: Vec<String>) -> Source {
        Source::File { paths, move_to: None }
    }

    /// The source for what a person names as input. No secret in a URL gets into it.
    pub fn named(inputs: &[String]) -> Source {
        match inputs {
            [url] if is_url(url) => {
                Source::Http(Box::new(Http { url: referenced_url(url), ..Http::default() }))
            }
            _ => Source::files(inputs.iter().map(|input| referenced_url(input)).collect()),
        }
    }

    /// The file paths in it, which are relative to the project's folder.
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        match self {
            Source::File { paths, move_to } => paths.iter_mut().chain(move_to).collect(),
            Source::Transaction { project, .. } => vec![project],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File { paths, .. } => f.write_str(
                &paths.iter().map(|path| ShownUrl(path).to_string()).collect::<Vec<_>>().join(", "),
            ),
            Source::Http(http) => ShownUrl(&http.url).fmt(f),
            Source::Email(email) => write!(f, "Mail at {}", email.host),
            Source::Transaction { project, field, .. } => write!(f, "{field} of {project}"),
        }
    }
}

impl Project {
    /// Whether reading the source sends nothing, runs nothing and waits for nobody.
    pub(crate) fn reads_only_files(&self) -> bool {
        // A path such as `\\server\share` makes Windows send the user's credentials there.
        let is_local = |path: &String| {
            path != "-" && !is_url(path) && !path.starts_with("\\\\") && !path.starts_with("//")
        };
        self.reading.preprocessor.is_none()
            && self.source.as_ref().is_none_or(
                |source| matches!(source, Source::File { paths, .. } if paths.iter().all(is_local)),
            )
    }
}
