//! Arithmetic on dates, times and intervals, and changes of zone.

use std::rc::Rc;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use super::cache::Cache;
use super::numbers::add;
use super::signature::{
    DATE, DATETIME, DECIMAL, FLOAT, Function, INTEGER, INTERVAL, Notation, Parameter, TIME,
    TIMESTAMP, function,
};
use crate::formula::datum::{Datum, Outcome, in_range};
use crate::formula::decimal::Decimal;
use crate::formula::error::Failure;
use crate::formula::interval::{DAY, Interval, SECOND};
use crate::value::time::Moment;
use crate::value::zone;

pub const ZONE: Parameter =
    Parameter::Checked(&Notation { name: "zone", read: |name| zone_named(name).map(drop) });

pub const FUNCTIONS: &[Function] = &[
    function("+", &[DATE, INTEGER], DATE, |it| days_later(&it[0], it[1].integer().into())),
    function("+", &[INTEGER, DATE], DATE, |it| days_later(&it[1], it[0].integer().into())),
    function("-", &[DATE, INTEGER], DATE, |it| days_later(&it[0], -i128::from(it[1].integer()))),
    function("-", &[DATE, DATE], INTEGER, |it| Ok(Datum::Integer((distance(it) / DAY) as i64))),
    function("+", &[DATETIME, INTERVAL], DATETIME, |it| later(&it[0], it[1].interval())),
    function("+", &[INTERVAL, DATETIME], DATETIME, |it| later(&it[1], it[0].interval())),
    function("+", &[TIMESTAMP, INTERVAL], TIMESTAMP, |it| later(&it[0], it[1].interval())),
    function("+", &[INTERVAL, TIMESTAMP], TIMESTAMP, |it| later(&it[1], it[0].interval())),
    function("+", &[TIME, INTERVAL], TIME, |it| later(&it[0], it[1].interval())),
    function("+", &[DATE, TIME], DATETIME, at_time),
    function("-", &[DATETIME, INTERVAL], DATETIME, earlier),
    function("-", &[TIMESTAMP, INTERVAL], TIMESTAMP, earlier),
    function("-", &[TIME, INTERVAL], TIME, earlier),
    function("-", &[TIMESTAMP, TIMESTAMP], INTERVAL, difference),
    function("-", &[TIME, TIME], INTERVAL, difference),
    function("+", &[INTERVAL, INTERVAL], INTERVAL, |it| add(&it[0], &it[1])),
    function("-", &[INTERVAL, INTERVAL], INTERVAL, |it| {
        add(&it[0], &length(it[1].interval().negated())?)
    }),
    function("-", &[INTERVAL], INTERVAL, |it| length(it[0].interval().negated())),
    function("*", &[INTERVAL, DECIMAL], INTERVAL, |it| {
        length(it[0].interval().times(it[1].decimal()))
    }),
    function("*", &[DECIMAL, INTERVAL], INTERVAL, |it| {
        length(it[1].interval().times(it[0].decimal()))
    }),
    function("/", &[INTERVAL, DECIMAL], INTERVAL, divide),
    function("age", &[TIMESTAMP, TIMESTAMP], INTERVAL, age),
    function("timezone", &[ZONE, TIMESTAMP], DATETIME, local_time),
    function("timezone", &[ZONE, DATETIME], TIMESTAMP, instant),
    function("make_date", &[INTEGER, INTEGER, INTEGER], DATE, |it| Ok(Datum::Date(day_of(it)?))),
    function("make_time", &[INTEGER, INTEGER, DECIMAL], TIME, |it| Ok(Datum::Time(time_of(it)?))),
    function(
        "make_timestamp",
        &[INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DECIMAL],
        DATETIME,
        make_timestamp,
    ),
    function("to_timestamp", &[DECIMAL], TIMESTAMP, |it| since_1970(Some(it[0].decimal()))),
    function("to_timestamp", &[FLOAT], TIMESTAMP, |it| {
        since_1970(Decimal::from_float(it[0].float()))
    }),
];

thread_local! {
    static ZONES: Cache<TimeZone> = Cache::default();
}

pub fn zone_named(name: &str) -> Result<Rc<TimeZone>, Failure> {
    ZONES.with(|zones| zones.get(name, |name| zone::named(name).map_err(Failure::new)))
}

fn length(interval: Option<Interval>) -> Outcome<'static> {
    interval.map(Datum::Interval).ok_or_else(Failure::overflow)
}

