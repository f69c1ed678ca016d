//! The types of a formula's values, and which of them stand in for one another.

use std::fmt;

use crate::value::{Digits, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Of `NULL` itself, which can be any other.
    Null,
    Boolean,
    Integer,
    Decimal,
    Float,
    Text,
    Date,
    Time,
    DateTime,
    Timestamp,
    Interval,
}

/// What a `CAST` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CastTarget {
    pub sort: Sort,
    /// Of `numeric(12, 2)`.
    pub digits: Option<Digits>,
    /// Of `varchar(20)`.
    pub length: Option<u32>,
}

impl From<Sort> for CastTarget {
    fn from(sort: Sort) -> CastTarget {
        CastTarget { sort, digits: None, length: None }
    }
}

impl Sort {
    /// PostgreSQL's names, of which `timestamp` has no zone, and Rowsmith's own `datetime`.
    pub const NAMES: [(&str, Sort); 18] = [
        ("text", Sort::Text),
        ("varchar", Sort::Text),
        ("boolean", Sort::Boolean),
        ("bool", Sort::Boolean),
        ("integer", Sort::Integer),
        ("int", Sort::Integer),
        ("bigint", Sort::Integer),
        ("numeric", Sort::Decimal),
        ("decimal", Sort::Decimal),
        ("float", Sort::Float),
        ("float8", Sort::Float),
        ("double", Sort::Float),
        ("date", Sort::Date),
        ("time", Sort::Time),
        ("timestamp", Sort::DateTime),
        ("datetime", Sort::DateTime),
        ("timestamptz", Sort::Timestamp),
        ("interval", Sort::Interval),
    ];

    pub fn named(name: &str) -> Option<Sort> {
        let found = Sort::NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, sort)| *sort)
    }

    pub fn of(ty: Type) -> Sort {
        match ty {
            Type::Text | Type::Json => Sort::Text,
            Type::Boolean => Sort::Boolean,
            Type::Integer => Sort::Integer,
            Type::Decimal => Sort::Decimal,
            Type::Float => Sort::Float,
            Type::Date => Sort::Date,
            Type::Time => Sort::Time,
            Type::DateTime => Sort::DateTime,
            Type::Timestamp => Sort::Timestamp,
        }
    }

    /// The type of a field that takes such values as they are.
    pub fn field_type(self) -> Type {
        Type::ALL.into_iter().find(|ty| Sort::of(*ty) == self).unwrap_or(Type::Text)
    }

    /// What to write after `AS` for it.
    pub fn cast_name(self) -> &'static str {
        Sort::NAMES.iter().find(|(_, sort)| *sort == self).map_or("text", |(name, _)| name)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Sort::Integer | Sort::Decimal | Sort::Float)
    }

    /// How many steps it is from `wider`, if it becomes that without a `CAST`.
    pub fn steps_to(self, wider: Sort) -> Option<usize> {
        const LADDERS: [[Sort; 3]; 2] = [
            [Sort::Integer, Sort::Decimal, Sort::Float],
            [Sort::Date, Sort::DateTime, Sort::Timestamp],
        ];
        if self == wider {
            return Some(0);
        }
        LADDERS.iter().find_map(|ladder| {
            let rung = |sort| ladder.iter().position(|own| *own == sort);
            rung(wider)?.checked_sub(rung(self)?)
        })
    }

    /// The narrowest that both become without a `CAST`.
    pub fn shared_with(self, other: Sort) -> Option<Sort> {
        if self == Sort::Null || self.steps_to(other).is_some() {
            Some(other)
        } else if other == Sort::Null || other.steps_to(self).is_some() {
            Some(self)
        } else {
            None
        }
    }

    pub fn can_cast_to(self, target: Sort) -> bool {
        use Sort::{Boolean, Date, DateTime, Integer, Null, Text, Time, Timestamp};
        match (self, target) {
            (Null | Text, _) | (_, Text) | (Boolean, Integer) | (Integer, Boolean) => true,
            (DateTime | Timestamp, Date | Time | DateTime | Timestamp) => true,
            _ if self.is_number() => target.is_number(),
            _ => self.steps_to(target).is_some(),
        }
    }

    /// `a Date`, `an Integer`.
    pub fn with_article(self) -> String {
        match self {
            Sort::Null => "NULL".to_owned(),
            Sort::Text => "Text".to_owned(),
            Sort::Integer | Sort::Interval => format!("an {self}"),
            _ => format!("a {self}"),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
