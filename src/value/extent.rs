//! How much room some numbers need.

use super::number::is_not_finite;
use super::{Number, integer};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// The most that any number has before its point.
    pub whole_digits: i64,
    /// The most that any number needs after its point.
    pub places: i64,
    /// Some number is not spelled as an integer, or needs more than 64 bits.
    pub not_integer: bool,
    /// Some number is spelled with an exponent.
    pub exponent: bool,
    /// Some number is `NaN` or infinite.
    pub not_finite: bool,
    /// A float would not give some number back.
    pub lost_in_float: bool,
}

impl Extent {
    /// Tells whether `text` is a number at all.
    pub fn observe(&mut self, text: &[u8]) -> bool {
        let Some(number) = Number::parse(text) else {
            self.not_finite |= is_not_finite(text);
            self.not_integer = true;
            return is_not_finite(text);
        };
        self.whole_digits = self.whole_digits.max(number.whole_digits());
        self.places = self.places.max(number.places());
        self.exponent |= number.has_exponent;
        // These two cost more, so they are asked only until they are settled.
        if !self.not_integer {
            self.not_integer = number.has_point || number.has_exponent || integer(text).is_none();
        }
        if !self.lost_in_float {
            self.lost_in_float = !number.survives_float();
        }
        true
    }

    pub fn merge(&mut self, other: &Extent) {
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.places = self.places.max(other.places);
        self.not_integer |= other.not_integer;
        self.exponent |= other.exponent;
        self.not_finite |= other.not_finite;
        self.lost_in_float |= other.lost_in_float;
    }
}
