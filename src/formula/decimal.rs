//! Exact arithmetic on up to 38 digits. What needs more is refused, never rounded.

use std::cmp::Ordering;

use arrow_buffer::i256;

use crate::value::{Number, as_text};

const MOST_DIGITS: u32 = 38;
/// Of a quotient that does not end.
const QUOTIENT_PLACES: u32 = 15;

const TENS: [i128; MOST_DIGITS as usize + 1] = {
    let mut powers = [1; MOST_DIGITS as usize + 1];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// `digits / 10^scale`. As in PostgreSQL, it keeps its zeros: `1.50 * 2` is `3.00`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    /// At most 38 of them.
    digits: i128,
    /// At most 38.
    scale: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// A half goes away from zero.
    Nearest,
    TowardZero,
    Down,
    Up,
}

impl From<i64> for Decimal {
    fn from(integer: i64) -> Decimal {
        Decimal { digits: integer.into(), scale: 0 }
    }
}

impl Decimal {
    /// Zeros at its end are dropped where it is too long with them.
    #[inline]
    pub fn new(digits: i128, scale: u32) -> Option<Decimal> {
        if digits.unsigned_abs() < TENS[MOST_DIGITS as usize] as u128 && scale <= MOST_DIGITS {
            return Some(Decimal { digits, scale });
        }
        Decimal::narrowed(i256::from_i128(digits), scale)
    }

    #[cold]
    fn narrowed(mut digits: i256, mut scale: u32) -> Option<Decimal> {
        let (ten, limit) = (i256::from_i128(10), i256::from_i128(TENS[MOST_DIGITS as usize]));
        while digits.checked_abs()? >= limit || scale > MOST_DIGITS {
            if digits % ten != i256::ZERO {
                return None;
            }
            digits /= ten;
            scale = scale.checked_sub(1)?;
        }
        Some(Decimal { digits: digits.as_i128(), scale })
    }

