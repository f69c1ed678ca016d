//! Exact questions about the text of a number.

use super::{as_text, digits};

/// The precision and scale of a decimal.
pub type Digits = (u8, u8);

pub const MAX_DIGITS: i64 = 38;

/// A finite number as `digits × 10^exponent`, still in the source's bytes.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a> {
    negative: bool,
    /// The significant digits before and after the point; both empty for zero.
    digits: [&'a [u8]; 2],
    /// The same as one number, if there are at most `digits::MOST`.
    short: u64,
    exponent: i64,
    pub has_exponent: bool,
    pub has_point: bool,
}

impl<'a> Number<'a> {
    /// Also reads what people put in quotes: `+5`, `007` and `.5`. See `is_code` for the first two.
    #[inline(always)]
    pub fn parse(text: &'a [u8]) -> Option<Number<'a>> {
        let (negative, text) = sign(text);
        let mut short = 0;
        let point = digits::read(text, 0, &mut short);
        let has_point = text.get(point) == Some(&b'.');
        let end = if has_point { digits::read(text, point + 1, &mut short) } else { point };
        let (whole, fraction) = (&text[..point], &text[point + usize::from(has_point)..end]);
        let has_exponent = end < text.len();
        let stated = if has_exponent { exponent(&text[end..])? } else { 0 };
        let last = fraction.last().or(whole.last())?;
        let (digits, exponent) = ([whole, fraction], stated - fraction.len() as i64);
        let number = Number { negative, digits, short, exponent, has_exponent, has_point };
        Some(if *last == b'0' || whole.first() <= Some(&b'0') { number.trimmed() } else { number })
    }

    /// Without the zeros at either end of its digits.
    #[inline(always)]
    fn trimmed(mut self) -> Number<'a> {
        let [whole, fraction] = self.digits.map(without_trailing_zeros);
        let whole = if fraction.is_empty() { whole } else { self.digits[0] };
        self.exponent += self.significant_digits() - (whole.len() + fraction.len()) as i64;
        let whole = without_leading_zeros(whole);
        self.digits =
            [whole, if whole.is_empty() { without_leading_zeros(fraction) } else { fraction }];
        self.short = 0;
        for part in self.digits {
            digits::read(part, 0, &mut self.short);
        }
        if self.significant_digits() == 0 {
            self.exponent = 0;
        }
        self
    }

    #[inline(always)]
    fn nearest_float(&self) -> Option<digits::Nearest> {
        let places = usize::try_from(-self.exponent).ok()?;
        digits::nearest(self.short, places).filter(|_| self.significant_digits() <= digits::MOST)
    }

    pub fn significant_digits(&self) -> i64 {
        (self.digits[0].len() + self.digits[1].len()) as i64
    }

    /// How many digits stand before the point.
    pub fn whole_digits(&self) -> i64 {
        (self.significant_digits() + self.exponent).max(0)
    }

    /// How many places after the point it needs.
    pub fn places(&self) -> i64 {
        (-self.exponent).max(0)
    }

    pub fn fits(&self, (precision, scale): Digits) -> bool {
        self.places() <= scale.into()
            && self.whole_digits() <= i64::from(precision) - i64::from(scale)
    }

    /// The number times `10^scale`, if that is whole and within 38 digits.
    #[inline(always)]
    pub fn scaled(&self, scale: u8) -> Option<i128> {
        if !self.fits((MAX_DIGITS as u8, scale)) {
            return None;
        }
        let zeros = (self.exponent + i64::from(scale)) as usize;
        let size = match digits::TENS.get(zeros) {
            Some(ten) if self.significant_digits() <= digits::MOST => {
                i128::from(self.short) * i128::from(*ten)
            }
            _ => {
                self.each_digit().fold(0, |sum, it| sum * 10 + i128::from(it))
                    * 10i128.pow(zeros as u32)
            }
        };
        Some(if self.negative { -size } else { size })
    }

    /// Whether a 64-bit float gives these same digits back. `text` is what was parsed.
    #[inline(always)]
    pub fn survives_float(&self, text: &[u8]) -> bool {
        let digits = self.significant_digits();
        match self.nearest_float() {
            Some(nearest) => nearest.is_shortest,
            None => (digits <= 15 && self.exponent.abs() < 290) || is_printed_back(text),
        }
    }

    /// A number that was in quotes may be spelled `+5`, `007` or `.5`. `text` is what was parsed.
    pub fn is_spelled_as_json(&self, text: &[u8]) -> bool {
        let digits = &text[usize::from(self.negative)..];
        let bare_point = memchr::memchr(b'.', digits)
            .is_some_and(|at| !digits.get(at + 1).is_some_and(u8::is_ascii_digit));
        digits[0].is_ascii_digit() && !matches!(digits, [b'0', b'0'..=b'9', ..]) && !bare_point
    }