fn moment_at(nanoseconds: i128) -> Result<Moment, Failure> {
    Moment::from_nanoseconds(nanoseconds).ok_or_else(Failure::overflow)
}

/// From the second to the first, in nanoseconds.
fn distance(operands: &[Datum]) -> i128 {
    operands[0].moment().total_nanoseconds() - operands[1].moment().total_nanoseconds()
}

fn days_later(start: &Datum, days: i128) -> Outcome<'static> {
    start.with_moment(moment_at(start.moment().total_nanoseconds() + days * DAY)?)
}

/// A month after 31 January is the last of February. A time of day goes round the clock.
fn later(start: &Datum, interval: Interval) -> Outcome<'static> {
    let mut moment = start.moment();
    if interval.months != 0 && !matches!(start, Datum::Time(_)) {
        let months = jiff::Span::new().try_months(interval.months)?;
        moment = Moment::of(start.civil().checked_add(months)?);
    }
    let rest = i128::from(interval.days) * DAY + interval.nanoseconds;
    start.with_moment(moment_at(moment.total_nanoseconds() + rest)?)
}

fn earlier<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    later(&operands[0], operands[1].interval().negated().ok_or_else(Failure::overflow)?)
}

fn at_time<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    let (day, time) = (operands[0].moment(), operands[1].moment());
    Ok(Datum::DateTime(Moment { seconds: day.seconds + time.seconds, ..time }))
}

fn difference<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    Ok(Datum::Interval(Interval::between_instants(distance(operands))))
}

fn divide<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    let divisor = operands[1].decimal();
    if divisor.signum() == 0 {
        return Err(Failure::division_by_zero());
    }
    length(operands[0].interval().changed_by(|amount| amount.divide(divisor)))
}

/// Part by part. Days are borrowed from the month of the earlier date, as PostgreSQL does it.
fn age<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (one, other) = (arguments[0].civil(), arguments[1].civil());
    let (early, late) = (one.min(other), one.max(other));
    let in_months = |time: DateTime| i128::from(time.year()) * 12 + i128::from(time.month());
    let mut months = in_months(late) - in_months(early);
    let mut days = i128::from(late.day() - early.day());
    let mut clock = late.time().duration_since(early.time()).as_nanos();
    if clock < 0 {
        clock += DAY;
        days -= 1;
    }
    if days < 0 {
        days += i128::from(early.days_in_month());
        months -= 1;
    }
    let sign = if one < other { -1 } else { 1 };
    length(Interval::new(sign * months, sign * days, sign * clock))
}

fn local_time<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let zone = zone_named(arguments[0].text())?;
    Ok(Datum::DateTime(in_range(zone::on_clock(&zone, arguments[1].moment()))?))
}

fn instant<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let zone = zone_named(arguments[0].text())?;
    Ok(Datum::Timestamp(in_range(zone::latest_instant(&zone, arguments[1].civil()))?))
}

fn narrowed<T: TryFrom<i128>>(number: impl Into<i128>) -> Result<T, Failure> {
    number.into().try_into().map_err(|_| Failure::new("there is no such date or time"))
}

fn day_of(parts: &[Datum]) -> Result<Moment, Failure> {
    let [year, month, day] = [0, 1, 2].map(|index| parts[index].integer());
    in_range(Moment::of(Date::new(narrowed(year)?, narrowed(month)?, narrowed(day)?)?.into()))
}

fn time_of(parts: &[Datum]) -> Result<Moment, Failure> {
    let nanoseconds = parts[2].decimal().scaled(9).ok_or_else(Failure::overflow)?;
    let (hour, minute) = (narrowed(parts[0].integer())?, narrowed(parts[1].integer())?);
    let time =
        Time::new(hour, minute, narrowed(nanoseconds / SECOND)?, narrowed(nanoseconds % SECOND)?)?;
    Ok(Moment::of(Date::constant(1970, 1, 1).to_datetime(time)))
}

fn make_timestamp<'a>(parts: &mut [Datum<'a>]) -> Outcome<'a> {
    at_time(&mut [Datum::Date(day_of(parts)?), Datum::Time(time_of(&parts[3..])?)])
}

/// To the microsecond, as in PostgreSQL, which spares a float's last digits.
fn since_1970(seconds: Option<Decimal>) -> Outcome<'static> {
    let nanoseconds = seconds.and_then(|seconds| seconds.scaled(6)?.checked_mul(1000));
    Ok(Datum::Timestamp(in_range(moment_at(nanoseconds.ok_or_else(Failure::overflow)?)?)?))
}
