//! Tells whether two lists were equally long in every object that had them, without keeping lengths.
//!
//! Each container has a weight that is as good as random. The lists at one path sum up their
//! lengths times their weights. A member's weight is its object's times a factor for its key, so
//! the sums of two lists in one object agree, but for those factors, only if all their lengths did.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

/// Odd, so that no product of weights is zero.
#[derive(Clone, Copy, Debug)]
pub struct Weight(u64);

impl Weight {
    pub const ONE: Weight = Weight(1);

    #[inline(always)]
    pub fn of(identity: impl std::hash::Hash) -> Weight {
        Weight(FixedState::default().hash_one(identity) | 1)
    }

    #[inline(always)]
    pub fn of_member(self, key: &[u8]) -> Weight {
        Weight(self.0.wrapping_mul(Weight::of(key).0))
    }

    /// The first item has its array's, so that lists can be compared through an array of one.
    #[inline(always)]
    pub fn of_item(self, index: usize) -> Weight {
        if index == 0 { self } else { Weight::of((self.0, index)) }
    }

    fn inverse(self) -> u64 {
        // Newton's method. An odd number is its own inverse in 3 bits, and each round doubles them.
        let mut inverse = self.0;
        for _ in 0..5 {
            inverse = inverse.wrapping_mul(2u64.wrapping_sub(self.0.wrapping_mul(inverse)));
        }
        inverse
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LengthSum(u64);

impl LengthSum {
    #[inline(always)]
    pub fn add(&mut self, length: usize, weight: Weight) {
        self.0 = self.0.wrapping_add((length as u64).wrapping_mul(weight.0));
    }

    pub fn merge(&mut self, other: LengthSum) {
        self.0 = self.0.wrapping_add(other.0);
    }

    /// As seen from the object that `keys` lead from, where it can be compared with other sums.
    pub fn seen_through<'a>(self, keys: impl IntoIterator<Item = &'a str>) -> LengthSum {
        let factor = keys.into_iter().fold(Weight::ONE, |all, key| all.of_member(key.as_bytes()));
        LengthSum(self.0.wrapping_mul(factor.inverse()))
    }
}

#[cfg(test)]
mod tests {
    use crate::profile::Summary;

    #[test]
    fn sums_agree_only_if_the_lengths_did_in_each_object() {
        let cases = [
            (r#"{"a":[1],"b":[2]} {"b":[3,4],"a":[5,6]} {}"#, true),
            (r#"{"a":[1],"b":[2,3]} {"a":[4,5],"b":[6]}"#, false),
            (r#"{"a":[1]} {"b":[2]}"#, false),
            (r#"{"a":[],"b":null} {"a":[1],"b":[2]}"#, true),
        ];
        for (json, expected) in cases {
            let root = Summary::of(json);
            let [a, b] = ["a", "b"].map(|key| root.field(key).unwrap().lengths.seen_through([key]));
            assert_eq!(a == b, expected, "{json}");
        }
    }
}
