//! A file that is about one thing: its document has an identity beside its lists.

use super::page::{is_about_response, is_page};
use crate::detect::candidate::Candidate;
use crate::profile::Summary;

const IDENTITY_WORDS: [&str; 9] =
    ["id", "uuid", "name", "title", "number", "no", "code", "key", "sku"];
/// These tell which answer it is, not what it is about.
const RESPONSE_WORDS: [&str; 8] =
    ["request", "trace", "correlation", "page", "status", "error", "response", "result"];

/// No page has so many values beside its records, whatever their list is called.
const MANY_VALUES: usize = 10;

pub fn is_one_record(root: &Summary, main: &Candidate) -> bool {
    let values = || root.fields().filter(|(_, field)| field.stats.values() > 0).map(|(key, _)| key);
    let says_much = values().filter(|key| !is_about_response(key)).count() >= MANY_VALUES;
    // Alone, `code` is a status.
    (says_much || !is_page(root, main)) && values().any(|key| key != "code" && is_identity(key))
}

/// `id`, `order_id` or `orderId`, but not `paid`.
fn is_identity(key: &str) -> bool {
    let lower = key.to_ascii_lowercase();
    let is_last_word = |word: &&str| {
        let Some(before) = lower.strip_suffix(word) else { return false };
        !before.ends_with(char::is_alphabetic)
            || key[before.len()..].starts_with(char::is_uppercase)
    };
    IDENTITY_WORDS.iter().any(is_last_word)
        && !RESPONSE_WORDS.iter().any(|word| lower.contains(word))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check_names;

    #[test]
    fn the_record_is_called_after_its_file() {
        check_names(&[
            (r#"{"orderId":1,"lines":[{"a":1}]}"#, "lines(a) sample(orderId)"),
            (r#"{"paid":1,"lines":[{"a":1}]}"#, "lines(a) document(paid)"),
            (r#"{"request_id":1,"lines":[{"a":1}]}"#, "lines(a) document(request_id)"),
            (r#"{"id":1,"results":[{"a":1}]}"#, "results(a) document(id)"),
            (r#"{"id":1,"sample":[{"a":1}]}"#, "sample(a) document(id)"),
        ]);
    }
}
