//! Exact questions about the text of a number.

use super::as_text;

/// The precision and scale of a decimal.
pub type Digits = (u8, u8);

pub const MAX_DIGITS: i64 = 38;

/// A finite number as `digits × 10^exponent`, still in the source's bytes.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a> {
    negative: bool,
    /// The significant digits before and after the point; both empty for zero.
    digits: [&'a [u8]; 2],
    exponent: i64,
    pub has_exponent: bool,
    pub has_point: bool,
}

impl<'a> Number<'a> {
    /// Also reads what people put in quotes: `+5`, `007` and `.5`.
    pub fn parse(text: &'a [u8]) -> Option<Number<'a>> {
        let (negative, text) = sign(text);
        let (whole, text) = leading_digits(text);
        let has_point = text.first() == Some(&b'.');
        let (fraction, text) = if has_point { leading_digits(&text[1..]) } else { (&[][..], text) };
        let has_exponent = !text.is_empty();
        let mut exponent = match text {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            [] => 0,
            [b'e' | b'E', rest @ ..] => {
                let (negative, rest) = sign(rest);
                let (digits @ [_, ..], []) = leading_digits(rest) else { return None };
                let size =
                    digits.iter().fold(0, |sum, d| (sum * 10 + i64::from(d - b'0')).min(1 << 40));
                if negative { -size } else { size }
            }
            _ => return None,
        };
        let (mut whole, mut fraction) =
            (without_leading_zeros(whole), without_trailing_zeros(fraction));
        exponent -= fraction.len() as i64;
        if whole.is_empty() {
            fraction = without_leading_zeros(fraction);
        } else if fraction.is_empty() {
            let significant = without_trailing_zeros(whole);
            exponent += (whole.len() - significant.len()) as i64;
            whole = significant;
        }
        if whole.is_empty() && fraction.is_empty() {
            exponent = 0;
        }
        Some(Number { negative, digits: [whole, fraction], exponent, has_exponent, has_point })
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
    pub fn scaled(&self, scale: u8) -> Option<i128> {
        if !self.fits((MAX_DIGITS as u8, scale)) {
            return None;
        }
        let digits = if self.significant_digits() <= 19 {
            i128::from(self.each_digit().fold(0u64, |sum, digit| sum * 10 + u64::from(digit)))
        } else {
            self.each_digit().fold(0i128, |sum, digit| sum * 10 + i128::from(digit))
        };
        let size = digits * 10i128.pow((self.exponent + i64::from(scale)) as u32);
        Some(if self.negative { -size } else { size })
    }

    /// Whether a 64-bit float gives these same digits back. `text` is what was parsed.
    pub fn survives_float(&self, text: &[u8]) -> bool {
        let digits = self.significant_digits();
        if digits <= 15 && self.exponent.abs() < 290 {
            return true;
        }
        let Some(value) = float(text).filter(|it| digits <= 17 && it.is_finite()) else {
            return false;
        };
        let mut buffer = zmij::Buffer::new();
        let back = buffer.format_finite(value).as_bytes();
        back == text || Number::parse(back).is_some_and(|back| back == *self)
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
    let (negative, digits) = sign(text);
    if (1..=18).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) {
        let size = digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        return Some(if negative { -size } else { size });
    }
    Number::parse(text)?.scaled(0)?.try_into().ok()
}

pub fn float(text: &[u8]) -> Option<f64> {
    as_text(text).parse().ok()
}

pub fn is_not_finite(text: &[u8]) -> bool {
    matches!(text, b"NaN" | b"Infinity" | b"-Infinity")
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn leading_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|digit| **digit == b'0').count()..]
}

fn without_trailing_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.len() - digits.iter().rev().take_while(|digit| **digit == b'0').count()]
}
