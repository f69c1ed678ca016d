//! Dates and times in spellings other than ISO 8601.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::letters::Letters;
use super::number::{without_leading_zeros, without_trailing_zeros};
use super::{Number, Type, as_text, time};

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DateFormat {
    /// A number since 1970, with how many decimal places its unit is from a nanosecond.
    Epoch {
        places: u8,
    },
    /// `/Date(1924992000000)/`, in milliseconds since 1970.
    DotNet,
    Strftime(String),
    /// `in_utc` says that the format ends in a fixed word for UTC.
    Letters {
        letters: Letters,
        in_utc: bool,
    },
}

impl DateFormat {
    /// Reads `format` for values of `ty`, or says why it could never give one.
    pub fn new(format: &str, ty: Type) -> Result<DateFormat, String> {
        let bad = |cause: String| format!("bad format `{format}`: {cause}");
        if !ty.is_temporal() {
            return Err(format!("a {ty} field takes no format"));
        }
        if let Some(since_1970) = since_1970(format) {
            if ty != Type::Timestamp {
                return Err(format!(
                    "`{format}` gives a Timestamp, not a {ty}; a `zone` makes it local"
                ));
            }
            return Ok(since_1970);
        }
        // A format has the parts of the type if it can read an example of its own making.
        let (parsed, example) = if format.contains('%') {
            let mut probe = BrokenDownTime::from(jiff::civil::date(2031, 3, 4).at(10, 20, 30, 0));
            probe.set_offset(Some(Offset::UTC));
            let text = probe.to_string(format).map_err(|error| bad(error.to_string()))?;
            let parsed = DateFormat::Strftime(format.to_owned());
            let example = parsed.to_iso(text.as_bytes(), ty);
            (parsed, example)
        } else {
            let letters = Letters::new(format).map_err(bad)?;
            let in_utc = format.strip_suffix('\'').is_some_and(ends_in_utc);
            let example = letters.example().and_then(|parts| iso(&parts, in_utc, ty));
            (DateFormat::Letters { letters, in_utc }, example)
        };
        if example.is_none() {
            return Err(format!("the format `{format}` does not read exactly the parts of a {ty}"));
        }
        Ok(parsed)
    }

    /// `text` in ISO 8601. A spelling with more parts than `ty` holds is refused, not cut.
    pub fn to_iso(&self, text: &[u8], ty: Type) -> Option<String> {
        let iso = match self {
            DateFormat::Epoch { places } => {
                let nanoseconds = Number::parse(text)?.scaled(*places)?;
                jiff::Timestamp::from_nanosecond(nanoseconds).ok()?.to_string()
            }
            DateFormat::DotNet => {
                jiff::Timestamp::from_millisecond(dotnet_milliseconds(text)?).ok()?.to_string()
            }
            DateFormat::Strftime(pattern) => {
                iso(&parse_exactly(pattern, text)?, ends_in_utc(pattern), ty)?
            }
            DateFormat::Letters { letters, in_utc } => iso(&letters.parse(text)?, *in_utc, ty)?,
        };
        // jiff has years and offsets that no output takes.
        time::parse(iso.as_bytes())?;
        Some(iso)
    }
}

fn since_1970(format: &str) -> Option<DateFormat> {
    let places = match format {
        "epoch_seconds" => 9,
        "epoch_millis" => 6,
        "epoch_micros" => 3,
        "epoch_nanos" => 0,
        "dotnet" => return Some(DateFormat::DotNet),
        _ => return None,
    };
    Some(DateFormat::Epoch { places })
}

/// An offset, as in `/Date(1924992000000+0100)/`, only says where the writer was. The number is in UTC.
fn dotnet_milliseconds(text: &[u8]) -> Option<i64> {
    let inside = text.strip_prefix(b"/Date(")?.strip_suffix(b")/")?;
    let number = match inside {
        [number @ .., b'+' | b'-', _, _, _, _] if !number.is_empty() => number,
        _ => inside,
    };
    let offset = inside[number.len()..].get(1..).unwrap_or_default();
    if offset.iter().all(u8::is_ascii_digit) { as_text(number).parse().ok() } else { None }
}

