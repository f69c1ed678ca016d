//! Between an instant and the clock of a zone.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::time::Moment;
use crate::base::words::{nearest, shortened};

/// Only names are taken. An offset such as `+02` means east to some and west to PostgreSQL.
pub fn named(name: &str) -> Result<TimeZone, String> {
    let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    zone.ok_or_else(|| {
        let names: Vec<_> = jiff::tz::db().available().map(|name| name.to_string()).collect();
        let name = shortened(name, 60);
        let city = format!("/{}", name.to_lowercase().replace(' ', "_"));
        let by_city = names.iter().find(|own| own.to_lowercase().ends_with(&city));
        match by_city.or_else(|| nearest(&name, &names)) {
            Some(near) => format!("unknown zone `{name}`; did you mean `{near}`?"),
            None => format!("unknown zone `{name}`; use a name such as `Europe/Oslo` or `UTC`"),
        }
    })
}

/// In seconds east of UTC.
pub fn offset_at(zone: &TimeZone, instant: Moment) -> i64 {
    // The last day of the year 9999 is beyond what the type holds.
    let second = instant.seconds.clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
    zone.to_offset(Timestamp::from_second(second).expect("it was clamped")).seconds().into()
}

pub fn on_clock(zone: &TimeZone, instant: Moment) -> Moment {
    Moment { seconds: instant.seconds + offset_at(zone, instant), ..instant }
}

/// `Err` says why no one instant has this time.
pub fn only_instant(zone: &TimeZone, time: DateTime) -> Result<Moment, &'static str> {
    match zone.to_ambiguous_timestamp(time).offset() {
        AmbiguousOffset::Unambiguous { .. } => Ok(latest_instant(zone, time)),
        AmbiguousOffset::Gap { .. } => Err("the clocks of its zone skip this time"),
        AmbiguousOffset::Fold { .. } => Err("the clocks of its zone show this time twice"),
    }
}

/// Where the clocks change, the later of the two readings, as PostgreSQL takes it.
pub fn latest_instant(zone: &TimeZone, time: DateTime) -> Moment {
    let offset = match zone.to_ambiguous_timestamp(time).offset() {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Gap { before, .. } => before,
        AmbiguousOffset::Fold { after, .. } => after,
    };
    let moment = Moment::of(time);
    Moment { seconds: moment.seconds - i64::from(offset.seconds()), ..moment }
}
