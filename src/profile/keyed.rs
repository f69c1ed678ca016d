//! Tells an object whose keys are data from a record that is merely wide.

use foldhash::HashSet;

use super::by_key::{ByKey, MANY_IDS};
use super::members::Members;
use super::summary::Summary;

/// A single key is taken for an id only if it is this long: `"1"` may be anything.
const LONE_ID_BYTES: usize = 8;

impl Summary {
    /// Whether its keys alone show that they are data.
    pub fn has_ids_as_keys(&self) -> bool {
        is_surely_keyed(self)
    }

    /// The share of all its keys that an average object has.
    pub fn key_share(&self) -> f64 {
        self.members.by_key().map_or(0.0, |by_key| KeyUsage::of(by_key, self.objects).filled)
    }

    /// Whether the members all have the same kinds of value, and no objects.
    pub fn has_alike_values(&self) -> bool {
        self.members.by_key().is_some_and(|by_key| are_alike_values(by_key.summaries()))
    }

    /// Whether the keys are data. `is_record` says that the object is itself an item or document,
    /// where many plain values of one kind are more likely to be columns.
    pub fn is_keyed(&self, is_record: bool) -> bool {
        if is_surely_keyed(self) {
            return true;
        }
        let Some(by_key) = self.members.by_key() else { return false };
        let usage = KeyUsage::of(by_key, self.objects);
        let suits_containers = usage.suits_containers();
        let suits_values = usage.suits_values(is_record);
        // Comparing the members is the costly part, so it comes last.
        if !suits_containers && !suits_values {
            return false;
        }
        if are_alike_containers(by_key.summaries()) {
            suits_containers
        } else {
            suits_values && are_alike_values(by_key.summaries())
        }
    }
}

/// Whether the keys alone settle it, whatever the members are.
fn is_surely_keyed(object: &Summary) -> bool {
    match &object.members {
        Members::None => false,
        Members::Pooled(_) => true,
        Members::ByKey(by_key) if by_key.id_keys() < by_key.key_count() => {
            by_key.id_keys() >= MANY_IDS
        }
        Members::ByKey(by_key) => {
            by_key.key_count() > 1 || by_key.by_number().all(|(key, _)| key.len() >= LONE_ID_BYTES)
        }
    }
}

/// How the objects at one path use their keys. Records repeat theirs, and dictionaries do not.
struct KeyUsage {
    keys: usize,
    /// The share of the keys that an average object has.
    filled: f64,
    /// One object alone cannot show whether keys repeat.
    is_alone: bool,
    all_have_digits: bool,
}

impl KeyUsage {
    fn of(by_key: &ByKey<Summary>, objects: u64) -> KeyUsage {
        let keys = by_key.key_count();
        let members: u64 = by_key.summaries().iter().map(Summary::count).sum();
        KeyUsage {
            keys,
            filled: members as f64 / (keys as f64 * objects.max(1) as f64),
            is_alone: objects <= 1,
            all_have_digits: by_key.by_number().all(|(key, _)| key.iter().any(u8::is_ascii_digit)),
        }
    }

    /// Members that are containers of one shape are strong evidence, so few keys will do.
    fn suits_containers(&self) -> bool {
        let are_many = self.keys >= 12 && (self.is_alone || self.filled < 0.5);
        let are_codes =
            self.keys >= 2 && self.all_have_digits && (self.is_alone || self.filled < 0.9);
        are_many || are_codes
    }

    /// Plain values of one kind are weak evidence, since many a record has only numbers.
    fn suits_values(&self, is_record: bool) -> bool {
        if is_record {
            return self.keys >= 1000 && self.filled < 0.02;
        }
        let are_many = self.keys >= 50 && (self.is_alone || self.filled < 0.25);
        let are_codes = self.keys >= 8 && self.all_have_digits && self.filled < 0.5;
        are_many || are_codes
    }
}

