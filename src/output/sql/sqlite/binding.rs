//! What SQLite is given for a cell.

use super::affinity::Affinity;
use crate::engine::Column;
use crate::value::{Type, Typed};

/// How a column's cells are bound.
#[derive(Clone, Copy, Debug)]
pub enum BindAs {
    /// As in the source.
    Text,
    Boolean,
    Integer,
    Float,
    /// A Decimal, as an integer if it is whole and otherwise as a float.
    Number,
    /// A Key that is stored as text gets one spelling for each value, so that a merge finds it.
    Canonical(Type),
}

#[derive(Debug, PartialEq)]
pub enum Bound {
    /// The cell's own text.
    Unchanged,
    Integer(i64),
    Real(f64),
    Respelled(String),
}

impl BindAs {
    pub fn of(column: &Column, affinity: Affinity) -> BindAs {
        match (column.ty, affinity) {
            // A text column would turn `true` into `1`, and round a float.
            (Type::Boolean | Type::Float, Affinity::Text) => BindAs::Text,
            (Type::Boolean, _) => BindAs::Boolean,
            (Type::Float, _) => BindAs::Float,
            (Type::Integer, _) => BindAs::Integer,
            (Type::Decimal, Affinity::Numeric | Affinity::Real) => BindAs::Number,
            (Type::Decimal | Type::Time | Type::DateTime | Type::Timestamp, _) if column.key => {
                BindAs::Canonical(column.ty)
            }
            _ => BindAs::Text,
        }
    }

    #[inline(always)]
    pub fn convert(self, text: &[u8]) -> Bound {
        self.converted(text).unwrap_or(Bound::Unchanged)
    }

    #[inline(always)]
    fn converted(self, text: &[u8]) -> Option<Bound> {
        Some(match self {
            BindAs::Text => Bound::Unchanged,
            BindAs::Boolean => {
                Bound::Integer(Typed::parse(text, Type::Boolean)?.as_boolean()?.into())
            }
            BindAs::Integer => Bound::Integer(Typed::parse(text, Type::Integer)?.as_integer()?),
            BindAs::Float => {
                let value = Typed::parse(text, Type::Float)?.as_float()?;
                // SQLite would store a NaN as NULL.
                if value.is_nan() { Bound::Unchanged } else { Bound::Real(value) }
            }
            BindAs::Number => {
                let number = Typed::parse(text, Type::Decimal)?.as_decimal()?;
                match number.to_integer() {
                    Some(whole) => Bound::Integer(whole),
                    None => Bound::Real(number.to_float()),
                }
            }
            BindAs::Canonical(ty) => Bound::Respelled(canonical(text, ty)?),
        })
    }
}

fn canonical(text: &[u8], ty: Type) -> Option<String> {
    match Typed::parse(text, ty)? {
        Typed::Decimal(number) => Some(number.plain()),
        Typed::Time(moment) => Some(moment.civil()?.time().to_string()),
        Typed::DateTime(moment) => Some(moment.civil()?.to_string()),
        Typed::Timestamp(moment) => Some(format!("{}Z", moment.civil()?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_bound_so_that_it_comes_back() {
        let respelled = |text: &str| Bound::Respelled(text.to_owned());
        let cases = [
            (BindAs::Text, "007", Bound::Unchanged),
            (BindAs::Boolean, "false", Bound::Integer(0)),
            (BindAs::Integer, "29.00", Bound::Integer(29)),
            (BindAs::Float, "Infinity", Bound::Real(f64::INFINITY)),
            (BindAs::Float, "NaN", Bound::Unchanged),
            (BindAs::Number, "100.00", Bound::Integer(100)),
            (BindAs::Number, "9.50", Bound::Real(9.5)),
            (BindAs::Canonical(Type::Decimal), "1.50", respelled("1.5")),
            (BindAs::Canonical(Type::Time), "10:20", respelled("10:20:00")),
            (
                BindAs::Canonical(Type::DateTime),
                "2031-03-04 10:20",
                respelled("2031-03-04T10:20:00"),
            ),
            (
                BindAs::Canonical(Type::Timestamp),
                "2031-03-04T10:20+01",
                respelled("2031-03-04T09:20:00Z"),
            ),
        ];
        for (binding, text, expected) in cases {
            assert_eq!(binding.convert(text.as_bytes()), expected, "{text} as {binding:?}");
        }
    }
}
