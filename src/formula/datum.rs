//! A value in a formula, and its spelling in a cell.

use std::borrow::Cow;
use std::cmp::Ordering;

use jiff::civil::DateTime;

use super::decimal::Decimal;
use super::error::Failure;
use super::interval::Interval;
use crate::value::time::{self, Moment};
use crate::value::{Type, as_text, float, integer};

/// With a tag of one byte, each move would copy the bytes after it in odd pieces, and stall.
#[derive(Clone, Debug, Default)]
#[repr(u64)]
pub enum Datum<'a> {
    #[default]
    Null,
    Boolean(bool),
    Integer(i64),
    Decimal(Decimal),
    Float(f64),
    Text(Cow<'a, str>),
    /// This and the next two are in the years 1 to 9999.
    Date(Moment),
    DateTime(Moment),
    Timestamp(Moment),
    Time(Moment),
    Interval(Interval),
}

pub type Outcome<'a> = Result<Datum<'a>, Failure>;

/// Defines the method that gives one variant's content. Types are checked before any row is read.
macro_rules! content {
    ($name:ident: $ty:ty, $pattern:pat => $content:expr) => {
        #[inline(always)]
        pub fn $name(&self) -> $ty {
            match self {
                $pattern => $content,
                other => unreachable!("{other:?} was checked to be {}", stringify!($name)),
            }
        }
    };
}

impl<'a> Datum<'a> {
    content!(boolean: bool, Datum::Boolean(value) => *value);
    content!(integer: i64, Datum::Integer(value) => *value);
    content!(decimal: Decimal, Datum::Decimal(value) => *value);
    content!(float: f64, Datum::Float(value) => *value);
    content!(text: &str, Datum::Text(value) => value);
    content!(interval: Interval, Datum::Interval(value) => *value);
    content!(moment: Moment,
        Datum::Date(it) | Datum::Time(it) | Datum::DateTime(it) | Datum::Timestamp(it) => *it);

    /// `text` fits `ty`.
    #[inline(always)]
    pub fn of_cell(text: &'a [u8], ty: Type) -> Outcome<'a> {
        let moment = || Some(time::parse(text)?.1);
        let datum = match ty {
            Type::Text | Type::Json => Some(Datum::Text(Cow::Borrowed(as_text(text)))),
            Type::Boolean => Some(Datum::Boolean(text == b"true")),
            Type::Integer => integer(text).map(Datum::Integer),
            Type::Decimal => Decimal::parse(text).map(Datum::Decimal),
            Type::Float => float(text).map(Datum::Float),
            Type::Date => moment().map(Datum::Date),
            Type::Time => moment().map(Datum::Time),
            Type::DateTime => moment().map(Datum::DateTime),
            // Its offset may take it out of the years that can be written in UTC.
            Type::Timestamp => return Ok(Datum::Timestamp(in_range(moment().expect("it fits"))?)),
        };
        Ok(datum.expect("the cell was checked against its type"))
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        matches!(self, Datum::Null)
    }

    #[inline(always)]
    pub fn is_true(&self) -> bool {
        matches!(self, Datum::Boolean(true))
    }

    /// The date and time on the clock; in UTC for a timestamp.
    pub fn civil(&self) -> DateTime {
        self.moment().civil().expect("its year has four digits")
    }

    /// A date or time of its own type.
    pub fn with_moment(&self, moment: Moment) -> Outcome<'static> {
        Ok(match self {
            Datum::Date(_) => Datum::Date(in_range(moment)?),
            Datum::DateTime(_) => Datum::DateTime(in_range(moment)?),
            Datum::Timestamp(_) => Datum::Timestamp(in_range(moment)?),
            Datum::Time(_) => Datum::Time(moment.time_of_day()),
            other => unreachable!("{other:?} was checked to be a date or time"),
        })
    }

