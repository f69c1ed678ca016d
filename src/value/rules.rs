//! Whether a plain value fits a field, and what the cell then holds.

use std::ops::Range;

use super::number::{MAX_DIGITS, is_not_finite};
use super::{DateFormat, Kind, Number, Type, as_text, integer, is_code, time};

/// How one field reads its values.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub ty: Type,
    pub format: Option<DateFormat>,
    pub trim: bool,
    pub nulls: Vec<String>,
}

/// What a value that fits becomes.
#[derive(Debug, PartialEq, Eq)]
pub enum Fit {
    Null,
    /// This part of the value's own text.
    Same(Range<usize>),
    Rewritten(String),
}

impl Rules {
    /// The kinds that fit as they stand, as a set of `Kind::bit`.
    #[inline]
    pub fn accepted_kinds(&self) -> u16 {
        let numbers = Kind::ShortInteger.bit() | Kind::ShortFraction.bit();
        match self.ty {
            _ if self.trim || !self.nulls.is_empty() => 0,
            Type::Text => numbers | Kind::Number.bit() | Kind::Boolean.bit() | Kind::String.bit(),
            Type::Boolean => Kind::Boolean.bit(),
            Type::Integer => Kind::ShortInteger.bit(),
            Type::Decimal | Type::Float => numbers,
            _ => 0,
        }
    }

    /// The kinds that stay as they are spelled if they fit at all.
    pub fn unaltered_kinds(&self) -> u16 {
        let alters =
            self.trim || !self.nulls.is_empty() || self.format.is_some() || self.ty == Type::Json;
        let kinds =
            [Kind::ShortInteger, Kind::ShortFraction, Kind::Number, Kind::Boolean, Kind::String];
        kinds.iter().filter(|_| !alters).map(|kind| kind.bit()).sum()
    }

    /// The part of `text` that is left after trimming; `None` if it means NULL.
    #[inline]
    pub fn cleaned(&self, text: &[u8]) -> Option<Range<usize>> {
        let mut range = 0..text.len();
        if self.trim {
            let rest = as_text(text).trim_start();
            range.start = text.len() - rest.len();
            range.end = range.start + rest.trim_end().len();
        }
        let kept = &text[range.clone()];
        (!self.nulls.iter().any(|null| null.as_bytes() == kept)).then_some(range)
    }

    /// `Err` says how the value falls short.
    pub fn fit(&self, kind: Kind, text: &[u8]) -> Result<Fit, &'static str> {
        let Some(range) = self.cleaned(text) else { return Ok(Fit::Null) };
        let text = &text[range.clone()];
        if kind.is_string() && self.ty.is_numeric() {
            self.refuse_code(text)?;
        }
        let number = || Number::parse(text).ok_or("it is not a number");
        let holds = |holds: bool, cause| if holds { Ok(()) } else { Err(cause) };
        match self.ty {
            Type::Text | Type::Json => {}
            Type::Boolean => holds(matches!(text, b"true" | b"false"), "it is not true or false")?,
            Type::Integer if integer(text).is_some() => {}
            Type::Integer if number()?.places() > 0 => return Err("it has a fraction"),
            Type::Integer => return Err("it needs more than 64 bits"),
            Type::Decimal => {
                let number = number()?;
                holds(
                    number.whole_digits() + number.places() <= MAX_DIGITS,
                    "it has over 38 digits",
                )?;
            }
            Type::Float => match Number::parse(text) {
                Some(number) => {
                    holds(number.survives_float(text), "a 64-bit float would round it")?
                }
                None => holds(is_not_finite(text), "it is not a number")?,
            },
            ty => {
                if let Some(iso) = self.format.as_ref().and_then(|it| it.to_iso(text, ty)) {
                    return Ok(Fit::Rewritten(iso));
                }
                match time::parse(text) {
                    Some((found, _)) if found == ty => {}
                    Some((Type::Date, _)) => return Err("it is a date without a time"),
                    Some((Type::Time, _)) => return Err("it is a time without a date"),
                    Some((Type::DateTime, _)) => {
                        return Err("it is a date and time without a zone");
                    }
                    Some(_) => return Err("it is a date and time with a zone"),
                    None if self.format.is_some() => return Err("it does not match the format"),
                    None => return Err("it is not a valid date or time in ISO 8601"),
                }
            }
        }
        Ok(Fit::Same(range))
    }

    /// A string that only looks like a number would not come back from a numeric column.
    fn refuse_code(&self, text: &[u8]) -> Result<(), &'static str> {
        if is_code(text) && Number::parse(text).is_some() {
            return Err("a number would lose its leading zero or plus sign; make the field Text");
        }
        if self.ty == Type::Integer && Number::parse(text).is_some_and(|it| it.has_exponent) {
            return Err("its letter would be taken for an exponent; make the field Text");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_fit_numeric_types_unless_they_are_codes() {
        let cases = [
            ("12", [true, true, true]),
            ("0", [true, true, true]),
            ("-0.5", [false, true, true]),
            (".5", [false, true, true]),
            ("12E3", [false, true, true]),
            ("01234", [false, false, false]),
            ("-007", [false, false, false]),
            ("00.5", [false, false, false]),
            ("+4420794", [false, false, false]),
        ];
        for (text, expected) in cases {
            let fits = [Type::Integer, Type::Decimal, Type::Float].map(|ty| {
                Rules { ty, ..Rules::default() }.fit(Kind::String, text.as_bytes()).is_ok()
            });
            assert_eq!(fits, expected, "{text}");
        }
    }
}
