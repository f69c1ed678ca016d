//! Wrapper words: keys such as `edges`, `node` or `data`, which only stand between a name and its thing.

use super::page::is_about_response;
use super::site::Site;
use crate::path::name_parts;
use crate::profile::Summary;

const LIST_WORDS: [&str; 17] = [
    "data", "nodes", "edges", "items", "item", "results", "result", "value", "values", "records",
    "rows", "list", "elements", "objects", "buckets", "entries", "$values",
];

/// Whether the member `key` of the site's object needs no word in a name.
pub fn only_wraps(site: &Site, key: &str, member: &Summary) -> bool {
    let is_all_beside = |is_about_it: fn(&str) -> bool| {
        site.value.fields().all(|(other, _)| other == key || is_about_it(other))
    };
    if key == "node" {
        return member.has_members()
            && site.is_record
            && is_all_beside(|other| matches!(other, "cursor" | "__typename"));
    }
    if site.is_record || !is_list_word(key) {
        return false;
    }
    // Of two such words, the outer is no better than the inner.
    let has_named_holder = || name_parts(site.steps).pop().is_some_and(|it| !is_list_word(&it));
    (member.has_items() || member.is_keyed(false))
        && has_named_holder()
        && is_all_beside(|other| {
            is_about_response(other) || other == "url" || other == "__typename"
        })
}

pub fn is_list_word(key: &str) -> bool {
    LIST_WORDS.iter().any(|word| key.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check_names;

    #[test]
    fn a_list_is_called_after_a_holder_that_has_nothing_else() {
        check_names(&[
            (r#"{"data":{"issues":{"edges":[{"node":{"no":1}}]}}}"#, "issues(no)"),
            (
                r#"[{"lines":{"has_more":false,"data":[{"a":1}]}}]"#,
                "sample(lines_has_more) lines(a)",
            ),
            (r#"[{"comments":{"nodes":[{"a":1}]}}]"#, "sample() comments(a)"),
            (r#"[{"order":{"no":1,"items":[{"a":1}]}}]"#, "sample(order_no) items(a)"),
            (r#"[{"node":{"no":1},"weight":2}]"#, "sample(node_no weight)"),
            (r#"{"result":{"items":[{"a":1}]}}"#, "items(a)"),
            (r##"[{"n":{"@lang":"fr","#text":"b"},"@id":1}]"##, "sample(n n_lang id)"),
            (r#"[{"m":{"M":{"c":{"S":"x"}}},"t":{"L":[{"S":"a"}]}}]"#, "sample(m_c) t(value)"),
        ]);
    }
}
