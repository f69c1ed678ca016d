//! ISO 8601 dates and times, read strictly: whatever is almost a date stays text.

use jiff::civil::{Date, DateTime};

use super::Type;

pub const SECONDS_PER_DAY: i64 = 86_400;

/// A point on the time line of its type: from 1970 (in UTC for a timestamp), or from midnight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub seconds: i64,
    pub nanoseconds: u32,
}

impl Moment {
    pub fn of(time: DateTime) -> Moment {
        let midnight = time.date().duration_since(Date::constant(1970, 1, 1)).as_secs();
        let minutes = i64::from(time.hour()) * 60 + i64::from(time.minute());
        let seconds = midnight + minutes * 60 + i64::from(time.second());
        Moment { seconds, nanoseconds: time.subsec_nanosecond() as u32 }
    }

    pub fn from_nanoseconds(total: i128) -> Option<Moment> {
        let seconds = total.div_euclid(1_000_000_000).try_into().ok()?;
        Some(Moment { seconds, nanoseconds: total.rem_euclid(1_000_000_000) as u32 })
    }

    pub fn total_nanoseconds(self) -> i128 {
        i128::from(self.seconds) * 1_000_000_000 + i128::from(self.nanoseconds)
    }

    /// From 1 to 9999, which is what `parse` reads and every output takes.
    pub fn has_four_digit_year(self) -> bool {
        (-62_135_596_800..253_402_300_800).contains(&self.seconds)
    }

    pub fn midnight(self) -> Moment {
        Moment { seconds: self.seconds - self.time_of_day().seconds, nanoseconds: 0 }
    }

    pub fn time_of_day(self) -> Moment {
        Moment { seconds: self.seconds.rem_euclid(SECONDS_PER_DAY), ..self }
    }

    pub fn days(self) -> i32 {
        self.seconds.div_euclid(SECONDS_PER_DAY) as i32
    }

    /// The date and time on the clock; in UTC for a timestamp.
    pub fn civil(self) -> Option<DateTime> {
        // This way is far quicker, but stops a day short of either end.
        if let Ok(instant) = jiff::Timestamp::new(self.seconds, self.nanoseconds as i32) {
            return Some(jiff::tz::Offset::UTC.to_datetime(instant));
        }
        DateTime::constant(1970, 1, 1, 0, 0, 0, 0)
            .checked_add(jiff::SignedDuration::new(self.seconds, self.nanoseconds as i32))
            .ok()
    }

    /// Whether its seconds need no more than three places.
    pub fn is_whole_milliseconds(self) -> bool {
        self.nanoseconds.is_multiple_of(1_000_000)
    }

    /// `None` if that would cut digits off.
    pub fn in_microseconds(self) -> Option<i64> {
        if !self.nanoseconds.is_multiple_of(1000) {
            return None;
        }
        Some(self.seconds * 1_000_000 + i64::from(self.nanoseconds / 1000))
    }

    /// `None` outside the years 1678 to 2261.
    pub fn in_nanoseconds(self) -> Option<i64> {
        self.seconds.checked_mul(1_000_000_000)?.checked_add(self.nanoseconds.into())
    }
}

/// The type that `text` spells, and its value.
pub fn parse(text: &[u8]) -> Option<(Type, Moment)> {
    if text.get(2) == Some(&b':') {
        let (moment, []) = time(text)? else { return None };
        return Some((Type::Time, moment));
    }
    let &[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2, ref rest @ ..] = text else { return None };
    let year = pair(c1, c2)? * 100 + pair(y1, y2)?;
    let date = Date::new(year as i16, pair(m1, m2)? as i8, pair(d1, d2)? as i8).ok()?;
    // Databases and spreadsheets have no year 0.
    if year == 0 {
        return None;
    }
    let midnight = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
    let (mut moment, zone) = match rest {
        [] => return Some((Type::Date, Moment { seconds: midnight, nanoseconds: 0 })),
        [b'T' | b't' | b' ', rest @ ..] => time(rest)?,
        _ => return None,
    };
    moment.seconds += midnight;
    if zone.is_empty() {
        return Some((Type::DateTime, moment));
    }
    moment.seconds -= offset(zone)?;
    Some((Type::Timestamp, moment))
}

/// Adds the spelling that `parse` reads. A timestamp is in UTC. The year has four digits.
pub fn write(moment: Moment, ty: Type, out: &mut Vec<u8>) {
    let time = moment.civil().expect("the year has four digits");
    let printer = jiff::fmt::temporal::DateTimePrinter::new();
    let printed = match ty {
        Type::Date => printer.print_date(&time.date(), &mut *out),
        Type::Time => printer.print_time(&time.time(), &mut *out),
        _ => printer.print_datetime(&time, &mut *out),
    };
    printed.expect("a vector takes any text");
    if ty == Type::Timestamp {
        out.push(b'Z');
    }
}

/// Of a valid timestamp, in seconds east of UTC.
pub fn offset_in(text: &[u8]) -> i64 {
    let after_date = &text["2031-01-02T".len()..];
    time(after_date).and_then(|(_, zone)| offset(zone)).expect("it is a valid timestamp")
}