/// For writing values of `ty`: `format` as `strftime` spells it, or why it cannot write them.
pub fn strftime_for(format: &str, ty: Type) -> Result<String, String> {
    let bad = |cause: &str| format!("bad format `{format}`: {cause}");
    if format.trim().is_empty() || since_1970(format).is_some() {
        return Err(bad("an output takes a pattern such as `dd.MM.yyyy`"));
    }
    let pattern = if format.contains('%') {
        format.to_owned()
    } else {
        Letters::new(format).map_err(|cause| bad(&cause))?.to_strftime()
    };
    let example = jiff::civil::date(2031, 3, 4).at(10, 20, 30, 0);
    let mut parts = match ty {
        Type::Date => BrokenDownTime::from(example.date()),
        Type::Time => BrokenDownTime::from(example.time()),
        _ => BrokenDownTime::from(example),
    };
    parts.set_offset((ty == Type::Timestamp).then_some(Offset::UTC));
    match parts.to_string(&pattern) {
        Ok(_) => Ok(pattern),
        Err(_) => Err(bad(&format!(
            "it asks for a part that a {ty} does not have. `MM` is the month and `mm` the minute, \
             and each type has a format of its own, such as `timestamp_format`"
        ))),
    }
}

pub fn ends_in_utc(format: &str) -> bool {
    ["GMT", "UTC", "Z"].iter().any(|word| format.ends_with(word))
}

fn iso(parts: &BrokenDownTime, in_utc: bool, ty: Type) -> Option<String> {
    // `%Y` also reads `31`, which nobody means as the year 31.
    if parts.year().is_some_and(|year| year < 1000) {
        return None;
    }
    let has_date = parts.year().is_some() || parts.month().is_some() || parts.day().is_some();
    let has_time = parts.hour().is_some() || parts.minute().is_some() || parts.second().is_some();
    let implied_zone = if in_utc { Some(Offset::UTC) } else { None };
    let zone = parts.offset().or(implied_zone);
    Some(match (ty, has_date, has_time, zone) {
        (Type::Date, _, false, None) => parts.to_date().ok()?.to_string(),
        (Type::Time, false, true, None) => parts.to_time().ok()?.to_string(),
        (Type::DateTime, _, true, None) => parts.to_datetime().ok()?.to_string(),
        (Type::Timestamp, _, true, Some(zone)) => {
            let instant = zone.to_timestamp(parts.to_datetime().ok()?).ok()?;
            instant.display_with_offset(zone).to_string()
        }
        _ => return None,
    })
}

/// `strptime` makes the best of any text: it takes `130` for 13:00, second 60 for 59, and the later
/// of two parts that disagree. So what it read must print as the same numbers.
fn parse_exactly(pattern: &str, text: &[u8]) -> Option<BrokenDownTime> {
    let parts = BrokenDownTime::parse(pattern, text).ok()?;
    let printed = parts.to_string(pattern).ok()?;
    let has_fraction = parts.subsec_nanosecond().is_some();
    let is_same = printed.as_bytes() == text
        || numbers(printed.as_bytes(), has_fraction) == numbers(text, has_fraction);
    if is_same { Some(parts) } else { None }
}