    /// The number as JSON and SQL spell it, without a change in value.
    pub fn plain(&self) -> String {
        let digits: String = self.each_digit().map(|digit| char::from(b'0' + digit)).collect();
        let sign = if self.negative { "-" } else { "" };
        let places = self.places() as usize;
        match self.exponent {
            _ if digits.is_empty() => "0".to_owned(),
            0..=MAX_DIGITS => format!("{sign}{digits}{}", "0".repeat(self.exponent as usize)),
            _ if (1..=MAX_DIGITS as usize).contains(&places) => {
                let padded = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                format!("{sign}{whole}.{fraction}")
            }
            exponent => format!("{sign}{digits}e{exponent}"),
        }
    }

    #[inline(always)]
    fn each_digit(&self) -> impl Iterator<Item = u8> {
        self.digits[0].iter().chain(self.digits[1]).map(|digit| digit - b'0')
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.exponent == other.exponent
            && self.each_digit().eq(other.each_digit())
            && (self.negative == other.negative || self.significant_digits() == 0)
    }
}

/// The value of a whole number within 64 bits, in any spelling: `29.00` is 29.
#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    let ((negative, rest), mut size) = (sign(text), 0);
    if (1..=18).contains(&rest.len()) && digits::read(rest, 0, &mut size) == rest.len() {
        return Some(if negative { -(size as i64) } else { size as i64 });
    }
    Number::parse(text)?.scaled(0)?.try_into().ok()
}

#[inline]
pub fn float(text: &[u8]) -> Option<f64> {
    if let Some(number) = Number::parse(text)
        && let Some(nearest) = number.nearest_float()
    {
        return Some(f64::from_bits(nearest.value.to_bits() | u64::from(number.negative) << 63));
    }
    as_text(text).parse().ok()
}

/// The slow and general way to tell whether a number survives a float.
fn is_printed_back(text: &[u8]) -> bool {
    let Some(value) = float(text).filter(|it| it.is_finite()) else { return false };
    Number::parse(zmij::Buffer::new().format_finite(value).as_bytes()) == Number::parse(text)
}

/// Whether the text starts as a postal code or a phone number does, with a sign or a zero that no
/// number keeps.
#[inline]
pub fn is_code(text: &[u8]) -> bool {
    matches!(text, [b'+', ..] | [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..])
}

pub fn is_not_finite(text: &[u8]) -> bool {
    matches!(text, b"NaN" | b"Infinity" | b"-Infinity")
}

/// Without a branch, since signs come at random.
#[inline(always)]
fn sign(text: &[u8]) -> (bool, &[u8]) {
    let first = text.first().copied().unwrap_or(0);
    (first == b'-', &text[usize::from((first == b'-') | (first == b'+'))..])
}

fn exponent(text: &[u8]) -> Option<i64> {
    let [b'e' | b'E', rest @ ..] = text else { return None };
    let (negative, digits @ [_, ..]) = sign(rest) else { return None };
    let size = digits.iter().try_fold(0, |sum, digit| {
        Some((sum * 10 + i64::from(char::from(*digit).to_digit(10)?)).min(1 << 40))
    })?;
    Some(if negative { -size } else { size })
}

fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|digit| **digit == b'0').count()..]
}

fn without_trailing_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.len() - digits.iter().rev().take_while(|digit| **digit == b'0').count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_to_a_float_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300_000 {
            let value = match random.u8(..3) {
                0 => {
                    2f64.powi(random.i32(-40..60))
                        * (1.0 + f64::EPSILON * f64::from(random.i8(-2..3)))
                }
                1 => random.u64(..1 << 53) as f64 / f64::from(1 << random.u8(..12)),
                _ => (random.f64() - 0.5) * 10f64.powi(random.i32(-14..18)),
            };
            let text = match random.usize(12..22) {
                ..14 => value.to_string(),
                14 => format!("{value:.*}", random.usize(..20)),
                digits => format!("{value:.*e}", digits - 2),
            };
            let (bytes, number) = (text.as_bytes(), Number::parse(text.as_bytes()).unwrap());
            assert_eq!(
                float(bytes).map(f64::to_bits),
                text.parse().ok().map(f64::to_bits),
                "{text}"
            );
            assert_eq!(number.survives_float(bytes), is_printed_back(bytes), "{text}");
        }
    }
}
