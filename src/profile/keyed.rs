//! Tells an object whose keys are data from a record that is merely wide.

use super::Summary;
use crate::value::time;

/// With this many keys that look like ids, an object's keys are data whatever its other keys are.
const MANY_IDS: usize = 256;

impl Summary {
    /// Whether the members are better pooled at once. More of the sample cannot overturn this, so
    /// a chunk may decide it alone.
    pub(super) fn has_too_many_keys(&self) -> bool {
        self.fields.len() > crate::base::limits::FIELDS
            || (self.id_keys >= MANY_IDS && !self.keeps_keys)
    }

    /// Whether the keys are data. `is_record` says that the object is itself an item or document,
    /// where many plain values of one kind are more likely to be columns.
    pub fn is_keyed(&self, is_record: bool) -> bool {
        if self.is_surely_keyed() {
            return true;
        }
        let keys = self.fields.len();
        let present: u64 = self.fields.iter().map(Summary::count).sum();
        let filled = present as f64 / (keys as f64 * self.objects.max(1) as f64);
        let alone = self.objects <= 1;
        if self.holds_alike_containers() {
            return (keys >= 12 && (alone || filled < 0.5))
                || (keys >= 2 && self.keys_are(has_digits) && (alone || filled < 0.9));
        }
        let many = match is_record {
            true => keys >= 1000 && filled < 0.02,
            false => {
                (keys >= 50 && (alone || filled < 0.25))
                    || (keys >= 8 && filled < 0.5 && self.keys_are(has_digits))
            }
        };
        many && self.holds_alike_values()
    }

    fn is_surely_keyed(&self) -> bool {
        let only_ids = self.id_keys == self.fields.len()
            && (self.fields.len() > 1 || self.keys_are(|key| key.len() >= 8));
        only_ids || self.id_keys >= MANY_IDS || self.members.is_some()
    }

    fn keys_are(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.fields.is_empty() && self.fields().all(|(key, _)| test(key))
    }

    fn holds_alike_containers(&self) -> bool {
        // A count or a status may stand among many members.
        let containers: Vec<_> = self.fields.iter().filter(|it| it.stats.values() == 0).collect();
        let lists = containers.iter().filter(|it| it.arrays > 0).count();
        if containers.len() * 10 <= self.fields.len() * 9 || (1..containers.len()).contains(&lists)
        {
            return false;
        }
        let shapes: Vec<_> = containers.into_iter().map(Summary::item).collect();
        if lists == 0 && shapes.iter().all(|it| it.objects == 0) {
            return false;
        }
        let keys: Vec<_> =
            shapes.iter().flat_map(|shape| shape.fields()).map(|(key, _)| key).collect();
        let distinct = keys.iter().collect::<foldhash::HashSet<_>>().len();
        keys.len() * 2 >= distinct * (shapes.len() + 1)
            || shapes.iter().all(|it| it.is_surely_keyed())
    }

    fn holds_alike_values(&self) -> bool {
        let kinds = |node: &Summary| {
            [node.stats.booleans, node.stats.numbers, node.stats.strings, node.objects, node.arrays]
                .map(|count| count > 0)
        };
        let mut seen = self.fields.iter().map(kinds).filter(|kinds| kinds.contains(&true));
        seen.next().is_some_and(|first| !first[3] && seen.all(|other| other == first))
    }
}

/// A whole number, a date, a UUID or hash, or an address.
pub fn is_id(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    (digits > 0 && digits == key.len())
        || (key.len() >= 16
            && digits > 0
            && key.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-'))
        || time::parse(key.as_bytes()).is_some()
        || key.parse::<std::net::IpAddr>().is_ok()
        || key.split_once('@').is_some_and(|(user, host)| {
            !user.is_empty() && host.contains('.') && !host.starts_with("odata")
        })
}

fn has_digits(key: &str) -> bool {
    key.bytes().any(|byte| byte.is_ascii_digit())
}
