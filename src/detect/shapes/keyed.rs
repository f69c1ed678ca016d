//! Keyed objects: their keys are data, so their members are rows.
//!
//! The evidence is weighed by `Summary::is_keyed`, which the engine needs too. This adds what the
//! user and the project say.

use super::found::ValueShape;
use super::site::Site;
use crate::path::Pattern;

/// Up to so many new keys in an object that is read by key become columns, even if they look like ids.
const FEW_NEW_KEYS: usize = 11;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    if is_keyed(site) { Some(ValueShape::Keyed) } else { None }
}

fn is_keyed(site: &Site) -> bool {
    let Site { value, steps, preferences, .. } = site;
    let is_in = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.names(steps));
    if !value.has_members() {
        return false;
    }
    // Members that were pooled have no keys left to make columns of.
    if value.field_count() == 0 || is_in(&preferences.options.keyed) {
        return true;
    }
    if is_in(&preferences.options.not_keyed) {
        return false;
    }
    // `{}` would read the members that have a place already a second time.
    if value.field_count() <= FEW_NEW_KEYS && preferences.is_read_by_key(steps) {
        return false;
    }
    value.is_keyed(site.is_record)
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
