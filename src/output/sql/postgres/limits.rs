//! The values that a PostgreSQL column would round or refuse, caught where their place is known.

use std::ops::RangeInclusive;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::output::sql::ddl::{Dialect, SqlTable};
use crate::value::Limit;
use crate::value::{Number, Type, as_text, float, integer, time};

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
    let (ty, natural) = (column.ty, Dialect::Postgres.type_of(column));
    if existing.is_none_or(|it| it == natural)
        && (ty.is_numeric() || matches!(ty, Type::Boolean | Type::Date))
    {
        return None;
    }
    let cause = match existing {
        None if ty == Type::Json => "PostgreSQL's json has no NaN or Infinity".to_owned(),
        None => "PostgreSQL would cut it to microseconds; set `nanoseconds: true` on the field to store it as text".to_owned(),
        Some(existing) => {
            let wider = if holds_less(existing, &natural) { "text" } else { &natural };
            format!("the existing {existing} column would change or refuse it; widen it with: ALTER TABLE {} ALTER COLUMN {name} TYPE {wider} USING {name}::{wider};", table.reference, name = table.column(at))
        }
    };
    let declared = Declared::new(existing.unwrap_or(&natural));
    Some(Limit::new(move |text| {
        match () {
        _ if memchr::memchr(0, text).is_some() => Err("PostgreSQL cannot store the character U+0000; `--strip-nul`, or `reading: (strip_nul: true)` in the project, removes it".to_owned()),
        _ if declared.keeps(ty, text) => Ok(()),
        _ => Err(cause.clone()),
    }
    }))
}

/// Whether the column is of the field's own type already, so that only text could hold more.
fn holds_less(existing: &str, natural: &str) -> bool {
    let (existing, natural) = (Declared::new(existing), Declared::new(natural));
    existing.sizes.is_empty() && existing.name == natural.name
}

/// A type's name, and the numbers in its brackets.
struct Declared {
    name: String,
    sizes: Vec<i64>,
}

impl Declared {
    fn new(sql_type: &str) -> Declared {
        let pieces: Vec<_> = sql_type.split(['(', ')']).collect();
        // An extension's type may have its schema before it.
        let name = [pieces[0].rsplit('.').next().unwrap_or_default(), pieces.get(2).unwrap_or(&"")]
            .concat()
            .replace(" without time zone", "")
            .replace(" with time zone", "tz");
        Declared {
            name,
            sizes: pieces
                .get(1)
                .into_iter()
                .flat_map(|sizes| sizes.split(','))
                .filter_map(|size| size.parse().ok())
                .collect(),
        }
    }

    fn keeps(&self, ty: Type, text: &[u8]) -> bool {
        // Text such as `007` must not lose its zeros to a numeric column.
        let number =
            || Number::parse(text).filter(|number| ty.is_numeric() || number.is_spelled_as_json());
        let is_special = || ty == Type::Float && Number::parse(text).is_none();
        let is_time = |kinds: &[Type]| {
            time::parse(text).is_some_and(|(kind, _)| kinds.contains(&kind))
                && time::places(text) as i64 <= *self.sizes.first().unwrap_or(&6)
        };
        match (&self.name[..], &self.sizes[..]) {
            // An enum or XML keeps its text or has the server refuse it.
            ("text" | "citext" | "enum" | "xml" | "character varying", []) => true,
            ("character varying", [most]) => bytecount::num_chars(text) as i64 <= *most,
            // It cannot tell spaces at the end from its own padding.
            ("character" | "bpchar", sizes) => {
                !text.ends_with(b" ")
                    && sizes.iter().all(|most| bytecount::num_chars(text) as i64 <= *most)
            }
            ("name", _) => text.len() <= 63,
            ("\"char\"", _) => text.len() <= 1,
            ("numeric", [precision, scale]) => number()
                .is_some_and(|it| it.places() <= *scale && it.whole_digits() <= precision - scale),
            ("numeric", _) => number().is_some() || is_special(),
            ("money", _) => number().is_some_and(|it| it.places() <= 2),
            ("double precision", _) => {
                number().is_some_and(|it| it.survives_float()) || is_special()
            }
            ("real", _) => {
                number().is_some_and(|it| {
                    float(text).is_some_and(|value| {
                        Number::parse((value as f32).to_string().as_bytes()) == Some(it)
                    })
                }) || is_special()
            }
            ("boolean", _) => matches!(text, b"true" | b"false"),
            ("date", _) => is_time(&[Type::Date]),
            ("time", _) => is_time(&[Type::Time]),
            ("timestamp", _) => is_time(&[Type::Date, Type::DateTime]),
            ("timestamptz", _) => is_time(&[Type::Timestamp]),
            ("json", _) => serde_json::from_str::<IgnoredAny>(as_text(text)).is_ok(),
            ("jsonb", _) => survives_jsonb(as_text(text)),
            ("uuid", _) => is_uuid(text),
            ("inet", _) => is_printed_address(as_text(text)),
            ("bytea", _) => text.strip_prefix(b"\\x").is_some_and(|digits| {
                digits.len().is_multiple_of(2)
                    && digits.iter().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
            }),
            // Any other type, such as an interval or an array, has its own idea of what a text means.
            (name, _) => integer_range(name).is_some_and(|range| {
                number().and(integer(text)).is_some_and(|it| range.contains(&it))
            }),
        }
    }
}

/// jsonb keeps every value, though not the order of keys, unless a key comes twice.
fn survives_jsonb(json: &str) -> bool {
    /// How many strings there are in it, keys included.
    fn strings(value: &Value) -> usize {
        match value {
            Value::Array(items) => items.iter().map(strings).sum(),
            Value::Object(members) => members.len() + members.values().map(strings).sum::<usize>(),
            plain => usize::from(plain.is_string()),
        }
    }
    let Ok(value) = serde_json::from_str::<Value>(json) else { return false };
    let (mut quotes, mut is_escaped) = (0, false);
    for byte in json.bytes() {
        quotes += usize::from(byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
    }
    quotes == 2 * strings(&value)
}

fn is_uuid(text: &[u8]) -> bool {
    let groups = text.split(|byte| *byte == b'-');
    groups.clone().map(<[u8]>::len).eq([8, 4, 4, 4, 12])
        && groups.flatten().all(u8::is_ascii_hexdigit)
}

/// Whether `inet` prints it as it is: in its shortest form, and without a mask of all its bits.
fn is_printed_address(text: &str) -> bool {
    let (address, mask) =
        text.split_once('/').map_or((text, None), |(one, other)| (one, Some(other)));
    let Ok(parsed) = address.parse::<std::net::IpAddr>() else { return false };
    let bits = if parsed.is_ipv4() { 32 } else { 128 };
    let is_printed =
        |mask: &str| mask.parse::<u8>().is_ok_and(|it| it < bits && it.to_string() == mask);
    parsed.to_string() == address && mask.is_none_or(is_printed)
}
