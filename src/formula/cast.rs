//! Turns a value into one of another type.

use super::datum::{Datum, Outcome, in_range};
use super::decimal::{Decimal, Rounding};
use super::error::Failure;
use super::interval::Interval;
use super::types::{CastTarget, Sort};
use crate::base::words::shortened;
use crate::value::time::{self, Moment};
use crate::value::{Number, Type};

/// Its type can be cast to the target's.
#[inline]
pub fn cast(value: Datum<'_>, target: CastTarget) -> Outcome<'_> {
    let value = convert(value, target.sort)?;
    match (&value, target.digits, target.length) {
        (Datum::Decimal(number), Some((precision, scale)), _) => {
            let rounded = number.scaled(scale.into()).and_then(|it| Decimal::new(it, scale.into()));
            let fitting = rounded.filter(|rounded| rounded.has_at_most(precision));
            fitting.map(Datum::Decimal).ok_or_else(Failure::overflow)
        }
        (Datum::Text(text), _, Some(length)) => {
            Ok(text.chars().take(length as usize).collect::<String>().into())
        }
        _ => Ok(value),
    }
}

#[inline]
fn convert(value: Datum<'_>, sort: Sort) -> Outcome<'_> {
    let converted = match (&value, sort) {
        (Datum::Null, _) => return Ok(Datum::Null),
        (_, Sort::Text) => return Ok(Datum::Text(value.into_text())),
        (Datum::Text(text), _) => return read(text, sort),
        (Datum::Boolean(value), Sort::Integer) => Some(Datum::Integer((*value).into())),
        (Datum::Integer(value), Sort::Boolean) => Some(Datum::Boolean(*value != 0)),
        (Datum::Integer(value), Sort::Decimal) => Some(Datum::Decimal((*value).into())),
        (Datum::Integer(value), Sort::Float) => Some(Datum::Float(*value as f64)),
        (Datum::Decimal(value), Sort::Integer) => {
            value.round(0, Rounding::Nearest).and_then(Decimal::to_integer).map(Datum::Integer)
        }
        (Datum::Decimal(value), Sort::Float) => Some(Datum::Float(value.to_float())),
        (Datum::Float(value), Sort::Integer) => {
            let whole = value.round_ties_even();
            (i64::MIN as f64..i64::MAX as f64)
                .contains(&whole)
                .then_some(Datum::Integer(whole as i64))
        }
        (Datum::Float(value), Sort::Decimal) => Decimal::from_float(*value).map(Datum::Decimal),
        (_, Sort::Date | Sort::Time | Sort::DateTime | Sort::Timestamp) => {
            Some(of_moment(value.moment(), sort))
        }
        _ => return Ok(value),
    };
    converted
        .ok_or_else(|| Failure::new(format!("the number is too large for {}", sort.with_article())))
}

fn of_moment(moment: Moment, sort: Sort) -> Datum<'static> {
    match sort {
        Sort::Date => Datum::Date(moment.midnight()),
        Sort::Time => Datum::Time(moment.time_of_day()),
        Sort::DateTime => Datum::DateTime(moment),
        _ => Datum::Timestamp(moment),
    }
}

fn read(text: &str, sort: Sort) -> Outcome<'static> {
    let trimmed = text.trim_ascii();
    let datum = match sort {
        Sort::Boolean => read_boolean(trimmed).map(Datum::Boolean),
        Sort::Integer => trimmed.parse().ok().map(Datum::Integer),
        Sort::Decimal => Decimal::parse(trimmed.as_bytes()).map(Datum::Decimal),
        Sort::Float => read_float(trimmed).map(Datum::Float),
        Sort::Interval => Interval::parse(trimmed).map(Datum::Interval),
        _ => read_moment(trimmed.as_bytes(), sort).map(|moment| of_moment(moment, sort)),
    };
    datum.ok_or_else(|| {
        let spelling = if sort.field_type().is_temporal() { " in ISO 8601" } else { "" };
        Failure::new(format!("'{}' is not {}{spelling}", shortened(text, 40), sort.with_article()))
    })
}

fn read_boolean(text: &str) -> Option<bool> {
    match &text.to_ascii_lowercase()[..] {
        "true" | "t" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "f" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn read_float(text: &str) -> Option<f64> {
    let value: f64 = text.parse().ok()?;
    let has_overflowed = value.is_infinite() && Number::parse(text.as_bytes()).is_some();
    if has_overflowed { None } else { Some(value) }
}

fn read_moment(text: &[u8], sort: Sort) -> Option<Moment> {
    let (found, mut moment) = time::parse(text)?;
    match (found, sort) {
        (Type::Time, Sort::Time) => return Some(moment),
        (Type::Time, _) | (Type::Date, Sort::Time) => return None,
        // As in PostgreSQL, a type without a zone takes the clock as it is written.
        (Type::Timestamp, Sort::Date | Sort::Time | Sort::DateTime) => {
            moment.seconds += time::offset_in(text);
        }
        _ => {}
    }
    in_range(moment).ok()
}
