//! The types of columns.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Any plain value, as it is spelled.
    #[default]
    Text,
    /// `true` or `false`.
    Boolean,
    /// A whole number within 64 bits.
    Integer,
    /// An exact number of up to 38 digits.
    Decimal,
    /// A number that a 64-bit float holds without change.
    Float,
    /// A day.
    Date,
    /// A time of day.
    Time,
    /// A day and time without a zone.
    DateTime,
    /// An instant: a day and time with a zone.
    Timestamp,
    /// Any value, as compact JSON text.
    Json,
}

impl Type {
    /// Every type, in the order that menus show them.
    pub const ALL: [Type; 10] = [
        Type::Text,
        Type::Boolean,
        Type::Integer,
        Type::Decimal,
        Type::Float,
        Type::Date,
        Type::Time,
        Type::DateTime,
        Type::Timestamp,
        Type::Json,
    ];

    /// What it holds, in a line.
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Type::Text => "Any plain value, as it is spelled",
            Type::Boolean => "true or false",
            Type::Integer => "A whole number",
            Type::Decimal => "An exact number, such as money",
            Type::Float => "A measurement, as a 64-bit float",
            Type::Date => "A day",
            Type::Time => "A time of day",
            Type::DateTime => "A day and time without a zone, as a clock on the wall shows it",
            Type::Timestamp => "An instant: a day and time with a zone or an offset",
            Type::Json => "Any value, as JSON text",
        }
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Type::Integer | Type::Decimal | Type::Float)
    }

    pub(crate) fn is_temporal(self) -> bool {
        matches!(self, Type::Date | Type::Time | Type::DateTime | Type::Timestamp)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
