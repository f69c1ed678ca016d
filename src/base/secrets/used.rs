//! Looks secrets up, and remembers each that has been used, so that no message can repeat one.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Mutex;

use super::entered;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::base::url_text::{form_encoded, percent_encoded};
use crate::base::words::escaped;

/// Masking something shorter would garble messages without hiding much.
const SHORTEST_HIDDEN: usize = 4;

/// Each secret in every spelling that a request may have given it.
static HIDDEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[cfg(feature = "editor")]
pub fn is_set(name: &str) -> bool {
    entered::value(name).is_some() || std::env::var_os(name).is_some()
}

/// What `${name}` stands for: a secret that was entered, or else an environment variable.
pub fn value_of(name: &str) -> Result<String> {
    let Some(value) = entered::value(name).or_else(|| std::env::var(name).ok()) else {
        return Err(Error::new(format!("the environment variable {name} is not set"))
            .with_help("the project reads a secret from it"));
    };
    hide(&value);
    Ok(value)
}

/// From now on, `scrubbed` masks `secret`.
pub fn hide(secret: &str) {
    if secret.len() >= SHORTEST_HIDDEN {
        let spellings =
            [secret.to_owned(), percent_encoded(secret), escaped(secret), form_encoded(secret)];
        lock(&HIDDEN).extend(spellings);
    }
}

/// `text` without any secret that has been used. Servers like to quote what they refuse.
pub fn scrubbed(text: &str) -> String {
    let mut secrets: Vec<_> = lock(&HIDDEN).iter().cloned().collect();
    // Masking a secret that is part of a longer one would leave the rest of that one showing.
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    let mut scrubbed = text.to_owned();
    for secret in secrets {
        scrubbed = scrubbed.replace(&secret, "***");
    }
    scrubbed
}
