//! The values that a PostgreSQL column would round or refuse, caught where their place is known.

use std::ops::RangeInclusive;

use crate::output::sql::table::{Dialect, SqlTable};
use crate::value::{Limit, Requirement, Type};

const HAS_NUL: &str = "PostgreSQL cannot store the character U+0000; `--strip-nul`, or `reading: (strip_nul: true)` in the project, removes it";
const NOT_JSON: &str = "PostgreSQL's json has no NaN or Infinity";
const TOO_FINE: &str = "PostgreSQL would cut it to microseconds; set `nanoseconds: true` on the field to store it as text";

pub fn integer_range(sql_type: &str) -> Option<RangeInclusive<i64>> {
    match sql_type {
        "smallint" => Some(i16::MIN.into()..=i16::MAX.into()),
        "integer" => Some(i32::MIN.into()..=i32::MAX.into()),
        "bigint" => Some(i64::MIN..=i64::MAX),
        _ => None,
    }
}

/// `existing` is the column's type as `format_type` spells it, if the run did not make the column.
pub fn limit(table: &SqlTable, at: usize, existing: Option<&str>) -> Option<Limit> {
    let column = &table.table.columns[at];
    let natural = Dialect::Postgres.type_of(column);
    let declared = existing.unwrap_or(&natural);
    let is_held_whole = column.ty.is_numeric() || matches!(column.ty, Type::Boolean | Type::Date);
    if declared == natural && is_held_whole {
        return None;
    }
    let cause = match existing {
        None if column.ty == Type::Json => NOT_JSON.to_owned(),
        None => TOO_FINE.to_owned(),
        Some(existing) => {
            let wider = if is_widest(declared, &natural) { "text" } else { &natural };
            format!(
                "the existing {existing} column would change or refuse it; widen it with: ALTER TABLE {} ALTER COLUMN {name} TYPE {wider} USING {name}::{wider};",
                table.reference,
                name = table.column(at)
            )
        }
    };
    let mut limit = Limit::new(Requirement::NoNul, HAS_NUL);
    for requirement in ColumnType::parse(declared).requirements(column.ty) {
        limit = limit.and(requirement, &cause);
    }
    Some(limit)
}

/// Whether the column is of the field's own type already, so that only text could hold more.
fn is_widest(declared: &str, natural: &str) -> bool {
    let declared = ColumnType::parse(declared);
    declared.sizes.is_empty() && declared.name == ColumnType::parse(natural).name
}

/// A type's name, and the numbers in its brackets.
struct ColumnType {
    name: String,
    sizes: Vec<i64>,
}

impl ColumnType {
    /// The brackets may stand inside the name, as in `timestamp(3) with time zone`.
    fn parse(sql_type: &str) -> ColumnType {
        let (before, rest) = sql_type.split_once('(').unwrap_or((sql_type, ""));
        let (sizes, after) = rest.split_once(')').unwrap_or((rest, ""));
        // An extension's type may have its schema before it.
        let before = before.rsplit_once('.').map_or(before, |(_, name)| name);
        let name = format!("{before}{after}");
        ColumnType {
            name: name.replace(" without time zone", "").replace(" with time zone", "tz"),
            sizes: sizes.split(',').filter_map(|size| size.parse().ok()).collect(),
        }
    }

    /// What a value of `ty` must be, for a column of this type to give it back.
    fn requirements(&self, ty: Type) -> Vec<Requirement> {
        let number = |size: Option<Requirement>| {
            let mut all = Vec::new();
            // Text such as `007` must not lose its zeros to a numeric column.
            if !ty.is_numeric() {
                all.push(Requirement::JsonNumber);
            }
            all.extend(size);
            all
        };
        let temporal = |types| {
            let places = self.sizes.first().map_or(6, |places| *places as usize);
            vec![Requirement::Temporal(types), Requirement::SecondPlaces(places)]
        };
        match (&self.name[..], &self.sizes[..]) {
            // An enum or XML keeps its text or has the server refuse it.
            ("text" | "citext" | "enum" | "xml" | "character varying", []) => Vec::new(),
            ("character varying", &[most]) => vec![Requirement::Characters(most as usize)],
            // These cannot tell spaces at the end from their own padding.
            ("character" | "bpchar", []) => vec![Requirement::NoTrailingSpace],
            ("character" | "bpchar", &[most]) => {
                vec![Requirement::NoTrailingSpace, Requirement::Characters(most as usize)]
            }
            ("name", _) => vec![Requirement::Bytes(63)],
            ("\"char\"", _) => vec![Requirement::Bytes(1)],
            ("numeric", &[precision, scale]) => {
                number(Some(Requirement::Digits { precision, scale }))
            }
            ("numeric", _) => number(None),
            ("money", _) => number(Some(Requirement::Places(2))),
            ("double precision", _) => number(Some(Requirement::Float64)),
            ("real", _) => number(Some(Requirement::Float32)),
            ("boolean", _) => vec![Requirement::Boolean],
            ("date", _) => temporal(&[Type::Date]),
            ("time", _) => temporal(&[Type::Time]),
            ("timestamp", _) => temporal(&[Type::Date, Type::DateTime]),
            ("timestamptz", _) => temporal(&[Type::Timestamp]),
            ("json", _) => vec![Requirement::Json],
            // jsonb keeps every value, though not the order of keys, unless a key comes twice.
            ("jsonb", _) => vec![Requirement::JsonWithUniqueKeys],
            ("uuid", _) => vec![Requirement::Uuid],
            ("inet", _) => vec![Requirement::IpAddress],
            ("bytea", _) => vec![Requirement::HexBytes],
            (name, _) => match integer_range(name) {
                Some(range) => number(Some(Requirement::Integer(range))),
                // Any other type, such as an interval or an array, has its own idea of what a
                // text means.
                None => vec![Requirement::Never],
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_takes_only_what_it_gives_back() {
        let cases = [
            ("character varying(3)", Type::Text, "äöü", "abcd"),
            ("character(3)", Type::Text, "ab", "ab "),
            ("numeric(5,2)", Type::Decimal, "999.99", "1000"),
            ("numeric", Type::Text, "7", "007"),
            ("smallint", Type::Decimal, "29.00", "40000"),
            ("real", Type::Float, "NaN", "16777217"),
            ("double precision", Type::Text, "1.5", "NaN"),
            ("timestamp(0) without time zone", Type::Text, "2031-03-04", "2031-03-04 10:00:00.5"),
            ("timestamp with time zone", Type::Text, "2031-03-04T10:00Z", "2031-03-04T10:00"),
        ];
        for (declared, ty, kept, changed) in cases {
            let requirements = ColumnType::parse(declared).requirements(ty);
            let keeps = |text: &str| requirements.iter().all(|one| one.is_met_by(text.as_bytes()));
            assert!(keeps(kept) && !keeps(changed), "{declared}: {requirements:?}");
        }
        assert_eq!(ColumnType::parse("tools.citext").requirements(Type::Text), []);
        assert_eq!(
            ColumnType::parse("numeric(5,2)[]").requirements(Type::Text),
            [Requirement::Never]
        );
    }
}
