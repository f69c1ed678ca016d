//! JSON made from XML: an element is its text, or an object with the text beside its attributes.

use std::borrow::Cow;

use super::found::{Part, Role, ValueShape};
use super::members;
use super::site::Site;
use crate::path::Step;
use crate::profile::Summary;

const TEXT_KEYS: [&str; 5] = ["#text", "$t", "_text", "__text", "#content"];

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    // To choose between the two, a run would have to hold the whole document.
    if site.steps.is_empty() {
        return None;
    }
    let (key, text) = text_of(site.value)?;
    let mut texts = text.clone();
    texts.stats.merge(&site.value.stats);
    // Whether it has attributes may differ from night to night.
    let either = Step::Either(vec![vec![Step::key(key)], Vec::new()]);
    let mut parts = members::named(site);
    parts.retain(|part| part.steps != [Step::key(key)]);
    parts.insert(0, Part::nameless(vec![either], Cow::Owned(texts), Role::Plain));
    Some(ValueShape::Parts(parts))
}

pub fn text_of(element: &Summary) -> Option<(&'static str, &Summary)> {
    let mut keys = TEXT_KEYS.to_vec();
    // These two could be anything, but for what stands beside them.
    if element.field("$").is_some_and(|attributes| attributes.objects > 0) {
        keys.push("_");
    } else if element.field("$").is_some() && element.fields().any(|it| it.0.starts_with('@')) {
        keys.push("$");
    }
    let (key, text) = keys.into_iter().find_map(|key| Some((key, element.field(key)?)))?;
    if text.objects + text.arrays == 0 { Some((key, text)) } else { None }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_text_is_one_column_with_or_without_attributes() {
        check(&[
            (r##"[{"n":"a"},{"n":{"@lang":"fr","#text":"b"}}]"##, r##"/(n/("#text"|.) n/@lang)"##),
            (r#"[{"n":{"$":{"lang":"fr"},"_":"b"}}]"#, "/(n/(_|.) n/$/lang)"),
            (r#"[{"n":{"_":"b"}}]"#, "/(n/_)"),
            (r##"[{"n":{"#text":["a","b"]}}]"##, r##"/(n/"#text"[](.))"##),
        ]);
    }
}
