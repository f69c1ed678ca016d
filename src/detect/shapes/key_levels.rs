//! Keys that are data, level on level: a few groups, each a dictionary of the same kind of thing.

use super::alike::{Likeness, filled_members, is_only_objects};
use super::site::Site;

pub fn are_data(site: &Site) -> bool {
    let groups = filled_members(site.value);
    // The dictionaries of a document or record are its tables.
    if site.is_record || !site.is_alone() || groups.len() < 2 {
        return false;
    }
    if !groups.iter().all(|group| is_only_objects(group))
        || !groups.iter().any(|it| it.is_keyed(false))
    {
        return false;
    }
    let things: Vec<_> = groups.iter().map(|group| group.member()).collect();
    let likeness = Likeness::of(things.iter().map(|thing| &**thing));
    things.iter().all(|thing| is_only_objects(thing)) && likeness.of_average_key() >= 0.8
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::{check, check_names};

    #[test]
    fn levels_of_keys_end_in_one_table() {
        let concept =
            |unit: &str| format!(r#"{{"label":"x","units":{{"{unit}":[{{"a":1,"b":2,"c":3}}]}}}}"#);
        let concepts: Vec<_> =
            ('a'..='l').map(|name| format!(r#""{name}":{}"#, concept("kg"))).collect();
        let facts = |first: &str| {
            format!(r#"{{"facts":{{"one":{first},"two":{{{}}}}}}}"#, concepts.join(","))
        };
        let alike = facts(&format!(r#"{{"z":{}}}"#, concept("m")));
        check(&[
            (&alike, "/facts{}(repeats {}(label repeats units{}(repeats [](a b c))))"),
            (
                &facts(r#"{"z":{"other":1}}"#),
                "/facts/two{}(label units/kg[](a b c)) /(facts/one/z/other)",
            ),
        ]);
        check_names(&[(&alike, "facts(key key_2 label units_key a b c)")]);
    }
}