/// Whether the members are all lists or all objects, and share most of their keys.
fn are_alike_containers(members: &[Summary]) -> bool {
    let containers: Vec<_> = members.iter().filter(|member| member.stats.values() == 0).collect();
    // A count or a status may stand among many members.
    if containers.len() * 10 <= members.len() * 9 {
        return false;
    }
    let lists = containers.iter().filter(|member| member.arrays > 0).count();
    if lists > 0 && lists < containers.len() {
        return false;
    }
    let items: Vec<_> = containers.into_iter().map(Summary::item).collect();
    if lists == 0 && items.iter().all(|item| item.objects == 0) {
        return false;
    }
    let keys: Vec<_> = items.iter().flat_map(|item| item.fields()).map(|(key, _)| key).collect();
    let distinct = keys.iter().collect::<HashSet<_>>().len();
    let average_key_is_in_most = keys.len() * 2 >= distinct * (items.len() + 1);
    average_key_is_in_most || items.iter().all(|item| is_surely_keyed(item))
}

/// Whether the members all have the same kinds of value, and no objects.
fn are_alike_values(members: &[Summary]) -> bool {
    let kinds = |member: &Summary| {
        let stats = &member.stats;
        [stats.booleans, stats.numbers, stats.strings, member.arrays].map(|count| count > 0)
    };
    if members.iter().any(|member| member.objects > 0) {
        return false;
    }
    // A member that is only ever null goes with any kind.
    let mut known = members.iter().map(kinds).filter(|kinds| kinds.contains(&true));
    let Some(first) = known.next() else { return false };
    known.all(|other| other == first)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An object of `count` members. In both texts, `#` stands for a number and `@` for a word.
    fn object(count: usize, key: &str, value: &str) -> String {
        let member = |number: usize| {
            let digits = number.to_string();
            let word: String =
                digits.bytes().map(|digit| char::from(digit - b'0' + b'g')).collect();
            format!(r#""{key}":{value}"#).replace('#', &digits).replace('@', &word)
        };
        format!("{{{}}}", (0..count).map(member).collect::<Vec<_>>().join(","))
    }

    #[test]
    fn keys_are_data_only_on_enough_evidence() {
        let twice = |json: String| json.repeat(2);
        let among_empty = |json: String, empty: usize| json + &"{}".repeat(empty);
        let cases = [
            ("two ids", object(2, "#", "1"), true),
            ("one short id", object(1, "#", "1"), false),
            ("one long id", object(1, "1000000#", "1"), true),
            ("ids beside a word", r#"{"1":1,"2":1,"total":2}"#.to_owned(), false),
            ("twelve alike objects", object(12, "@", r#"{"a":1}"#), true),
            ("eleven alike objects", object(11, "@", r#"{"a":1}"#), false),
            ("twelve unlike objects", object(12, "@", r#"{"@":1}"#), false),
            ("twelve that every record has", twice(object(12, "@", r#"{"a":1}"#)), false),
            ("twelve lists", object(12, "@", "[1]"), true),
            ("twelve dictionaries", object(12, "@", r#"{"1#":1,"2#":1}"#), true),
            ("twelve nulls", object(12, "@", "null"), false),
            ("two codes of objects", object(2, "u#", r#"{"a":1}"#), true),
            ("two codes that every record has", twice(object(2, "u#", r#"{"a":1}"#)), false),
            ("fifty numbers", object(50, "@", "1"), true),
            ("forty-nine numbers", object(49, "@", "1"), false),
            ("fifty that every record has", twice(object(50, "@", "1")), false),
            ("fifty and a text", object(50, "@", "1").replace('}', r#","z":"x"}"#), false),
            ("eight rare codes", among_empty(object(8, "u#", "1"), 2), true),
            ("eight codes in every other record", among_empty(object(8, "u#", "1"), 1), false),
        ];
        for (name, json, expected) in cases {
            assert_eq!(Summary::of(&json).is_keyed(false), expected, "{name}");
        }
        let records = [
            ("fifty numbers", object(50, "@", "1"), false),
            ("a thousand rare keys", among_empty(object(1000, "@", "1"), 50), true),
            ("a thousand commoner keys", among_empty(object(1000, "@", "1"), 40), false),
        ];
        for (name, json, expected) in records {
            assert_eq!(Summary::of(&json).is_keyed(true), expected, "a record of {name}");
        }
    }
}
