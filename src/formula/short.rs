//! Integers and Decimals of up to 18 digits, which nearly all are.
//!
//! One fits in two registers, where a `Datum` goes through memory, so arithmetic on these is several
//! times as fast. Whatever gives `None` here is worked out again the general way.

use std::cmp::Ordering;
use std::num::NonZeroU32;

use super::datum::Datum;
use super::decimal::Decimal;

const MOST_PLACES: u32 = 18;

#[derive(Clone, Copy, Debug)]
pub struct Short {
    digits: i64,
    /// One more than its places, so that an `Option` of it is no larger.
    places: NonZeroU32,
}

/// What a function does with two of them.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Compare(fn(Ordering) -> bool),
}

impl Short {
    #[inline(always)]
    pub fn new(digits: i64, places: u32) -> Option<Short> {
        (places <= MOST_PLACES)
            .then_some(Short { digits, places: NonZeroU32::MIN.saturating_add(places) })
    }

    /// `text` is of the kind `ShortInteger` or `ShortFraction`.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<Short> {
        let (mut size, mut places) = (0, 0);
        for (offset, byte) in text.iter().enumerate() {
            match byte {
                b'-' => {}
                b'.' => places = text.len() - offset - 1,
                digit => size = size * 10 + i64::from(digit - b'0'),
            }
        }
        Short::new(if text[0] == b'-' { -size } else { size }, places as u32)
    }

    #[inline(always)]
    pub fn of(value: &Datum) -> Option<Short> {
        match value {
            Datum::Integer(value) => Short::new(*value, 0),
            Datum::Decimal(value) => {
                let (digits, places) = value.parts();
                Short::new(digits.try_into().ok()?, places)
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn places(self) -> u32 {
        self.places.get() - 1
    }

    #[inline(always)]
    pub fn as_decimal(self) -> Decimal {
        Decimal::new(self.digits.into(), self.places()).expect("it is short")
    }

    #[inline(always)]
    pub fn as_datum(self, is_integer: bool) -> Datum<'static> {
        debug_assert!(!is_integer || self.places() == 0);
        if is_integer { Datum::Integer(self.digits) } else { Datum::Decimal(self.as_decimal()) }
    }

    /// The digits of both with as many places as either has, and that number.
    #[inline(always)]
    fn aligned(self, other: Short) -> Option<(i64, i64, u32)> {
        let places = self.places().max(other.places());
        let raised = |it: Short| it.digits.checked_mul(10i64.pow(places - it.places()));
        Some((raised(self)?, raised(other)?, places))
    }

    #[inline(always)]
    pub fn compare(self, other: Short) -> Option<Ordering> {
        let (own, others, _) = self.aligned(other)?;
        Some(own.cmp(&others))
    }

    /// `None` for a comparison too.
    #[inline(always)]
    pub fn apply(self, operation: Operation, other: Short) -> Option<Short> {
        match operation {
            Operation::Add => {
                let (own, others, places) = self.aligned(other)?;
                Short::new(own.checked_add(others)?, places)
            }
            Operation::Subtract => {
                let (own, others, places) = self.aligned(other)?;
                Short::new(own.checked_sub(others)?, places)
            }
            Operation::Multiply => {
                Short::new(self.digits.checked_mul(other.digits)?, self.places() + other.places())
            }
            Operation::Compare(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_that_of_a_decimal_or_none() {
        let texts = ["0", "-0.00", "100", "1.50", "-0.25", "999999999999999", "0.00000000000001"];
        let spelled = |value: Decimal| Datum::Decimal(value).into_text().into_owned();
        let mut results = 0;
        for (one, other) in texts.iter().flat_map(|one| texts.map(|other| (*one, other))) {
            let [short, short_other] = [one, other].map(|it| Short::parse(it.as_bytes()).unwrap());
            let [long, long_other] = [one, other].map(|it| Decimal::parse(it.as_bytes()).unwrap());
            assert!(short.compare(short_other).is_none_or(|it| it == long.compare(long_other)));
            for (operation, expected) in [
                (Operation::Add, long.add(long_other)),
                (Operation::Subtract, long.add(long_other.negated())),
                (Operation::Multiply, long.multiply(long_other)),
            ] {
                let Some(result) = short.apply(operation, short_other) else { continue };
                assert_eq!(
                    Some(spelled(result.as_decimal())),
                    expected.map(spelled),
                    "{one} {other}"
                );
                results += 1;
            }
        }
        assert!(results > 100);
    }
}
