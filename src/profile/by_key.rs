//! A summary for each key of the objects at one path.

use std::sync::OnceLock;

use super::merge::Merge;
use super::order::{self, FirstSight};
use crate::base::limits;
use crate::json::{Cursor, KeyMap, Tape};
use crate::value::{as_text, time};

/// With this many keys that look like ids, an object's keys are data whatever its other keys are.
pub const MANY_IDS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct ByKey<S> {
    /// Numbers the keys from 0.
    keys: KeyMap,
    /// One for each key, by its number.
    summaries: Vec<S>,
    /// One for each key, by its number.
    sights: Vec<FirstSight>,
    /// The numbers in the documents' order. Emptied whenever `sights` changes.
    order: OnceLock<Vec<usize>>,
    /// How many of the keys look like ids.
    id_keys: usize,
    /// Set where the user may have overruled a guess, which needs the keys one by one.
    pub keeps_ids_apart: bool,
}

impl<S: Merge> ByKey<S> {
    pub fn key_count(&self) -> usize {
        self.summaries.len()
    }

    pub fn id_keys(&self) -> usize {
        self.id_keys
    }

    /// Whether the members are better pooled at once. More of the sample cannot overturn this, so
    /// a chunk may decide it alone.
    pub fn has_too_many_keys(&self) -> bool {
        self.key_count() > limits::FIELDS || (self.id_keys >= MANY_IDS && !self.keeps_ids_apart)
    }

    pub fn in_order(&self) -> impl Iterator<Item = (&str, &S)> {
        let order = self.order.get_or_init(|| order::arranged(&self.sights));
        order.iter().map(|&number| (as_text(self.keys.key(number)), &self.summaries[number]))
    }

    /// Like `in_order`, without the cost of finding the order.
    pub fn by_number(&self) -> impl Iterator<Item = (&[u8], &S)> {
        self.summaries.iter().enumerate().map(|(number, summary)| (self.keys.key(number), summary))
    }

    pub fn summaries(&self) -> &[S] {
        &self.summaries
    }

    #[inline(always)]
    pub fn summaries_mut(&mut self) -> &mut [S] {
        &mut self.summaries
    }

    pub fn number(&self, key: &[u8]) -> Option<usize> {
        self.keys.get(key)
    }

    /// The number of the key of `member`, found faster where keys come in their usual order.
    #[inline(always)]
    pub fn find(&mut self, tape: &Tape, member: u32, cursor: &mut Cursor) -> Option<usize> {
        self.keys.find(&tape.text, tape[member].key, cursor)
    }

    /// Adds a key that is new, and gives its number.
    pub fn insert(&mut self, key: &[u8], place: u64) -> usize {
        debug_assert!(self.number(key).is_none(), "the key is there already");
        if is_id(as_text(key)) {
            self.id_keys += 1;
        }
        self.sights.push(FirstSight { place, follower: None });
        self.summaries.push(S::default());
        self.order.take();
        let number = self.keys.insert(key);
        debug_assert_eq!(number + 1, self.summaries.len());
        number
    }

    /// Notes which key came after the key `number`, where that was first seen.
    pub fn set_follower(&mut self, number: usize, follower: usize) {
        self.sights[number].follower = Some(follower);
        self.order.take();
    }

    /// Moves every first sight back by `distance`, which leaves their order as it is.
    pub fn move_places(&mut self, distance: u64) {
        for sight in &mut self.sights {
            sight.place += distance;
        }
    }

    pub fn merge(&mut self, other: &ByKey<S>) {
        self.keeps_ids_apart |= other.keeps_ids_apart;
        let known_keys = self.key_count();
        // For each of the other's keys, its number here.
        let mut numbers = Vec::with_capacity(other.key_count());
        for ((key, summary), sight) in other.by_number().zip(&other.sights) {
            let number = match self.number(key) {
                Some(number) => number,
                None => self.insert(key, sight.place),
            };
            self.summaries[number].merge(summary);
            numbers.push(number);
        }
        // A follower may be a new key, so sights wait until every key has its number.
        for (sight, &number) in other.sights.iter().zip(&numbers) {
            if number >= known_keys || sight.place < self.sights[number].place {
                let follower = sight.follower.map(|follower| numbers[follower]);
                self.sights[number] = FirstSight { place: sight.place, follower };
                self.order.take();
            }
        }
    }
}

/// A whole number, a date, a UUID or hash, or an address.
fn is_id(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    let is_number = digits > 0 && digits == key.len();
    let is_hash = key.len() >= 16
        && digits > 0
        && key.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_number
        || is_hash
        || time::parse(key.as_bytes()).is_some()
        || key.parse::<std::net::IpAddr>().is_ok()
        || is_mail_address(key)
}

fn is_mail_address(key: &str) -> bool {
    let Some((user, host)) = key.split_once('@') else { return false };
    // OData annotates a field as in `orders@odata.count`.
    !user.is_empty() && host.contains('.') && !host.starts_with("odata")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_look_like_ids() {
        let cases = [
            ("7", true),
            ("2031-03-04", true),
            ("2031-03-04T10:00:00Z", true),
            ("3f2504e0-4f89-11d3-9a0c-0305e82c3301", true),
            ("0123456789abcdef", true),
            ("192.0.2.1", true),
            ("2001:db8::1", true),
            ("ann@example.com", true),
            ("", false),
            ("line2", false),
            ("0123456789abcde", false),
            ("deadbeefdeadbeef", false),
            ("@odata.count", false),
            ("orders@odata.count", false),
            ("name@en", false),
        ];
        for (key, expected) in cases {
            assert_eq!(is_id(key), expected, "{key}");
        }
    }
}