/// The runs of digits in `text`, without the zeros that only pad them.
fn numbers(text: &[u8], has_fraction: bool) -> Vec<&[u8]> {
    let mut all = Vec::new();
    let mut after_point = false;
    for mut run in text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if !run[0].is_ascii_digit() {
            after_point = run.ends_with(b".") || run.ends_with(b",");
            continue;
        }
        run = without_leading_zeros(run);
        if after_point && has_fraction {
            run = without_trailing_zeros(run);
        }
        if !run.is_empty() {
            all.push(run);
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_is_read_rightly_or_refused() {
        use Type::{Date, DateTime, Time, Timestamp};
        let cases = [
            (Time, "Hmm", "130", Some("01:30:00")),
            (Time, "Hmm", "1305", Some("13:05:00")),
            (Time, "HHmm", "130", None),
            (Date, "MMddyy", "11224", None),
            (Date, "Mddyy", "11224", Some("2024-01-12")),
            (Date, "dd/MM/yy", "01/02/68", Some("2068-02-01")),
            (Date, "dd/MM/yy", "01/02/69", Some("1969-02-01")),
            (Date, "d/M/yyyy", "2/5/2031", Some("2031-05-02")),
            (Date, "dd/MM/yyyy", "2/5/2031", None),
            (Date, "dd/MM/yyyy", "30/02/2031", None),
            (Date, "dd-MMM-yyyy", "02-MAY-2031", Some("2031-05-02")),
            (Date, "EEEE, d MMMM ''yy", "Friday, 2 May '31", Some("2031-05-02")),
            (Date, "EEE d MMM yyyy", "Mon 2 May 2031", None),
            (Time, "HH:mm:ss", "23:59:60", None),
            (Time, "HH:mm", "24:00", None),
            (Time, "hh:mm a", "13:30 AM", None),
            (Time, "HH:mm a", "13:30 AM", None),
            (Time, "HH:mm a", "13:30 PM", Some("13:30:00")),
            (Time, "h:mm a", "12:05 am", Some("00:05:00")),
            (Time, "HH:mm:ss,SSS", "08:00:01,050", Some("08:00:01.05")),
            (DateTime, "yyyyMMddHHmmssSSS", "20310502080001500", Some("2031-05-02T08:00:01.5")),
            (Timestamp, "d.M.yy H:mmXXX", "2.5.31 8:00Z", Some("2031-05-02T08:00:00+00:00")),
            (Timestamp, "d.M.yy H:mmXXX", "2.5.31 8:00-03:30", Some("2031-05-02T08:00:00-03:30")),
            (Timestamp, "d.M.yy H:mm Z", "2.5.31 8:00 +0100", Some("2031-05-02T08:00:00+01:00")),
            (Timestamp, "d.M.yy H:mm 'GMT'", "2.5.31 8:00 GMT", Some("2031-05-02T08:00:00+00:00")),
            (Timestamp, "epoch_micros", "1000001", Some("1970-01-01T00:00:01.000001Z")),
            (Timestamp, "epoch_nanos", "-1", Some("1969-12-31T23:59:59.999999999Z")),
            (Timestamp, "dotnet", "/Date(86400000)/", Some("1970-01-02T00:00:00Z")),
            (Timestamp, "dotnet", "/Date(-1000)/", Some("1969-12-31T23:59:59Z")),
            (Timestamp, "dotnet", "/Date(-1000-0500)/", Some("1969-12-31T23:59:59Z")),
            (Timestamp, "dotnet", "/Date(1+abcd)/", None),
            (Time, "%H%M", "130", None),
            (Time, "%H%M", "0130", Some("01:30:00")),
            (Date, "%m%d%y", "11224", None),
            (Date, "%d/%m/%y", "2/5/69", Some("1969-05-02")),
            (DateTime, "%d/%m/%Y %H:%m", "02/05/2031 08:11", None),
            (Time, "%H:%M:%S", "23:59:60", None),
            (Time, "%H:%M %p", "13:30 AM", None),
            (Time, "%I:%M %p", "1:30 pm", Some("13:30:00")),
            (Time, "%H.%M.%S%.f", "8.10.00.500", Some("08:10:00.5")),
            (Time, "%H:%M:%S%.f", "8:10:00.000", Some("08:10:00")),
        ];
        for (ty, format, text, expected) in cases {
            let read = DateFormat::new(format, ty).unwrap().to_iso(text.as_bytes(), ty);
            assert_eq!(read.as_deref(), expected, "{format} on {text}");
        }
    }

    #[test]
    fn a_format_that_would_lose_a_part_is_refused() {
        let cases = [
            (Type::DateTime, "dd/MM/yyyy HH:MM"),
            (Type::DateTime, "dd/MM/yyyy hh:mm"),
            (Type::Date, "dd/mm/yyyy"),
            (Type::Date, "dd/MM/yyyy mm"),
            (Type::Time, "dd HH:mm"),
        ];
        for (ty, format) in cases {
            assert!(DateFormat::new(format, ty).is_err(), "{format}");
        }
    }
}