    /// With as many places as `text` spells.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Decimal> {
        let number = Number::parse(text)?;
        let room = i64::from(MOST_DIGITS) - number.whole_digits();
        let scale = u8::try_from(number.spelled_places().min(room)).ok()?;
        Some(Decimal { digits: number.scaled(scale)?, scale: scale.into() })
    }

    /// With the shortest digits that give the float, rounded where they go past 38 places.
    pub fn from_float(value: f64) -> Option<Decimal> {
        let shortest = Decimal::parse(value.to_string().as_bytes());
        shortest.or_else(|| Decimal::parse(format!("{value:.38}").as_bytes()))
    }

    pub fn to_float(self) -> f64 {
        // Both are floats exactly, so the quotient is rounded only once.
        if self.digits.unsigned_abs() < 1 << 53 && self.scale <= 22 {
            return self.digits as i64 as f64 / TENS[self.scale as usize] as f64;
        }
        let mut text = Vec::new();
        self.write(&mut text);
        as_text(&text).parse().expect("a decimal is spelled as a number")
    }

    /// `None` if it has a fraction, or needs more than 64 bits.
    pub fn to_integer(self) -> Option<i64> {
        let whole = self.trimmed();
        if whole.scale == 0 { whole.digits.try_into().ok() } else { None }
    }

    /// The number times `10^scale`, rounded.
    pub fn scaled(self, scale: u32) -> Option<i128> {
        let rounded = self.round(scale.into(), Rounding::Nearest)?;
        (rounded.scale == scale).then_some(rounded.digits)
    }

    /// Its digits, and how many of them are places.
    #[inline(always)]
    pub fn parts(self) -> (i128, u32) {
        (self.digits, self.scale)
    }

    pub fn signum(self) -> i64 {
        self.digits.signum() as i64
    }

    pub fn negated(self) -> Decimal {
        Decimal { digits: -self.digits, ..self }
    }

    pub fn abs(self) -> Decimal {
        Decimal { digits: self.digits.abs(), ..self }
    }

    pub fn has_at_most(self, digits: u8) -> bool {
        self.digits.abs() < TENS[usize::from(digits)]
    }

    /// Without zeros after its last place.
    pub fn trimmed(mut self) -> Decimal {
        // Dividing 128 bits is many times slower.
        if let Ok(mut short) = i64::try_from(self.digits) {
            while self.scale > 0 && short % 10 == 0 {
                short /= 10;
                self.scale -= 1;
            }
            return Decimal { digits: short.into(), ..self };
        }
        while self.scale > 0 && self.digits % 10 == 0 {
            self.digits /= 10;
            self.scale -= 1;
        }
        self
    }

    /// The digits of both at the larger scale, where that is quick.
    #[inline]
    fn aligned(self, other: Decimal) -> Option<(i128, i128)> {
        let scale = self.scale.max(other.scale);
        if self.scale == other.scale {
            return Some((self.digits, other.digits));
        }
        let raised = |it: Decimal| it.digits.checked_mul(TENS[(scale - it.scale) as usize]);
        Some((raised(self)?, raised(other)?))
    }

    /// Its digits at a scale that is at most 38 more than its own.
    fn wide(self, scale: u32) -> i256 {
        i256::from_i128(self.digits) * i256::from_i128(TENS[(scale - self.scale) as usize])
    }

    #[inline]
    pub fn compare(self, other: Decimal) -> Ordering {
        let scale = self.scale.max(other.scale);
        match self.aligned(other) {
            Some((own, others)) => own.cmp(&others),
            None => self.wide(scale).cmp(&other.wide(scale)),
        }
    }

    #[inline]
    pub fn add(self, other: Decimal) -> Option<Decimal> {
        let scale = self.scale.max(other.scale);
        match self.aligned(other).and_then(|(own, others)| own.checked_add(others)) {
            Some(sum) => Decimal::new(sum, scale),
            None => Decimal::narrowed(self.wide(scale) + other.wide(scale), scale),
        }
    }

    #[inline]
    pub fn multiply(self, other: Decimal) -> Option<Decimal> {
        let scale = self.scale + other.scale;
        if let (Ok(own), Ok(others)) = (i64::try_from(self.digits), i64::try_from(other.digits)) {
            return Decimal::new(i128::from(own) * i128::from(others), scale);
        }
        Decimal::narrowed(self.wide(self.scale) * other.wide(other.scale), scale)
    }

    /// With the sign of `self`. The divisor is not zero.
    pub fn remainder(self, divisor: Decimal) -> Option<Decimal> {
        let scale = self.scale.max(divisor.scale);
        Decimal::narrowed(self.wide(scale) % divisor.wide(scale), scale)
    }

    /// Exact if it ends within 38 digits, and otherwise rounded to 15 places. The divisor is not zero.
    pub fn divide(self, divisor: Decimal) -> Option<Decimal> {
        match self.exact_quotient(divisor) {
            Some(quotient) => Some(quotient.trimmed()),
            None => self.quotient(divisor, QUOTIENT_PLACES, Rounding::Nearest),
        }
    }

    /// A quotient ends if all factors of the divisor but 2 and 5 are in the dividend too.
    fn exact_quotient(self, divisor: Decimal) -> Option<Decimal> {
        let size = divisor.digits.unsigned_abs();
        assert!(size != 0, "the caller refuses a divisor of zero");
        let twos = size.trailing_zeros();
        let (mut rest, mut fives) = (size >> twos, 0);
        while rest % 5 == 0 {
            rest /= 5;
            fives += 1;
        }
        let mut digits = self.digits * divisor.digits.signum();
        if rest != 1 {
            if digits % rest as i128 != 0 {
                return None;
            }
            digits /= rest as i128;
        }
        let places = twos.max(fives);
        let missing =
            2i128.checked_pow(places - twos)?.checked_mul(5i128.checked_pow(places - fives)?);
        let unscaled = Decimal::new(missing?, 0)?;
        match (self.scale + places).checked_sub(divisor.scale) {
            // Its scale may be past 38 until the product has lost its zeros.
            Some(scale) => Decimal { digits, scale }.multiply(unscaled),
            None => {
                let zeros = TENS[(divisor.scale - self.scale - places) as usize];
                Decimal { digits, scale: 0 }.multiply(unscaled)?.multiply(Decimal::new(zeros, 0)?)
            }
        }
    }

    /// With `places` places. The divisor is not zero.
    pub fn quotient(self, divisor: Decimal, places: u32, rounding: Rounding) -> Option<Decimal> {
        let scale = self.scale.max(divisor.scale);
        let dividend = self.wide(scale).checked_mul(i256::from_i128(TENS[places as usize]))?;
        let divisor = divisor.wide(scale);
        let (mut digits, rest) = (dividend / divisor, dividend % divisor);
        let sign = dividend.signum() * divisor.signum();
        let is_half = rest.checked_abs()? >= divisor.checked_abs()? - rest.checked_abs()?;
        if rest != i256::ZERO && rounding.goes_out(sign.is_negative(), is_half) {
            digits += sign;
        }
        Decimal::narrowed(digits, places).filter(|quotient| quotient.scale == places)
    }

    /// Places below zero round to tens, hundreds and so on.
    pub fn round(self, places: i64, rounding: Rounding) -> Option<Decimal> {
        let places = places.clamp(-100, MOST_DIGITS.into());
        let Ok(cut @ 1..) = usize::try_from(i64::from(self.scale) - places) else {
            return self.padded(places as u32);
        };
        let (mut digits, rest, is_half) = match TENS.get(cut) {
            Some(unit) => {
                let digits = match (i64::try_from(self.digits), i64::try_from(*unit)) {
                    (Ok(digits), Ok(unit)) => (digits / unit).into(),
                    _ => self.digits / unit,
                };
                let rest = self.digits - digits * unit;
                (digits, rest, rest.abs() >= unit / 2)
            }
            None => (0, self.digits, false),
        };
        if rest != 0 && rounding.goes_out(rest < 0, is_half) {
            digits += rest.signum();
        }
        match u32::try_from(places) {
            Ok(scale) => Decimal::new(digits, scale),
            Err(_) if digits == 0 => Some(Decimal::from(0)),
            Err(_) => Decimal::new(digits.checked_mul(*TENS.get(-places as usize)?)?, 0),
        }
    }

    /// With zeros up to `scale`, as far as there is room for them.
    fn padded(self, scale: u32) -> Option<Decimal> {
        match self.digits.checked_mul(TENS[(scale - self.scale) as usize]) {
            Some(digits) => Decimal::new(digits, scale),
            None => Decimal::narrowed(self.wide(scale), scale),
        }
    }

    pub fn write(self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let size = self.digits.unsigned_abs();
        let digits = match u64::try_from(size) {
            Ok(short) => buffer.format(short).as_bytes(),
            Err(_) => buffer.format(size).as_bytes(),
        };
        if self.digits < 0 {
            out.push(b'-');
        }
        let scale = self.scale as usize;
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
        if scale > 0 {
            out.push(b'.');
            out.resize(out.len() + scale - fraction.len(), b'0');
            out.extend_from_slice(fraction);
        }
    }
}