/// The time of day that `text` starts with, and what follows it.
fn time(text: &[u8]) -> Option<(Moment, &[u8])> {
    let &[h1, h2, b':', m1, m2, ref rest @ ..] = text else { return None };
    let mut moment = Moment { seconds: clock([h1, h2], [m1, m2])?, nanoseconds: 0 };
    let &[b':', s1, s2, ref rest @ ..] = rest else { return Some((moment, rest)) };
    moment.seconds += pair(s1, s2).filter(|second| *second < 60)?;
    let [b'.', rest @ ..] = rest else { return Some((moment, rest)) };
    let places = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if !(1..=9).contains(&places) {
        return None;
    }
    let (digits, rest) = rest.split_at(places);
    let fraction = digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    moment.nanoseconds = fraction * 10u32.pow(9 - places as u32);
    Some((moment, rest))
}

/// In seconds east of UTC.
fn offset(zone: &[u8]) -> Option<i64> {
    let size = match *zone {
        [b'Z' | b'z'] => return Some(0),
        [_, h1, h2] => clock([h1, h2], *b"00")?,
        [_, h1, h2, m1, m2] | [_, h1, h2, b':', m1, m2] => clock([h1, h2], [m1, m2])?,
        _ => return None,
    };
    // No place on earth is further out, and databases refuse it.
    if size >= 16 * 3600 {
        return None;
    }
    match zone[0] {
        b'+' => Some(size),
        b'-' => Some(-size),
        _ => None,
    }
}

/// In seconds.
fn clock(hours: [u8; 2], minutes: [u8; 2]) -> Option<i64> {
    let hours = pair(hours[0], hours[1])?;
    let minutes = pair(minutes[0], minutes[1])?;
    if hours >= 24 || minutes >= 60 {
        return None;
    }
    Some(hours * 3600 + minutes * 60)
}

fn pair(tens: u8, units: u8) -> Option<i64> {
    if !tens.is_ascii_digit() || !units.is_ascii_digit() {
        return None;
    }
    Some(i64::from((tens - b'0') * 10 + (units - b'0')))
}

/// How many places the seconds of a valid time need.
pub fn places(text: &[u8]) -> usize {
    let Some(point) = text.iter().position(|byte| *byte == b'.') else { return 0 };
    let mut needed = 0;
    for (place, byte) in (1..).zip(&text[point + 1..]) {
        match byte {
            b'0' => {}
            b'1'..=b'9' => needed = place,
            _ => break,
        }
    }
    needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_gives_its_type_and_its_moment() {
        let cases = [
            ("1970-01-02", Type::Date, SECONDS_PER_DAY, 0),
            ("1969-12-31", Type::Date, -SECONDS_PER_DAY, 0),
            ("2000-02-29", Type::Date, 951_782_400, 0),
            ("01:02", Type::Time, 3720, 0),
            ("23:59:59.5", Type::Time, 86_399, 500_000_000),
            ("00:00:00.000000001", Type::Time, 0, 1),
            ("1970-01-01T00:01", Type::DateTime, 60, 0),
            ("1970-01-01 00:00:01", Type::DateTime, 1, 0),
            ("1970-01-01t00:00:01z", Type::Timestamp, 1, 0),
            ("1970-01-01T00:00:00+01", Type::Timestamp, -3600, 0),
            ("1970-01-01T00:00:00-0130", Type::Timestamp, 5400, 0),
            ("1970-01-01T00:00:00.25+15:59", Type::Timestamp, -57_540, 250_000_000),
        ];
        for (text, ty, seconds, nanoseconds) in cases {
            let expected = Some((ty, Moment { seconds, nanoseconds }));
            assert_eq!(parse(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn what_is_almost_a_date_is_none() {
        let cases = [
            "",
            "0000-01-01",
            "1900-02-29",
            "2031-3-04",
            "20310304",
            "2031-03-04T",
            "2031-03-04Z",
            "24:00",
            "23:59:60",
            "10:00Z",
            "10:00:00.",
            "10:00:00.0123456789",
            "2031-03-04T10:00+16:00",
            "2031-03-04T10:00 01:00",
        ];
        for text in cases {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_unit_holds_a_moment_exactly_or_not_at_all() {
        // The places, and the value in microseconds and in nanoseconds.
        let cases = [
            ("00:00:01", 0, Some(1_000_000), Some(1_000_000_000)),
            ("00:00:00.000", 0, Some(0), Some(0)),
            ("00:00:00.0010", 3, Some(1000), Some(1_000_000)),
            ("00:00:00.0000001", 7, None, Some(100)),
            ("1970-01-01T01:00:00.5+01", 1, Some(500_000), Some(500_000_000)),
            ("2263-01-01T00:00", 0, Some(9_246_182_400_000_000), None),
        ];
        for (text, expected_places, microseconds, nanoseconds) in cases {
            let (_, moment) = parse(text.as_bytes()).unwrap();
            assert_eq!(places(text.as_bytes()), expected_places, "{text}");
            assert_eq!(moment.in_microseconds(), microseconds, "{text}");
            assert_eq!(moment.in_nanoseconds(), nanoseconds, "{text}");
        }
    }
}
