//! Copies of records: objects such as `lastBuild` and `lastGoodBuild` beside the list of `builds`.
//! Each would bring all of a record's tables once more, so they stay JSON.

use foldhash::HashSet;

use super::alike::{Likeness, is_only_objects};
use super::site::Site;
use crate::profile::Summary;

const FEWEST_KEYS: usize = 5;

/// The keys of such objects in the site's.
pub fn keys<'a>(site: &Site<'a, '_>) -> HashSet<&'a str> {
    let members = || site.value.fields();
    let has_lists = |object: &Summary| object.fields().any(|(_, field)| field.has_items());
    let is_record =
        |object: &Summary| is_only_objects(object) && object.field_count() >= FEWEST_KEYS;
    let objects: Vec<_> = members().filter(|(_, it)| is_record(it) && has_lists(it)).collect();
    if objects.len() < 2 {
        return HashSet::default();
    }
    let lists = members().filter(|(_, list)| list.longest > 1);
    let Some((_, list)) = lists.max_by_key(|(key, list)| (list.size(), *key)) else {
        return HashSet::default();
    };
    let item = list.item();
    let copies =
        objects.into_iter().filter(|(_, it)| Likeness::of([*it, &*item]).of_average_key() >= 0.9);
    let keys: HashSet<_> = copies.map(|(key, _)| key).collect();
    if keys.len() < 2 { HashSet::default() } else { keys }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn several_objects_like_the_items_beside_them_stay_json() {
        let (one, other) = (r#"{"a":1,"b":1,"c":1,"d":1,"l":[1]}"#, r#"{"z":1}"#);
        let fields = |key: &str| format!("{key}/a {key}/b {key}/c {key}/d");
        check(&[
            (
                &format!(r#"[{{"all":[{one},{one}],"x":{one},"y":{one}}}]"#),
                "/(x y all[](a b c d l[](.)))",
            ),
            (
                &format!(r#"[{{"all":[{other},{other}],"x":{one},"y":{one}}}]"#),
                &format!("/({} {} all[](z) x/l[](.) y/l[](.))", fields("x"), fields("y")),
            ),
        ]);
    }
}
