//! Dates and times in spellings other than ISO 8601.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::{Number, Type, time};

/// Spellings that detection tries on request. A column that two of them read differently stays
/// text, so day and month are never guessed.
pub const WELL_KNOWN: [(Type, &str); 25] = [
    (Type::Date, "%d/%m/%Y"),
    (Type::Date, "%m/%d/%Y"),
    (Type::Date, "%d-%m-%Y"),
    (Type::Date, "%m-%d-%Y"),
    (Type::Date, "%d.%m.%Y"),
    (Type::Date, "%m.%d.%Y"),
    (Type::Date, "%Y/%m/%d"),
    (Type::Date, "%d %b %Y"),
    (Type::Date, "%d-%b-%Y"),
    (Type::Date, "%d %B %Y"),
    (Type::Date, "%b %d, %Y"),
    (Type::Date, "%B %d, %Y"),
    (Type::Time, "%I:%M %p"),
    (Type::Time, "%I:%M:%S %p"),
    (Type::DateTime, "%d/%m/%Y %H:%M:%S"),
    (Type::DateTime, "%m/%d/%Y %H:%M:%S"),
    (Type::DateTime, "%d/%m/%Y %H:%M"),
    (Type::DateTime, "%m/%d/%Y %H:%M"),
    (Type::DateTime, "%d/%m/%Y %I:%M:%S %p"),
    (Type::DateTime, "%m/%d/%Y %I:%M:%S %p"),
    (Type::DateTime, "%Y/%m/%d %H:%M:%S"),
    (Type::Timestamp, "%a, %d %b %Y %H:%M:%S %z"),
    (Type::Timestamp, "%a, %d %b %Y %H:%M:%S GMT"),
    (Type::Timestamp, "%a %b %d %H:%M:%S %z %Y"),
    (Type::Timestamp, "%Y-%m-%d %H:%M:%S%.f UTC"),
];

/// Java's pattern letters, longest first, for people who come from a tool that uses them.
const LETTERS: [(&str, &str); 21] = [
    ("yyyy", "%Y"),
    ("yy", "%y"),
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("MM", "%m"),
    ("M", "%m"),
    ("dd", "%d"),
    ("d", "%d"),
    ("EEEE", "%A"),
    ("EEE", "%a"),
    ("HH", "%H"),
    ("H", "%H"),
    ("hh", "%I"),
    ("h", "%I"),
    ("mm", "%M"),
    ("ss", "%S"),
    (".SSSSSS", "%.f"),
    (".SSS", "%.f"),
    ("a", "%p"),
    ("XXX", "%:z"),
    ("Z", "%z"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DateFormat {
    /// A number since 1970, with how many decimal places its unit is from a nanosecond.
    Epoch {
        places: u8,
    },
    Strftime(String),
}

impl DateFormat {
    /// Reads `format` for values of `ty`, or says why it could never give one.
    pub fn new(format: &str, ty: Type) -> Result<DateFormat, String> {
        let pattern = match format {
            _ if !ty.is_temporal() => return Err(format!("a {ty} field takes no format")),
            "epoch_seconds" | "epoch_millis" if ty != Type::Timestamp => {
                return Err(format!("`{format}` gives a Timestamp, not a {ty}"));
            }
            "epoch_seconds" => return Ok(DateFormat::Epoch { places: 9 }),
            "epoch_millis" => return Ok(DateFormat::Epoch { places: 6 }),
            _ if format.contains('%') => format.to_owned(),
            _ => from_letters(format)?,
        };
        let mut probe = BrokenDownTime::from(jiff::civil::date(2031, 3, 4).at(10, 20, 30, 0));
        probe.set_offset(Some(Offset::UTC));
        let example =
            probe.to_string(&pattern).map_err(|it| format!("bad format `{format}`: {it}"))?;
        let parsed = DateFormat::Strftime(pattern);
        match parsed.to_iso(example.as_bytes(), ty) {
            Some(_) => Ok(parsed),
            None => Err(format!("the format `{format}` does not read exactly the parts of a {ty}")),
        }
    }

    /// `text` in ISO 8601. A spelling with more parts than `ty` holds is refused, not cut.
    pub fn to_iso(&self, text: &[u8], ty: Type) -> Option<String> {
        let iso = match self {
            DateFormat::Epoch { places } => {
                let nanoseconds = Number::parse(text)?.scaled(*places)?;
                jiff::Timestamp::from_nanosecond(nanoseconds).ok()?.to_string()
            }
            DateFormat::Strftime(pattern) => {
                let parts = BrokenDownTime::parse(pattern, text).ok()?;
                // `%Y` also reads `31`, which nobody means as the year 31.
                if parts.year().is_some_and(|year| year < 1000) {
                    return None;
                }
                let in_utc =
                    pattern.ends_with("GMT") || pattern.ends_with("UTC") || pattern.ends_with('Z');
                let zone = parts.offset().or(in_utc.then_some(Offset::UTC));
                match (ty, parts.to_date().ok(), parts.hour().is_some(), zone) {
                    (Type::Date, Some(date), false, None) => date.to_string(),
                    (Type::Time, None, true, None) => parts.to_time().ok()?.to_string(),
                    (Type::DateTime, Some(_), true, None) => parts.to_datetime().ok()?.to_string(),
                    (Type::Timestamp, Some(_), true, Some(zone)) => {
                        let instant = zone.to_timestamp(parts.to_datetime().ok()?).ok()?;
                        instant.display_with_offset(zone).to_string()
                    }
                    _ => return None,
                }
            }
        };
        time::parse(iso.as_bytes()).map(|_| iso)
    }
}

fn from_letters(format: &str) -> Result<String, String> {
    let mut pattern = String::new();
    for (index, mut rest) in format.split('\'').enumerate() {
        let in_quotes = index % 2 == 1;
        while let Some(next) = rest.chars().next() {
            match LETTERS.iter().find(|(letters, _)| !in_quotes && rest.starts_with(letters)) {
                Some((letters, specifier)) => {
                    pattern += specifier;
                    rest = &rest[letters.len()..];
                }
                None if next.is_ascii_alphabetic() && !in_quotes => {
                    return Err(format!(
                        "bad format `{format}`: unknown letter `{next}`; write it as in `dd/MM/yyyy` or `%d/%m/%Y`, or use `epoch_seconds` or `epoch_millis`"
                    ));
                }
                None => {
                    pattern.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
    }
    Ok(pattern)
}
