//! The parts of a date, a time or an interval, and the start of each.

use jiff::civil::{Date, DateTime};

use super::dates::{ZONE, zone_named};
use super::signature::{
    DATE, DATETIME, DECIMAL, Function, INTERVAL, Notation, Parameter, TIME, TIMESTAMP, function,
};
use crate::base::words::nearest;
use crate::formula::datum::{Datum, Outcome, in_range};
use crate::formula::decimal::Decimal;
use crate::formula::error::Failure;
use crate::formula::interval::{DAY, SECOND};
use crate::value::time::Moment;
use crate::value::zone;

const PART: Parameter =
    Parameter::Checked(&Notation { name: "part", read: |name| Part::named(name).map(drop) });

pub const FUNCTIONS: &[Function] = &[
    function("date_part", &[PART, TIMESTAMP], DECIMAL, part_of_moment),
    function("date_part", &[PART, TIME], DECIMAL, part_of_moment),
    function("date_part", &[PART, INTERVAL], DECIMAL, part_of_interval),
    function("date_trunc", &[PART, DATETIME], DATETIME, truncate),
    function("date_trunc", &[PART, DATE], DATE, truncate),
    function("date_trunc", &[PART, TIMESTAMP], TIMESTAMP, truncate),
    function("date_trunc", &[PART, TIMESTAMP, ZONE], TIMESTAMP, truncate_in_zone),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
    /// From 0 for Sunday.
    Weekday,
    /// From 1 for Monday.
    IsoWeekday,
    DayOfYear,
    /// The year that its week belongs to.
    IsoYear,
    Epoch,
}

impl Part {
    const NAMES: [(&str, Part); 15] = [
        ("year", Part::Year),
        ("quarter", Part::Quarter),
        ("month", Part::Month),
        ("week", Part::Week),
        ("day", Part::Day),
        ("hour", Part::Hour),
        ("minute", Part::Minute),
        ("second", Part::Second),
        ("millisecond", Part::Millisecond),
        ("microsecond", Part::Microsecond),
        ("dow", Part::Weekday),
        ("isodow", Part::IsoWeekday),
        ("doy", Part::DayOfYear),
        ("isoyear", Part::IsoYear),
        ("epoch", Part::Epoch),
    ];

    fn named(name: &str) -> Result<Part, Failure> {
        let singular = name.strip_suffix(['s', 'S']).unwrap_or(name);
        if let Some((_, part)) =
            Part::NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(singular))
        {
            return Ok(*part);
        }
        Err(Failure::new(match nearest(name, Part::NAMES.map(|(name, _)| name)) {
            Some(near) => format!("unknown part; did you mean `{near}`?"),
            None => "unknown part; try year, month, week, day, hour or epoch".to_owned(),
        }))
    }
}

fn lacking() -> Failure {
    Failure::new("this value has no such part")
}

/// For a part that is a number of seconds or less. `minute` is the nanoseconds since the last one.
fn part_of_clock(part: Part, minute: i128, epoch: i128) -> Outcome<'static> {
    let number = match part {
        Part::Second => Decimal::new(minute, 9),
        Part::Millisecond => Decimal::new(minute, 6),
        Part::Microsecond => Decimal::new(minute, 3),
        Part::Epoch => Decimal::new(epoch, 9),
        _ => return Err(lacking()),
    };
    Ok(Datum::Decimal(number.expect("a time has few digits").trimmed()))
}

fn part_of_moment<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (part, time) = (Part::named(arguments[0].text())?, arguments[1].civil());
    let nanoseconds = arguments[1].moment().total_nanoseconds();
    let of_clock = || part_of_clock(part, nanoseconds.rem_euclid(60 * SECOND), nanoseconds);
    let number: i64 = match part {
        Part::Hour => time.hour().into(),
        Part::Minute => time.minute().into(),
        _ if matches!(arguments[1], Datum::Time(_)) => return of_clock(),
        Part::Year => time.year().into(),
        Part::Quarter => ((time.month() + 2) / 3).into(),
        Part::Month => time.month().into(),
        Part::Week => time.iso_week_date().week().into(),
        Part::Day => time.day().into(),
        Part::Weekday => time.weekday().to_sunday_zero_offset().into(),
        Part::IsoWeekday => time.weekday().to_monday_one_offset().into(),
        Part::DayOfYear => time.day_of_year().into(),
        Part::IsoYear => time.iso_week_date().year().into(),
        Part::Second | Part::Millisecond | Part::Microsecond | Part::Epoch => return of_clock(),
    };
    Ok(Datum::Decimal(number.into()))
}

fn part_of_interval<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (part, interval) = (Part::named(arguments[0].text())?, arguments[1].interval());
    let years = interval.months / 12;
    let number: i64 = match part {
        Part::Year => years.into(),
        Part::Month => (interval.months % 12).into(),
        Part::Day => interval.days.into(),
        Part::Hour => (interval.nanoseconds / (3600 * SECOND)) as i64,
        Part::Minute => (interval.nanoseconds / (60 * SECOND) % 60) as i64,
        _ => {
            // A year counts as 365.25 days here, and not as twelve months of 30.
            let epoch = interval.length() + i128::from(years) * DAY * 21 / 4;
            return part_of_clock(part, interval.nanoseconds % (60 * SECOND), epoch);
        }
    };
    Ok(Datum::Decimal(number.into()))
}

fn start_of(part: Part, moment: Moment) -> Result<Moment, Failure> {
    let time: DateTime = in_range(moment)?.civil().expect("it is in range");
    let first_of = |month| Ok(Moment::of(Date::new(time.year(), month, 1)?.into()));
    let unit = match part {
        Part::Year => return first_of(1),
        Part::Quarter => return first_of((time.month() - 1) / 3 * 3 + 1),
        Part::Month => return first_of(time.month()),
        Part::Week => {
            let days = jiff::Span::new().days(time.weekday().to_monday_zero_offset());
            return Ok(Moment::of(time.date().checked_sub(days)?.into()));
        }
        Part::Day => DAY,
        Part::Hour => 3600 * SECOND,
        Part::Minute => 60 * SECOND,
        Part::Second => SECOND,
        Part::Millisecond => 1_000_000,
        Part::Microsecond => 1000,
        _ => return Err(Failure::new("this part has no start to go back to")),
    };
    let nanoseconds = moment.total_nanoseconds();
    Ok(Moment::from_nanoseconds(nanoseconds - nanoseconds.rem_euclid(unit))
        .expect("it is in range"))
}

fn truncate<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    arguments[1].with_moment(start_of(Part::named(arguments[0].text())?, arguments[1].moment())?)
}

fn truncate_in_zone<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (part, zone) = (Part::named(arguments[0].text())?, zone_named(arguments[2].text())?);
    let instant = arguments[1].moment();
    let on_clock = zone::on_clock(&zone, instant);
    let start = start_of(part, on_clock)?;
    arguments[1].with_moment(match part {
        Part::Year | Part::Quarter | Part::Month | Part::Week | Part::Day => {
            zone::latest_instant(&zone, start.civil().expect("it is in range"))
        }
        // An hour that comes twice keeps its own offset.
        _ => Moment { seconds: start.seconds - (on_clock.seconds - instant.seconds), ..start },
    })
}