    /// The same value, without a copy of its text.
    #[inline(always)]
    pub fn borrowed(&self) -> Datum<'_> {
        match self {
            Datum::Text(text) => Datum::Text(Cow::Borrowed(text)),
            other => other.without_text(),
        }
    }

    pub fn into_owned(self) -> Datum<'static> {
        match self {
            Datum::Text(text) => Datum::Text(Cow::Owned(text.into_owned())),
            other => other.without_text(),
        }
    }

    #[inline(always)]
    fn without_text(&self) -> Datum<'static> {
        match *self {
            Datum::Null => Datum::Null,
            Datum::Boolean(value) => Datum::Boolean(value),
            Datum::Integer(value) => Datum::Integer(value),
            Datum::Decimal(value) => Datum::Decimal(value),
            Datum::Float(value) => Datum::Float(value),
            Datum::Date(value) => Datum::Date(value),
            Datum::DateTime(value) => Datum::DateTime(value),
            Datum::Timestamp(value) => Datum::Timestamp(value),
            Datum::Time(value) => Datum::Time(value),
            Datum::Interval(value) => Datum::Interval(value),
            Datum::Text(_) => unreachable!("the caller has dealt with text"),
        }
    }

    /// For two of one type. `None` if either is NULL. Texts go by their code points, and NaN is
    /// above all other floats.
    #[inline]
    pub fn compare(&self, other: &Datum) -> Option<Ordering> {
        Some(match self {
            _ if other.is_null() => return None,
            Datum::Null => return None,
            Datum::Boolean(own) => own.cmp(&other.boolean()),
            Datum::Integer(own) => own.cmp(&other.integer()),
            Datum::Decimal(own) => own.compare(other.decimal()),
            Datum::Float(own) => {
                let by_nan = || own.is_nan().cmp(&other.float().is_nan());
                own.partial_cmp(&other.float()).unwrap_or_else(by_nan)
            }
            Datum::Text(own) => own[..].cmp(other.text()),
            Datum::Interval(own) => own.length().cmp(&other.interval().length()),
            Datum::Date(own) | Datum::Time(own) | Datum::DateTime(own) | Datum::Timestamp(own) => {
                own.cmp(&other.moment())
            }
        })
    }

    /// As a cell spells it. NULL adds nothing.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Datum::Null => {}
            Datum::Boolean(value) => out.extend_from_slice(if *value { b"true" } else { b"false" }),
            Datum::Integer(value) => {
                out.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes());
            }
            Datum::Decimal(value) => value.write(out),
            Datum::Float(value) => write_float(*value, out),
            Datum::Text(text) => out.extend_from_slice(text.as_bytes()),
            Datum::Date(moment) => time::write(*moment, Type::Date, out),
            Datum::Time(moment) => time::write(*moment, Type::Time, out),
            Datum::DateTime(moment) => time::write(*moment, Type::DateTime, out),
            Datum::Timestamp(moment) => time::write(*moment, Type::Timestamp, out),
            Datum::Interval(value) => out.extend_from_slice(value.to_string().as_bytes()),
        }
    }

    /// Like `write`, in the one spelling that all equal values of its type have.
    pub fn write_as_key(&self, out: &mut Vec<u8>) {
        match self {
            Datum::Decimal(value) => value.trimmed().write(out),
            // Adding zero turns -0 into 0.
            Datum::Float(value) => write_float(value + 0.0, out),
            Datum::Interval(value) => out.extend_from_slice(&value.length().to_le_bytes()),
            other => other.write(out),
        }
    }

    pub fn into_text(self) -> Cow<'a, str> {
        if let Datum::Text(text) = self {
            return text;
        }
        let mut spelling = Vec::with_capacity(32);
        self.write(&mut spelling);
        Cow::Owned(String::from_utf8(spelling).expect("it is ASCII"))
    }
}

impl From<String> for Datum<'_> {
    fn from(text: String) -> Self {
        Datum::Text(Cow::Owned(text))
    }
}

fn write_float(value: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let text = match value {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ if value.is_nan() => "NaN",
        _ => buffer.format_finite(value),
    };
    out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}

pub fn in_range(moment: Moment) -> Result<Moment, Failure> {
    if moment.has_four_digit_year() {
        Ok(moment)
    } else {
        Err(Failure::new("the result is outside the years 1 to 9999"))
    }
}
