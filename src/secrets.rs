//! Secrets stay out of projects and messages: a project holds `${NAME}`, and URLs are shown without them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::sync::lock;

/// What was typed or pasted during this process, by the name that stands for it.
static REMEMBERED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Every secret that has been used, so that no message can repeat one.
static HIDDEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// A name that has one of these in it is a secret's, whatever else it has.
const SURE_PARTS: [&str; 8] = [
    "password",
    "passwd",
    "secret",
    "credential",
    "cookie",
    "signature",
    "authorization",
    "authentication",
];
/// A name with a word that ends in one of these is a secret's, unless it also has a plain word.
const SECRET_ENDS: [&str; 10] =
    ["key", "token", "auth", "sig", "pass", "pwd", "appid", "jwt", "session", "sessionid"];
const PLAIN_WORDS: [&str; 12] = [
    "page",
    "pagetoken",
    "next",
    "continuation",
    "skip",
    "skiptoken",
    "sort",
    "project",
    "issue",
    "partition",
    "row",
    "idempotency",
];

/// Whether a query parameter, header or body member is likely to hold a secret.
pub fn is_secret(name: &str, value: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend(
            (before.is_lowercase() && letter.is_uppercase())
                .then_some(' ')
                .into_iter()
                .chain(letter.to_lowercase()),
        );
    }
    let words = || spaced.split(|c: char| !c.is_alphanumeric());
    let is_plain = words().any(|word| PLAIN_WORDS.contains(&word))
        && !words().any(|word| word == "api" || word == "access");
    SURE_PARTS.iter().any(|part| spaced.contains(part))
        || (words().any(|word| SECRET_ENDS.iter().any(|end| word.ends_with(end))) && !is_plain)
        // Some services call their key this; country codes are short.
        || (spaced == "code" && value.len() >= 20)
}

/// Keeps `value` in memory, and gives the `${NAME}` that stands for it.
fn remember(hint: &str, value: &str) -> String {
    let stem = format!(
        "ROWSMITH_{}",
        hint.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    );
    let mut remembered = lock(&REMEMBERED);
    let mut names =
        (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
    let name = names
        .find(|name| remembered.get(name).is_none_or(|known| known == value))
        .unwrap_or_default();
    remembered.insert(name.clone(), value.to_owned());
    format!("${{{name}}}")
}

/// Gives `${name}` a value for as long as this process lives.
#[cfg(feature = "editor")]
pub fn set(name: &str, value: &str) {
    lock(&REMEMBERED).insert(name.to_owned(), value.to_owned());
}

pub fn value_of(name: &str) -> Result<String> {
    let known = lock(&REMEMBERED).get(name).cloned().or_else(|| std::env::var(name).ok());
    known.inspect(|value| hide(value)).ok_or_else(|| {
        Error::new(format!("the environment variable {name} is not set"))
            .with_help("the project reads a secret from it")
    })
}

pub fn hide(secret: &str) {
    // Masking something shorter would garble messages without hiding much.
    if secret.len() >= 4 {
        lock(&HIDDEN).extend([
            secret.to_owned(),
            percent_encoded(secret),
            crate::words::escaped(secret),
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        ]);
    }
}

/// `text` without any secret that has been used. Servers like to quote what they refuse.
pub fn scrubbed(text: &str) -> String {
    let mut secrets: Vec<_> = lock(&HIDDEN).iter().cloned().collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
}

/// The names in each `${NAME}` of `text`.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).filter(is_name)
}

/// Replaces each `${NAME}` by what `encode` makes of its value.
pub fn expand(text: &str, encode: impl Fn(&str) -> String) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    for name in references(text) {
        let Some((before, after)) = rest.split_once(&format!("${{{name}}}")) else { continue };
        expanded = expanded + before + &encode(&value_of(name)?);
        rest = after;
    }
    Ok(expanded + rest)
}

/// Expands a URL. A reference at its start is a URL itself; any other is one part of it.
pub fn expand_url(url: &str) -> Result<String> {
    let start = if url.starts_with("${") { url.find('}').map_or(0, |end| end + 1) } else { 0 };
    Ok(expand(&url[..start], str::to_owned)? + &expand(&url[start..], percent_encoded)?)
}

pub fn percent_encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}

pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// `url` with its password and secret parameters replaced by what `replace` makes of their name
/// and value. Works on the text, so that placeholders and malformed URLs pass through.
fn replace_in_url(url: &str, replace: impl Fn(&str, &str) -> String) -> String {
    let replace = |name: &str, value: &str| {
        if value.is_empty() || references(value).next().is_some() {
            value.to_owned()
        } else {
            replace(name, value)
        }
    };
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    // A database password is often pasted with a bare `/` or `?` in it.
    let authority = if scheme.starts_with("http") {
        rest.split(['/', '?', '#']).next()
    } else {
        rest.rsplit_once('?').map(|it| it.0).filter(|it| it.contains('@'))
    };
    let (user, rest) = match authority.unwrap_or(rest).rfind('@').map(|at| rest.split_at(at)) {
        Some((credentials, rest)) => match credentials.split_once(':') {
            // Many services take their key as the user.
            Some((user, password))
                if scheme.starts_with("http") && (password.len() < 4 || user.len() >= 16) =>
            {
                (format!("{}:{}", replace("user", user), replace("password", password)), rest)
            }
            Some((user, password)) => (format!("{user}:{}", replace("password", password)), rest),
            None if scheme.starts_with("http") => (replace("user", credentials), rest),
            None => (credentials.to_owned(), rest),
        },
        None => (String::new(), rest),
    };
    let Some((place, query)) = rest.split_once('?') else {
        return format!("{scheme}://{user}{rest}");
    };
    let parameter = |pair: &str| match pair.split_once('=') {
        Some((name, value))
            if is_secret(&percent_decoded(name), value) && !value.starts_with('{') =>
        {
            format!("{name}={}", replace(name, value))
        }
        _ => pair.to_owned(),
    };
    format!(
        "{scheme}://{user}{place}?{}",
        query.split('&').map(parameter).collect::<Vec<_>>().join("&")
    )
}

/// `value` as a project may hold it, if it is a secret.
pub fn referenced(hint: &str, value: &str) -> String {
    if value.is_empty() || references(value).next().is_some() {
        value.to_owned()
    } else {
        remember(hint, value)
    }
}

/// `url` as a project may hold it: its secrets are remembered, and references stand for them.
pub fn referenced_url(url: &str) -> String {
    replace_in_url(url, |name, value| remember(name, &percent_decoded(value)))
}

/// The only way that a URL is ever shown.
pub struct ShownUrl<'a>(pub &'a str);

impl fmt::Display for ShownUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&scrubbed(&replace_in_url(self.0, |_, _| "***".to_owned())))
    }
}
