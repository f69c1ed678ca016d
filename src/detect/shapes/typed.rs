//! Typed values: objects whose one key states the type of the value under it, as in `{"N":"4"}`.

use std::borrow::Cow;

use super::found::{Part, Role, ValueShape};
use super::site::Site;
use crate::json::Wrapped;
use crate::path::Step;
use crate::profile::Summary;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let value = site.value;
    if site.steps.is_empty() || !is_typed(value) {
        return None;
    }
    let mut parts = Vec::new();
    let (mut has_plain, mut are_instants) = (value.stats.values() > 0, value.stats.values() == 0);
    for (key, field) in value.fields() {
        match Wrapped::under(key.as_bytes()).expect("it is typed") {
            Wrapped::Container(inner_key) => {
                let steps = Vec::from_iter([key].into_iter().chain(inner_key).map(Step::key));
                let inner = inner_key.map_or(Some(field), |key| field.field(key));
                parts
                    .extend(inner.map(|it| Part::nameless(steps, Cow::Borrowed(it), Role::Nested)));
            }
            wrapped => {
                has_plain = true;
                are_instants &= matches!(wrapped, Wrapped::Instant | Wrapped::Null);
            }
        }
    }
    if has_plain {
        // A project that reads one wrapper by its key would get that value twice.
        if !site.is_open() && parts.is_empty() {
            return None;
        }
        let role = if are_instants { Role::Instant } else { Role::Plain };
        parts.insert(0, Part::nameless(vec![Step::Unwrap], Cow::Owned(value.unwrapped()), role));
    }
    Some(ValueShape::Parts(parts))
}

/// Whether every object has one member, which is a wrapper around what it says.
pub fn is_typed(value: &Summary) -> bool {
    let members = || value.fields().map(|(_, field)| field.count()).sum::<u64>();
    value.field_count() > 0
        && value.wrappers == value.objects
        && !value.has_items()
        && value.fields().all(|(key, field)| holds_what_it_says(key, field))
        && members() == value.objects
}

fn holds_what_it_says(key: &str, field: &Summary) -> bool {
    let (stats, count) = (&field.stats, field.count() - field.stats.nulls);
    match Wrapped::under(key.as_bytes()) {
        None => false,
        Some(Wrapped::Text) => stats.strings == count,
        Some(Wrapped::Boolean) => stats.booleans == count,
        // DynamoDB's are always in quotes.
        Some(Wrapped::Number) if key == "N" && stats.numbers > 0 => false,
        Some(Wrapped::Number) => stats.unquoted().is_some_and(|stats| stats.numbers == count),
        Some(Wrapped::Null) => true,
        Some(Wrapped::Instant) => {
            field.arrays == 0
                && (field.objects == 0 || is_typed(field))
                && field.unwrapped().objects == 0
        }
        Some(Wrapped::Container(Some(inner))) => {
            field.objects == count && field.fields().count() == field.field(inner).iter().count()
        }
        Some(Wrapped::Container(None)) if key == "M" || key == "geoPointValue" => {
            field.objects == count
        }
        Some(Wrapped::Container(None)) => field.arrays == count,
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_wrapper_is_alone_and_holds_its_type() {
        check(&[
            (
                r#"[{"n":{"$numberInt":"5"}},{"n":{"$numberDouble":"2.5"}},{"n":1}]"#,
                "/(n/unwrap())",
            ),
            (r#"[{"at":{"$date":{"$numberLong":"0"}}}]"#, "/(at/unwrap())"),
            (
                r#"[{"n":{"N":"4"},"m":{"M":{"c":{"S":"x"}}},"t":{"L":[{"S":"a"}]}},{"n":{"NULL":true}}]"#,
                "/(n/unwrap() m/M/c/unwrap() t/L[](unwrap()))",
            ),
            (
                r#"[{"m":{"mapValue":{"fields":{"c":{"integerValue":"1"}}}}}]"#,
                "/(m/mapValue/fields/c/unwrap())",
            ),
            (r#"[{"a":{"S":1,"M":2,"L":3}}]"#, "/(a/S a/M a/L)"),
            (r#"[{"a":{"S":1}},{"a":{"M":2}}]"#, "/(a/S a/M)"),
            (r#"[{"a":{"N":"north"}}]"#, "/(a/N)"),
            (r#"[{"a":{"NULL":true}},{"a":{"NULL":false}}]"#, "/(a/NULL)"),
            (r#"[{"a":{"S":"x","N":"4"}},{"a":{}}]"#, "/(a/S a/N)"),
            (r#"[{"a":{"S":"x","B":"y"}}]"#, "/(a/S a/B)"),
        ]);
    }
}
