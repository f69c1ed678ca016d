//! The secrets that have been used, so that no message can repeat one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::base::url_text::{form_encoded, percent_encoded};
use crate::base::words::escaped;

/// Masking something shorter would garble messages without hiding much.
const SHORTEST_HIDDEN: usize = 4;

#[derive(Default)]
pub struct UsedSecrets {
    /// Each secret in every spelling that a request may have given it. The longest come first:
    /// masking a secret that is part of a longer one would leave the rest of that one showing.
    spellings: BTreeSet<(Reverse<usize>, String)>,
}

impl UsedSecrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST_HIDDEN {
            return;
        }
        for spelling in
            [secret.to_owned(), percent_encoded(secret), escaped(secret), form_encoded(secret)]
        {
            self.spellings.insert((Reverse(spelling.len()), spelling));
        }
    }

    pub fn masked_in(&self, text: &str) -> String {
        let mut masked = text.to_owned();
        for (_, spelling) in &self.spellings {
            masked = masked.replace(spelling, "***");
        }
        masked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_whole_and_in_every_spelling() {
        let mut used = UsedSecrets::default();
        for secret in ["abc", "word", "sword-fish", "a \"b\""] {
            used.add(secret);
        }
        for (text, expected) in [
            ("abc", "abc"),
            ("a sword-fish, a sword", "a ***, a s***"),
            (r#"a%20%22b%22 a+%22b%22 a \"b\""#, "*** *** ***"),
        ] {
            assert_eq!(used.masked_in(text), expected);
        }
    }
}
