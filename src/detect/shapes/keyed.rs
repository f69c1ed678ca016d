//! Keyed objects: their keys are data, so their members are rows.
//!
//! `Summary::is_keyed` weighs the evidence of ids and of many members, which the engine needs too.
//! This adds the other kinds of keys, and what the user and the project say.

use super::found::ValueShape;
use super::site::Site;
use super::{dictionary, key_levels, path_keys, typed, word_keys, xml};
use crate::path::Pattern;

/// Up to so many new keys in an object that is read by key become columns, even if they look like ids.
const FEW_NEW_KEYS: usize = 11;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    by_the_user(site).or(has_evidence(site).then_some(ValueShape::Keyed))
}

/// Also members that were pooled, which have no keys left to make columns of.
pub fn by_the_user<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let is_chosen = site.value.field_count() == 0 || is_in(&site.preferences.options.keyed, site);
    (site.value.has_members() && is_chosen).then_some(ValueShape::Keyed)
}

fn is_in(patterns: &[Pattern], site: &Site) -> bool {
    patterns.iter().any(|pattern| pattern.names(site.steps))
}

fn has_evidence(site: &Site) -> bool {
    let Site { value, steps, preferences, .. } = site;
    if value.field_count() == 0 || is_in(&preferences.options.not_keyed, site) {
        return false;
    }
    // `{}` would read the members that have a place already a second time.
    if value.field_count() <= FEW_NEW_KEYS && preferences.is_read_by_key(steps) {
        return false;
    }
    // Wrappers make any record's values look alike.
    let is_wrapped = |(_, field)| typed::is_typed(field) || xml::text_of(field).is_some();
    if value.fields().filter(|member| is_wrapped(*member)).count() * 2 > value.field_count() {
        return value.has_ids_as_keys();
    }
    let kinds =
        [word_keys::are_data, path_keys::are_data, dictionary::are_data, key_levels::are_data];
    value.is_keyed(site.is_record)
        || (site.is_open() && kinds.iter().any(|are_data| are_data(site)))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::{check, check_with};
    use crate::project::Project;

    #[test]
    fn the_user_overrules_the_evidence() {
        let ids = r#"[{"a":{"1":true,"2":true}}]"#;
        let words = r#"[{"b":{"x":true,"y":true}}]"#;
        check(&[(ids, "/(a{}(.))"), (words, "/(b/x b/y)")]);
        let mut settings = Project::default();
        settings.detection.not_keyed.push("a".parse().unwrap());
        settings.detection.keyed.push("b".parse().unwrap());
        check_with(&settings, &[(ids, "/(a/1 a/2)"), (words, "/(b{}(.))")]);
    }
}
