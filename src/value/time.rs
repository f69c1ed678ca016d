//! ISO 8601 dates and times, read strictly: whatever is almost a date stays text.

use jiff::civil::{Date, DateTime};

use super::Type;

pub const SECONDS_PER_DAY: i64 = 86_400;

/// A point on the time line of its type: from 1970 (in UTC for a timestamp), or from midnight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub seconds: i64,
    pub nanoseconds: u32,
}

impl Moment {
    pub fn days(self) -> i32 {
        self.seconds.div_euclid(SECONDS_PER_DAY) as i32
    }

    /// The date and time on the clock; in UTC for a timestamp.
    pub fn civil(self) -> Option<DateTime> {
        DateTime::constant(1970, 1, 1, 0, 0, 0, 0)
            .checked_add(jiff::SignedDuration::new(self.seconds, self.nanoseconds as i32))
            .ok()
    }

    /// `None` if that would cut digits off.
    pub fn in_microseconds(self) -> Option<i64> {
        let whole = self.nanoseconds.is_multiple_of(1000);
        whole.then(|| self.seconds * 1_000_000 + i64::from(self.nanoseconds / 1000))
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
    let midnight = (year > 0).then(|| date.duration_since(Date::constant(1970, 1, 1)).as_secs())?;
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

fn time(text: &[u8]) -> Option<(Moment, &[u8])> {
    let &[h1, h2, b':', m1, m2, ref rest @ ..] = text else { return None };
    let mut moment = Moment { seconds: clock([h1, h2], [m1, m2])?, nanoseconds: 0 };
    let &[b':', s1, s2, ref rest @ ..] = rest else { return Some((moment, rest)) };
    moment.seconds += pair(s1, s2).filter(|second| *second < 60)?;
    let [b'.', rest @ ..] = rest else { return Some((moment, rest)) };
    let places = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let digits = rest.get(..places).filter(|_| (1..=9).contains(&places))?;
    let fraction = digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    moment.nanoseconds = fraction * 10u32.pow(9 - places as u32);
    Some((moment, &rest[places..]))
}

fn offset(zone: &[u8]) -> Option<i64> {
    let size = match *zone {
        [b'Z' | b'z'] => return Some(0),
        [_, h1, h2] => clock([h1, h2], *b"00")?,
        [_, h1, h2, m1, m2] | [_, h1, h2, b':', m1, m2] => clock([h1, h2], [m1, m2])?,
        _ => return None,
    };
    // No place on earth is further out, and databases refuse it.
    match zone[0] {
        _ if size >= 16 * 3600 => None,
        b'+' => Some(size),
        b'-' => Some(-size),
        _ => None,
    }
}

fn clock(hours: [u8; 2], minutes: [u8; 2]) -> Option<i64> {
    let (hours, minutes) = (pair(hours[0], hours[1])?, pair(minutes[0], minutes[1])?);
    (hours < 24 && minutes < 60).then_some(hours * 3600 + minutes * 60)
}

fn pair(tens: u8, units: u8) -> Option<i64> {
    (tens.is_ascii_digit() && units.is_ascii_digit())
        .then(|| i64::from((tens - b'0') * 10 + (units - b'0')))
}

/// How many places the seconds of a valid time need.
pub fn places(text: &[u8]) -> usize {
    let fraction = text.split(|byte| *byte == b'.').nth(1).unwrap_or_default();
    let digits = fraction.iter().take_while(|byte| byte.is_ascii_digit());
    digits.enumerate().filter(|(_, digit)| **digit != b'0').last().map_or(0, |(at, _)| at + 1)
}
