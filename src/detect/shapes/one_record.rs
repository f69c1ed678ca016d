//! A file that is about one thing: its document has an identity beside its lists.

use super::page::{is_about_response, is_page};
use super::wrapper_words::is_list_word;
use crate::detect::candidate::Candidate;
use crate::profile::Summary;

const IDENTITY_WORDS: [&str; 9] =
    ["id", "uuid", "name", "title", "number", "no", "code", "key", "sku"];
/// These tell which answer it is, not what it is about.
const RESPONSE_WORDS: [&str; 8] =
    ["request", "trace", "correlation", "page", "status", "error", "response", "result"];

/// No page has so many values beside its records, whatever their list is called.
const MANY_VALUES: usize = 10;

pub enum Subject<'a> {
    Document,
    /// The object under this key, on the way to the main list.
    Inside(&'a str),
}

pub fn subject<'a>(root: &Summary, main: &'a Candidate) -> Option<Subject<'a>> {
    let (identities, values) = count_keys(root);
    if identities > 1 || (identities > 0 && (values >= MANY_VALUES || !is_page(root, main))) {
        return Some(Subject::Document);
    }
    for (depth, step) in main.list().iter().enumerate() {
        let key = step.as_key()?;
        let (identities, values) = count_keys(&*root.follow(&main.steps[..=depth])?);
        if identities > 0 && values >= 3 {
            return Some(if is_list_word(key) { Subject::Document } else { Subject::Inside(key) });
        }
    }
    None
}

/// How many of the object's plain values identify it, and how many say anything about it.
fn count_keys(object: &Summary) -> (usize, usize) {
    let keys = || object.fields().filter(|(_, field)| field.stats.values() > 0).map(|(key, _)| key);
    // Alone, `code` is a status.
    let identities = keys().filter(|key| *key != "code" && is_identity(key)).count();
    (identities, keys().filter(|key| !is_about_response(key)).count())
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
            (r#"{"o":{"id":1,"a":1,"b":1,"lines":[{"a":1}]}}"#, "lines(a) o(o_id o_a o_b)"),
            (r#"{"paid":1,"lines":[{"a":1}]}"#, "lines(a) document(paid)"),
            (r#"{"request_id":1,"lines":[{"a":1}]}"#, "lines(a) document(request_id)"),
            (r#"{"id":1,"results":[{"a":1}]}"#, "results(a) document(id)"),
            (r#"{"id":1,"sample":[{"a":1}]}"#, "sample(a) document(id)"),
        ]);
    }
}
