//! Numbers and times as the reader of a text file wants them, where that is not as JSON has them.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};

use super::{Type, time, zone};

/// The default changes nothing. Each pattern is one for `strftime` that can write its type.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    pub decimal_comma: bool,
    pub date: Option<String>,
    pub time: Option<String>,
    pub datetime: Option<String>,
    pub timestamp: Option<String>,
    /// Whose clock a Timestamp is shown on. With a pattern and without this, that is UTC.
    pub zone: Option<TimeZone>,
}

impl Spelling {
    fn pattern(&self, ty: Type) -> Option<&str> {
        match ty {
            Type::Date => self.date.as_deref(),
            Type::Time => self.time.as_deref(),
            Type::DateTime => self.datetime.as_deref(),
            Type::Timestamp if self.zone.is_some() => {
                self.timestamp.as_deref().or(Some("%Y-%m-%dT%H:%M:%S%.f%:z"))
            }
            Type::Timestamp => self.timestamp.as_deref(),
            _ => None,
        }
    }

    pub fn changes(&self, ty: Type) -> bool {
        // An Integer may be spelled `29.00`.
        (self.decimal_comma && ty.is_numeric()) || self.pattern(ty).is_some()
    }

    /// Adds `text`, which fits `ty`. What the pattern cannot write, such as 1950 as `yy`, keeps its
    /// own spelling.
    pub fn write(&self, text: &[u8], ty: Type, out: &mut Vec<u8>) {
        let Some(pattern) = self.pattern(ty) else {
            let has_comma = self.decimal_comma && ty.is_numeric();
            return out
                .extend(text.iter().map(|&it| if has_comma && it == b'.' { b',' } else { it }));
        };
        let start = out.len();
        if self.parts(text).is_none_or(|parts| parts.format(pattern, &mut *out).is_err()) {
            out.truncate(start);
            out.extend_from_slice(text);
        }
    }

    fn parts(&self, text: &[u8]) -> Option<BrokenDownTime> {
        let (ty, mut moment) = time::parse(text)?;
        let offset = match (ty, &self.zone) {
            (Type::Timestamp, Some(zone)) => zone::offset_at(zone, moment),
            _ => 0,
        };
        moment.seconds += offset;
        let mut parts = BrokenDownTime::from(moment.civil()?);
        parts.set_offset(Offset::from_seconds(offset as i32).ok());
        Some(parts)
    }
}