impl Rounding {
    /// For a number with something cut off: whether its size goes up. `is_half` says that the part
    /// is a half or more.
    fn goes_out(self, is_negative: bool, is_half: bool) -> bool {
        match self {
            Rounding::Nearest => is_half,
            Rounding::TowardZero => false,
            Rounding::Down => is_negative,
            Rounding::Up => !is_negative,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NINES: &str = "99999999999999999999999999999999999999";

    fn decimal(text: &str) -> Decimal {
        Decimal::parse(text.as_bytes()).unwrap()
    }

    fn spelled(result: Option<Decimal>) -> String {
        let mut text = Vec::new();
        match result {
            Some(result) => result.write(&mut text),
            None => text.extend_from_slice(b"too large"),
        }
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn a_result_is_exact_or_refused() {
        let cases = [
            ("0.1", '+', "0.20", "0.30"),
            (NINES, '+', "1", "too large"),
            (NINES, '+', "-0.0", NINES),
            ("1.50", '*', "-2", "-3.00"),
            ("1e-20", '*', "1e-19", "too large"),
            ("1e19", '*', "1.000000000000000000000", "10000000000000000000.000000000000000000"),
            ("7", '/', "2", "3.5"),
            ("1000", '/', "100", "10"),
            ("1", '/', "0.001", "1000"),
            ("-2", '/', "3", "-0.666666666666667"),
            ("21", '/', "-0.14", "-150"),
            ("1", '/', "1048576", "0.00000095367431640625"),
            ("1e30", '/', "3", "too large"),
            ("-7.5", '%', "2", "-1.5"),
        ];
        for (left, operator, right, expected) in cases {
            let operation = match operator {
                '+' => Decimal::add,
                '*' => Decimal::multiply,
                '/' => Decimal::divide,
                _ => Decimal::remainder,
            };
            let result = spelled(operation(decimal(left), decimal(right)));
            assert_eq!(result, expected, "{left} {operator} {right}");
        }
    }

    #[test]
    fn rounding_gives_as_many_places_as_were_asked_for() {
        let cases = [
            ("2.5", 0, Rounding::Nearest, "3"),
            ("-2.345", 2, Rounding::Nearest, "-2.35"),
            ("12.5", 2, Rounding::Nearest, "12.50"),
            ("-0.004", 2, Rounding::Nearest, "0.00"),
            ("1250", -2, Rounding::Nearest, "1300"),
            ("1250", -99, Rounding::Nearest, "0"),
            ("-2.9", 0, Rounding::TowardZero, "-2"),
            ("-2.1", 0, Rounding::Down, "-3"),
            ("2.1", 0, Rounding::Up, "3"),
            (NINES, -1, Rounding::Nearest, "too large"),
        ];
        for (text, places, rounding, expected) in cases {
            assert_eq!(spelled(decimal(text).round(places, rounding)), expected, "{text}");
        }
    }
}
