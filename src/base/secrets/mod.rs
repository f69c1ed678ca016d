//! Secrets stay out of projects and messages: a project holds `${NAME}`, and URLs are shown without them.

mod entered;

#[cfg(feature = "editor")]
pub use entered::set;
pub use entered::{Origins, allow, check_use, origin};

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use super::error::{Error, Result};
use super::sync::lock;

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
        || is_secret_code(&String::from_iter(words()), value)
}

/// Some services call their key a code. Those of countries, products and places are short, or
/// are in capitals and digits.
fn is_secret_code(name: &str, value: &str) -> bool {
    let is_plain = |code: &str| {
        code.len() <= 5 || (code.len() < 12 && !code.contains(|c: char| c.is_lowercase()))
    };
    match name {
        "accesscode" | "apicode" | "authcode" | "devicecode" | "passcode" => true,
        "code" => !percent_decoded(value).split(',').all(is_plain),
        _ => false,
    }
}

#[cfg(feature = "editor")]
pub fn is_set(name: &str) -> bool {
    entered::value(name).is_some() || std::env::var_os(name).is_some()
}

pub fn value_of(name: &str) -> Result<String> {
    let known = entered::value(name).or_else(|| std::env::var(name).ok());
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
            super::words::escaped(secret),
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

pub fn percent_encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}

pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A URL taken apart as text, so that placeholders and malformed URLs pass through.
struct UrlParts<'a> {
    scheme: &'a str,
    credentials: Option<&'a str>,
    /// From the host on.
    rest: &'a str,
}

impl UrlParts<'_> {
    fn of(url: &str) -> Option<UrlParts<'_>> {
        let (scheme, rest) = url.split_once("://")?;
        let mut parts = UrlParts { scheme, credentials: None, rest };
        // A database password is often pasted with a bare `/` or `?` in it.
        let authority = if parts.is_web() {
            rest.split(['/', '?', '#']).next()
        } else {
            rest.rsplit_once('?').map(|it| it.0).filter(|it| it.contains('@'))
        };
        if let Some(at) = authority.unwrap_or(rest).rfind('@') {
            (parts.credentials, parts.rest) = (Some(&rest[..at]), &rest[at + 1..]);
        }
        Some(parts)
    }

    fn is_web(&self) -> bool {
        self.scheme.trim_start().to_ascii_lowercase().starts_with("http")
    }
}

/// What to put in place of a secret, given its name and its value.
type Replace<'a> = &'a dyn Fn(&str, &str) -> String;

fn is_literal(value: &str) -> bool {
    !value.is_empty() && references(value).next().is_none()
}

/// Replaces the secret values among `name=value&…`.
fn replace_in_pairs(pairs: &str, replace: Replace) -> String {
    let replaced = pairs.split('&').map(|pair| match pair.split_once('=') {
        Some((name, value))
            if is_secret(&percent_decoded(name), value)
                && is_literal(value)
                && !value.starts_with('{') =>
        {
            format!("{name}={}", replace(name, value))
        }
        _ => pair.to_owned(),
    });
    replaced.collect::<Vec<_>>().join("&")
}

/// Replaces the password and the secret parameters.
fn replace_in_url(url: &str, replace: Replace) -> String {
    let Some(parts) = UrlParts::of(url) else { return url.to_owned() };
    let mut replaced = format!("{}://", parts.scheme);
    if let Some(credentials) = parts.credentials {
        let hidden =
            |name, value| if is_literal(value) { replace(name, value) } else { value.to_owned() };
        replaced += &match credentials.split_once(':') {
            // Many services take their key as the user.
            Some((user, password))
                if parts.is_web() && (password.len() < 4 || user.len() >= 16) =>
            {
                format!("{}:{}@", hidden("user", user), hidden("password", password))
            }
            Some((user, password)) => format!("{user}:{}@", hidden("password", password)),
            None if parts.is_web() => format!("{}@", hidden("user", credentials)),
            None => format!("{credentials}@"),
        };
    }
    // A login page hands its token back after a `#`.
    let (rest, fragment) = match parts.rest.split_once('#') {
        Some((rest, pairs)) if parts.is_web() => {
            (rest, format!("#{}", replace_in_pairs(pairs, replace)))
        }
        _ => (parts.rest, String::new()),
    };
    match rest.split_once('?') {
        Some((place, query)) => {
            format!("{replaced}{place}?{}{fragment}", replace_in_pairs(query, replace))
        }
        None => format!("{replaced}{rest}{fragment}"),
    }
}

/// A secret for `origin` as a project may hold it: it is remembered, and a reference stands for it.
pub fn referenced(origin: &str, purpose: &str, value: &str) -> String {
    if is_literal(value) { entered::remember(origin, purpose, value) } else { value.to_owned() }
}

/// Like `referenced`, for each secret in a form's body.
pub fn referenced_form(origin: &str, body: &str) -> String {
    replace_in_pairs(body, &|name, value| entered::remember(origin, name, &percent_decoded(value)))
}

/// Like `referenced`, for each secret in `url`.
pub fn referenced_url(url: &str) -> String {
    replace_in_url(url, &|name, value| {
        entered::remember(&origin(url), name, &percent_decoded(value))
    })
}

/// The only way that a URL is ever shown.
pub struct ShownUrl<'a>(pub &'a str);

impl fmt::Display for ShownUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&scrubbed(&replace_in_url(self.0, &|_, _| "***".to_owned())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_a_secret_unless_it_looks_like_data() {
        for (name, value, expected) in [
            ("code", "k7Qp2x", true),
            ("Code", "0A1B2C3D4E5F6071", true),
            ("access_code", "1234", true),
            ("passcode", "1234", true),
            ("accesscode", "1234", true),
            ("accessory_code", "A7", false),
            ("code", "DE", false),
            ("code", "en-GB", false),
            ("code", "SKU-40417", false),
            ("code", "EUR%2CGBP%2CNOK%2CSEK%2CISK", false),
            ("postal_code", "somewhere long", false),
        ] {
            assert_eq!(is_secret(name, value), expected, "{name}={value}");
        }
    }
}
