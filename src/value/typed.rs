//! The value that a cell's text stands for.

use super::time::{self, Moment};
use super::{Number, Type, float, integer};

/// A cell that is not NULL. Cells travel as text, and become one of these only where it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Typed<'a> {
    /// UTF-8, as is `Json`.
    Text(&'a [u8]),
    Json(&'a [u8]),
    Boolean(bool),
    Integer(i64),
    Decimal(Number<'a>),
    Float(f64),
    Date(Moment),
    Time(Moment),
    DateTime(Moment),
    Timestamp(Moment),
}

impl<'a> Typed<'a> {
    /// `text` has passed its field's rules, and is not checked again for its own sake. `ty` is the
    /// field's type, or for a number any numeric type: `None` says that this one cannot hold it.
    ///
    /// Always inlined, so that a loop which names its type as a constant has only that type's code.
    #[inline(always)]
    pub fn parse(text: &'a [u8], ty: Type) -> Option<Typed<'a>> {
        Some(match ty {
            Type::Text => Typed::Text(text),
            Type::Json => Typed::Json(text),
            Type::Boolean => {
                debug_assert!(matches!(text, b"true" | b"false"));
                // Comparing the bytes would take a branch, and these come at random.
                Typed::Boolean(text.len() == "true".len())
            }
            Type::Integer => Typed::Integer(integer(text)?),
            Type::Decimal => Typed::Decimal(Number::parse(text)?),
            Type::Float => Typed::Float(float(text)?),
            Type::Date => Typed::Date(time::parse(text)?.1),
            Type::Time => Typed::Time(time::parse(text)?.1),
            Type::DateTime => Typed::DateTime(time::parse(text)?.1),
            Type::Timestamp => Typed::Timestamp(time::parse(text)?.1),
        })
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        if let Typed::Boolean(value) = self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        if let Typed::Integer(value) = self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn as_decimal(self) -> Option<Number<'a>> {
        if let Typed::Decimal(number) = self { Some(number) } else { None }
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        if let Typed::Float(value) = self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn as_moment(self) -> Option<Moment> {
        match self {
            Typed::Date(moment)
            | Typed::Time(moment)
            | Typed::DateTime(moment)
            | Typed::Timestamp(moment) => Some(moment),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_gives_the_value_of_the_type_that_is_asked_for() {
        let moment = |seconds| Moment { seconds, nanoseconds: 0 };
        let cases = [
            ("007", Type::Text, Some(Typed::Text(b"007"))),
            ("[1]", Type::Json, Some(Typed::Json(b"[1]"))),
            ("true", Type::Boolean, Some(Typed::Boolean(true))),
            ("false", Type::Boolean, Some(Typed::Boolean(false))),
            ("29.00", Type::Integer, Some(Typed::Integer(29))),
            ("0.5", Type::Integer, None),
            ("1.50", Type::Decimal, Number::parse(b"15e-1").map(Typed::Decimal)),
            ("NaN", Type::Decimal, None),
            ("3e-7", Type::Float, Some(Typed::Float(3e-7))),
            ("-Infinity", Type::Float, Some(Typed::Float(f64::NEG_INFINITY))),
            ("1970-01-02", Type::Date, Some(Typed::Date(moment(86_400)))),
            ("00:01", Type::Time, Some(Typed::Time(moment(60)))),
            ("1970-01-01 00:01", Type::DateTime, Some(Typed::DateTime(moment(60)))),
            ("1970-01-01T01:00+01", Type::Timestamp, Some(Typed::Timestamp(moment(0)))),
        ];
        for (text, ty, expected) in cases {
            assert_eq!(Typed::parse(text.as_bytes(), ty), expected, "{text} as {ty}");
        }
    }
}
