//! Paths or names as keys, whose members vary: the packages of a lock file, the paths of an API.

use super::alike::{Likeness, filled_members, is_only_objects};
use super::site::Site;
use crate::profile::Summary;

const MANY_MEMBERS: usize = 12;

pub fn are_data(site: &Site) -> bool {
    let object = site.value;
    let members = filled_members(object);
    let share = if object.objects > 1 { object.key_share() } else { 1.0 };
    let keys_differ = share <= 0.7 && (!site.is_record || object.field_count() >= 100);
    if !site.is_alone() && !keys_differ {
        return false;
    }
    let paths = object.fields().filter(|(key, _)| key.is_empty() || key.contains('/')).count();
    let are_paths = paths * 5 >= object.field_count() * 4;
    if members.iter().all(|member| is_only_objects(member)) {
        let have_common_key = || Likeness::of(members.iter().copied()).of_commonest_key() >= 0.9;
        return (are_paths && members.len() > 1)
            || (members.len() >= MANY_MEMBERS && have_common_key());
    }
    if site.is_alone() && are_mostly_series(&members) {
        return true;
    }
    let are_rare_names = members.len() >= MANY_MEMBERS && share < 0.2;
    !site.is_record
        && (are_rare_names || (are_paths && members.len() > 2))
        && object.has_alike_values()
}

/// Many members that each hold a list under the same key, beside a few that describe them all.
fn are_mostly_series(members: &[&Summary]) -> bool {
    let has_list = |member: &&Summary| member.fields().any(|(_, field)| field.arrays > 0);
    let series: Vec<_> = members.iter().copied().filter(has_list).collect();
    series.len() >= MANY_MEMBERS
        && series.len() * 4 >= members.len() * 3
        && Likeness::of(series).of_commonest_key() >= 0.9
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::{check, transactions};

    #[test]
    fn paths_are_keys_whatever_their_members_have() {
        let rare: Vec<_> = ('a'..='l').map(|name| format!(r#"{{"d":{{"{name}":"1"}}}}"#)).collect();
        let series =
            |last| String::from_iter(('a'..=last).map(|name| format!(r#""{name}":{{"v":[1]}},"#)));
        let beside = |last| format!(r#"{{"p":{{{}"x":1,"y":2}}}}"#, series(last));
        assert_eq!(transactions(&beside('k'))[0].children.len(), 11);
        check(&[
            (&beside('l'), "/p{}(. v[](.))"),
            (r#"{"p":{"":{"a":1},"lib/x":{"b":1}}}"#, "/p{}(a b)"),
            (r#"{"p":{"app":{"a":1},"lib/x":{"b":1}}}"#, r#"/(p/app/a p/"lib/x"/b)"#),
            (
                r#"[{"p":{"km/h":{"a":1},"m/s":{"a":1}}},{"p":{"km/h":{"a":1},"m/s":{"a":1}}}]"#,
                r#"/(p/"km/h"/a p/"m/s"/a)"#,
            ),
            (&format!("[{}]", rare.join(",")), "/(d{}(.))"),
            (&format!("[{}]", rare[..3].join(",")), "/(d/a d/b d/c)"),
        ]);
    }
}
