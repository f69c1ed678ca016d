//! Types, and how the text of a JSON value becomes a value of one.

mod digits;
mod format;
mod letters;
mod limit;
mod number;
mod rules;
mod stats;
pub mod time;

pub use format::DateFormat;
pub use limit::Limit;
pub use number::{Digits, Number, float, integer, is_code};
pub use rules::{Fit, Rules};
pub use stats::{Recognizer, Stats, Typing};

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

/// What a JSON value is. Numbers are told apart far enough that most need no second look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Null,
    Boolean,
    /// An integer of up to 15 digits, which every numeric type holds.
    ShortInteger,
    /// A fraction of up to 15 digits without an exponent, which `Decimal` and `Float` hold.
    ShortFraction,
    /// Any other number, with `NaN` and `Infinity`.
    Number,
    String,
    /// A string whose text has backslash escapes in it.
    EscapedString,
    Array,
    Object,
}

impl Kind {
    pub fn is_container(self) -> bool {
        matches!(self, Kind::Array | Kind::Object)
    }

    pub fn is_string(self) -> bool {
        matches!(self, Kind::String | Kind::EscapedString)
    }

    pub fn bit(self) -> u16 {
        1 << self as u8
    }
}

/// Bytes that are known to be UTF-8, because every chunk is checked before it is parsed.
pub fn as_text(bytes: &[u8]) -> &str {
    simdutf8::basic::from_utf8(bytes).expect("text is checked for UTF-8 before it is parsed")
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "checked for UTF-8")]
    fn bytes_that_escaped_the_check_never_become_empty_text() {
        super::as_text(b"\xff");
    }
}
