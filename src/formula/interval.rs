//! A length of time. As in PostgreSQL, months, days and the clock are kept apart.

use std::fmt;

use super::decimal::{Decimal, Rounding};
use crate::value::time::SECONDS_PER_DAY;

pub const SECOND: i128 = 1_000_000_000;
pub const DAY: i128 = SECONDS_PER_DAY as i128 * SECOND;
/// Wherever months must be compared with days, or a part of one is left over.
const DAYS_PER_MONTH: i64 = 30;

#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub months: i32,
    pub days: i32,
    /// Within a million years.
    pub nanoseconds: i128,
}

impl Interval {
    pub fn new(months: i128, days: i128, nanoseconds: i128) -> Option<Interval> {
        if nanoseconds.unsigned_abs() > (365_000_000 * DAY) as u128 {
            return None;
        }
        Some(Interval { months: months.try_into().ok()?, days: days.try_into().ok()?, nanoseconds })
    }

    /// Whole days, and the rest on the clock.
    pub fn between_instants(nanoseconds: i128) -> Interval {
        Interval::new(0, nanoseconds / DAY, nanoseconds % DAY).expect("years have four digits")
    }

    /// Amounts with their units, such as `1 year 2.5 days`, and perhaps a time such as `-04:05:06`.
    pub fn parse(text: &str) -> Option<Interval> {
        let text = text.trim().to_ascii_lowercase();
        let mut rest = text.strip_suffix("ago").unwrap_or(&text).trim_end();
        let mut sum = None::<Interval>;
        while !rest.is_empty() {
            let amount = take_while(&mut rest, |it| it.is_ascii_digit() || "+-.:".contains(it));
            let part = if amount.contains(':') {
                Interval::of_clock(amount)?
            } else {
                let unit = take_while(&mut rest, |it| it.is_ascii_alphabetic());
                Interval::of_unit(unit)?.times(Decimal::parse(amount.as_bytes())?)?
            };
            sum = Some(sum.unwrap_or_default().add(part)?);
        }
        if text.ends_with("ago") { sum?.negated() } else { sum }
    }

    fn of_unit(unit: &str) -> Option<Interval> {
        let (months, days, nanoseconds) = match unit {
            "y" | "yr" | "yrs" | "year" | "years" => (12, 0, 0),
            "mon" | "mons" | "month" | "months" => (1, 0, 0),
            "w" | "week" | "weeks" => (0, 7, 0),
            "d" | "day" | "days" => (0, 1, 0),
            "h" | "hr" | "hrs" | "hour" | "hours" => (0, 0, 3600 * SECOND),
            "m" | "min" | "mins" | "minute" | "minutes" => (0, 0, 60 * SECOND),
            "s" | "sec" | "secs" | "second" | "seconds" => (0, 0, SECOND),
            "ms" | "millisecond" | "milliseconds" => (0, 0, 1_000_000),
            "us" | "microsecond" | "microseconds" => (0, 0, 1000),
            _ => return None,
        };
        Some(Interval { months, days, nanoseconds })
    }

    fn of_clock(text: &str) -> Option<Interval> {
        let parts: Vec<_> = text.strip_prefix(['+', '-']).unwrap_or(text).split(':').collect();
        if parts.len() > 3 {
            return None;
        }
        let mut sum = Interval::default();
        for (part, unit) in parts.into_iter().zip(["h", "m", "s"]) {
            let amount = Decimal::parse(part.as_bytes()).filter(|it| it.signum() >= 0)?;
            sum = sum.add(Interval::of_unit(unit)?.times(amount)?)?;
        }
        if text.starts_with('-') { sum.negated() } else { Some(sum) }
    }

    /// In nanoseconds, for comparing.
    pub fn length(self) -> i128 {
        let days = i64::from(self.months) * DAYS_PER_MONTH + i64::from(self.days);
        i128::from(days) * DAY + self.nanoseconds
    }

    pub fn add(self, other: Interval) -> Option<Interval> {
        Interval::new(
            i128::from(self.months) + i128::from(other.months),
            i128::from(self.days) + i128::from(other.days),
            self.nanoseconds + other.nanoseconds,
        )
    }

    pub fn negated(self) -> Option<Interval> {
        Interval::new(-i128::from(self.months), -i128::from(self.days), -self.nanoseconds)
    }

    pub fn times(self, factor: Decimal) -> Option<Interval> {
        self.changed_by(|amount| amount.multiply(factor))
    }

    /// A part of a month goes to the days, and a part of a day to the clock.
    pub fn changed_by(self, change: impl Fn(Decimal) -> Option<Decimal>) -> Option<Interval> {
        let split = |amount: Decimal, unit: i64| {
            let whole = amount.round(0, Rounding::TowardZero)?;
            let rest = amount.add(whole.negated())?.round(18, Rounding::Nearest)?;
            Some((whole.scaled(0)?, rest.multiply(unit.into())?))
        };
        let (months, carried) = split(change(i64::from(self.months).into())?, DAYS_PER_MONTH)?;
        // A third of a month is ten days, although the quotient has been rounded.
        let carried = carried.round(12, Rounding::Nearest)?;
        let days = change(i64::from(self.days).into())?.add(carried)?;
        let (days, carried) = split(days, SECONDS_PER_DAY)?;
        let seconds = change(Decimal::new(self.nanoseconds, 9)?.trimmed())?;
        let nanoseconds = seconds.scaled(9)?.checked_add(carried.scaled(6)? * 1000)?;
        Interval::new(months, days, nanoseconds)
    }
}

/// Takes the start of `text` that `holds`, and the spaces after it.
fn take_while<'a>(text: &mut &'a str, holds: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|it| !holds(it)).unwrap_or(text.len()));
    *text = rest.trim_start();
    taken
}

/// As PostgreSQL spells it: `1 year 2 mons -3 days +04:05:06.5`.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        let mut plus = "";
        for (count, unit) in
            [(self.months / 12, "year"), (self.months % 12, "mon"), (self.days, "day")]
        {
            if count != 0 {
                let sign = if count > 0 { plus } else { "" };
                parts.push(format!("{sign}{count} {unit}{}", if count == 1 { "" } else { "s" }));
                plus = if count < 0 { "+" } else { "" };
            }
        }
        if self.nanoseconds != 0 || parts.is_empty() {
            let sign = if self.nanoseconds < 0 { "-" } else { plus };
            let (seconds, rest) =
                (self.nanoseconds.abs() / SECOND, self.nanoseconds.abs() % SECOND);
            let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
            let fraction = format!(".{rest:09}");
            let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
            parts.push(format!("{sign}{hours:02}:{minutes:02}:{:02}{fraction}", seconds % 60));
        }
        f.write_str(&parts.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_gives_the_interval_that_postgresql_gives() {
        let cases = [
            ("1 day", Some("1 day")),
            ("14 months", Some("1 year 2 mons")),
            ("1.5 weeks", Some("10 days 12:00:00")),
            ("2h30m", Some("02:30:00")),
            ("-1 day 04:05:06.5", Some("-1 days +04:05:06.5")),
            ("3 Days ago", Some("-3 days")),
            ("0 s", Some("00:00:00")),
            ("", None),
            ("day", None),
            ("5", None),
            ("1 fortnight", None),
            ("99999999999 days", None),
        ];
        for (text, expected) in cases {
            assert_eq!(
                Interval::parse(text).map(|it| it.to_string()).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}
