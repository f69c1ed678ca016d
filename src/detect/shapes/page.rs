//! Pages: documents that only carry a list of records, with counts and links beside it.

use super::envelope::is_envelope;
use super::main_list::wrapper;
use crate::detect::candidate::Candidate;
use crate::detect::preferences::Preferences;
use crate::path::Step;
use crate::profile::Summary;

/// Parts of the keys that describe a page or a response, as opposed to a thing.
const PAGING_WORDS: [&str; 18] = [
    "page",
    "paging",
    "pagination",
    "total",
    "count",
    "next",
    "prev",
    "cursor",
    "offset",
    "limit",
    "more",
    "link",
    "odata",
    "startat",
    "maxresults",
    "islast",
    "skip",
    "continuation",
];
/// These have a paging word in them by chance.
const THING_WORDS: [&str; 6] = ["account", "country", "county", "discount", "homepage", "subtotal"];
/// A record may have these too, so they count only beside a list that is empty.
const RESPONSE_KEYS: [&str; 8] =
    ["status", "ok", "success", "message", "object", "kind", "error", "took"];

/// Whether the documents are pages of `list`.
pub fn is_page(root: &Summary, list: &Candidate) -> bool {
    let is_in_most = root.follow(list.list()).is_some_and(|found| found.count() * 2 > root.count());
    // An order has `items` as often as a page does.
    let has_wrapper_name = wrapper(list).is_some_and(|name| name != "items");
    is_in_most && (has_wrapper_name || is_envelope(root) || has_only_paging_beside(root, list))
}

/// In a page that happens to be empty, the list where the records will be.
pub fn awaited_list(root: &Summary, preferences: &Preferences) -> Option<Candidate> {
    let things: Vec<_> = root.fields().filter(|(key, _)| !is_about_response(key)).collect();
    for (key, field) in root.fields() {
        let is_empty_list = field.arrays > 0 && field.arrays == field.count() && !field.has_items();
        let steps = [Step::key(key)];
        if is_empty_list
            && things.iter().all(|(thing, _)| *thing == key)
            && preferences.is_wanted(&steps)
        {
            return Some(Candidate::of(field, &steps, Step::Each));
        }
    }
    None
}

fn has_only_paging_beside(root: &Summary, list: &Candidate) -> bool {
    list.list().iter().enumerate().all(|(depth, step)| {
        let object = root.follow(&list.steps[..depth]).expect("it is on the way to the list");
        object.fields().all(|(key, _)| step.as_key() == Some(key) || is_paging(key))
    })
}

/// Whether `steps`, which are only keys up to a list, lead into what a service says about its answer.
pub fn is_in_metadata(steps: &[Step]) -> bool {
    let [Step::Key(first), inner @ .., _] = steps else { return false };
    matches!(
        &first[..],
        "meta" | "metadata" | "_meta" | "_metadata" | "_links" | "paging" | "pagination"
    ) && inner.iter().all(|step| step.as_key().is_some())
}

pub fn is_about_response(key: &str) -> bool {
    is_paging(key) || RESPONSE_KEYS.contains(&&*key.to_lowercase())
}

fn is_paging(key: &str) -> bool {
    let key = key.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| key.contains(word));
    key == "meta" || (has_any(&PAGING_WORDS) && !has_any(&THING_WORDS))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_page_has_a_wrapper_or_only_paging_keys() {
        check(&[
            (r#"{"id":1,"data":[{"a":1}]} {"id":2,"data":[]}"#, "/data[](a) /(id)"),
            (r#"{"id":1,"items":[{"a":1}]} {"id":2,"items":[]}"#, "/(id items[](a))"),
            (r#"{"count":1,"items":[{"a":1}]} {"items":[]}"#, "/items[](a) /(count)"),
            (r#"{"country":1,"items":[{"a":1}]} {"items":[]}"#, "/(country items[](a))"),
            (r#"{"data":[{"a":1}]} {"id":2}"#, "/(id data[](a))"),
            (r#"{"ok":true,"orders":[]}"#, "/orders[]() /(ok)"),
            (r#"{"id":1,"orders":[]}"#, "/(id)"),
            (r#"{"meta":{"rights":["r"]},"data":[{"a":1}]}"#, "/data[](a) /(meta/rights)"),
            (r#"{"meta":{"rows":[{"a":1}]}}"#, "/meta/rows[](a)"),
        ]);
    }
}
