//! Date formats in pattern letters, read as Java's `DateTimeFormatter` reads them in strict mode.

use jiff::civil::Weekday;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The first year that `yy` and `%y` can stand for.
const FIRST_SHORT_YEAR: i32 = 1969;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letters {
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DatePart {
    Year,
    Month,
    Day,
    /// From 0 for Monday.
    Weekday,
    Hour,
    /// From 1 to 12.
    ClockHour,
    /// 0 before noon and 1 after.
    HalfDay,
    Minute,
    Second,
    Nanosecond,
    /// In seconds east of UTC.
    Offset,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(char),
    /// Without a `width`, one digit or two.
    Number {
        part: DatePart,
        width: Option<usize>,
    },
    /// The part's value is the name's place in `names`, counted from `first`.
    Name {
        part: DatePart,
        names: &'static [&'static str],
        first: i32,
        is_short: bool,
    },
    Offset {
        colon: bool,
        takes_z: bool,
        needs_minutes: bool,
    },
}

impl Piece {
    fn of(letter: char, count: usize) -> Option<Piece> {
        let width = if count > 1 { Some(count) } else { None };
        let number = |part| Piece::Number { part, width };
        let name = |part, names, first| Piece::Name { part, names, first, is_short: count < 4 };
        Some(match (letter, count) {
            ('y', 2 | 4) => number(DatePart::Year),
            ('M', 1 | 2) => number(DatePart::Month),
            ('M', 3 | 4) => name(DatePart::Month, &MONTHS, 1),
            ('d', 1 | 2) => number(DatePart::Day),
            ('E', 1..=4) => name(DatePart::Weekday, &WEEKDAYS, 0),
            ('H', 1 | 2) => number(DatePart::Hour),
            ('h', 1 | 2) => number(DatePart::ClockHour),
            ('a', 1) => name(DatePart::HalfDay, &["AM", "PM"], 0),
            ('m', 1 | 2) => number(DatePart::Minute),
            ('s', 1 | 2) => number(DatePart::Second),
            ('S', 1..=9) => Piece::Number { part: DatePart::Nanosecond, width: Some(count) },
            ('X', 1..=3) => {
                Piece::Offset { colon: count == 3, takes_z: true, needs_minutes: count > 1 }
            }
            ('Z', 1..=3) => Piece::Offset { colon: false, takes_z: false, needs_minutes: true },
            _ => return None,
        })
    }

    /// What writes it in a pattern for `strftime`.
    fn directive(&self) -> String {
        let is_padded = !matches!(self, Piece::Number { width: None, .. });
        let letter = match *self {
            Piece::Literal('%') => "%",
            Piece::Literal(character) => return character.to_string(),
            Piece::Number { part: DatePart::Nanosecond, width: Some(width) } => {
                &format!("{width}f")
            }
            Piece::Number { part: DatePart::Year, width: Some(2) } => "y",
            Piece::Number { part: DatePart::Year, .. } => "Y",
            Piece::Number { part: DatePart::Month, .. } => "m",
            Piece::Number { part: DatePart::Day, .. } => "d",
            Piece::Number { part: DatePart::Hour, .. } => "H",
            Piece::Number { part: DatePart::ClockHour, .. } => "I",
            Piece::Number { part: DatePart::Minute, .. } => "M",
            Piece::Number { .. } => "S",
            Piece::Name { part: DatePart::Month, is_short: true, .. } => "b",
            Piece::Name { part: DatePart::Month, .. } => "B",
            Piece::Name { part: DatePart::Weekday, is_short: true, .. } => "a",
            Piece::Name { part: DatePart::Weekday, .. } => "A",
            Piece::Name { .. } => "p",
            Piece::Offset { colon: true, .. } => ":z",
            Piece::Offset { .. } => "z",
        };
        format!("%{}{letter}", if is_padded { "" } else { "-" })
    }

    fn part(&self) -> Option<DatePart> {
        match self {
            Piece::Literal(_) => None,
            Piece::Number { part, .. } | Piece::Name { part, .. } => Some(*part),
            Piece::Offset { .. } => Some(DatePart::Offset),
        }
    }
}

impl Letters {
    /// `Err` says what is wrong with `format`.
    pub fn new(format: &str) -> Result<Letters, String> {
        let mut letters = Letters { pieces: Vec::new() };
        let mut in_quotes = false;
        let mut characters = format.chars().peekable();
        while let Some(character) = characters.next() {
            // Two apostrophes stand for one.
            if character == '\'' && characters.next_if_eq(&'\'').is_none() {
                in_quotes = !in_quotes;
                continue;
            }
            if in_quotes || !character.is_ascii_alphabetic() {
                letters.pieces.push(Piece::Literal(character));
                continue;
            }
            let mut run = character.to_string();
            while let Some(same) = characters.next_if_eq(&character) {
                run.push(same);
            }
            let Some(piece) = Piece::of(character, run.len()) else {
                return Err(format!(
                    "unknown letter `{run}`; write it as in `dd/MM/yyyy` or `%d/%m/%Y`, or use `epoch_seconds`, `epoch_millis`, `epoch_micros`, `epoch_nanos` or `dotnet`"
                ));
            };
            if piece.part().is_some_and(|part| letters.has(part)) {
                return Err(format!(
                    "`{run}` reads a part that the format has read already; `MM` is the month and `mm` the minute"
                ));
            }
            letters.pieces.push(piece);
        }
        if letters.has(DatePart::ClockHour) && !letters.has(DatePart::HalfDay) {
            return Err("`h` counts to 12, so it needs `a`; `H` counts to 23".to_owned());
        }
        Ok(letters)
    }

    pub fn to_strftime(&self) -> String {
        self.pieces.iter().map(Piece::directive).collect()
    }

    fn has(&self, part: DatePart) -> bool {
        self.pieces.iter().any(|piece| piece.part() == Some(part))
    }

    /// Parts that the format could give, to see whether they are those of a type.
    pub fn example(&self) -> Option<BrokenDownTime> {
        // The first of January 2029 is a Monday, so all parts agree.
        let value = |part| match part {
            DatePart::Year => 2029,
            DatePart::Weekday | DatePart::HalfDay | DatePart::Offset => 0,
            _ => 1,
        };
        let parts = self.pieces.iter().filter_map(Piece::part);
        assembled(&parts.map(|part| (part, value(part))).collect::<Vec<_>>())
    }

    pub fn parse(&self, mut text: &[u8]) -> Option<BrokenDownTime> {
        let mut values = Vec::with_capacity(self.pieces.len());
        for (index, piece) in self.pieces.iter().enumerate() {
            match *piece {
                Piece::Literal(character) => {
                    text = text.strip_prefix(character.encode_utf8(&mut [0; 4]).as_bytes())?;
                }
                Piece::Number { part, width } => {
                    let width = width.or_else(|| self.free_width(index, text))?;
                    let number = take_digits(&mut text, width)?;
                    values.push((part, scaled(part, width, number)));
                }
                Piece::Name { part, names, first, is_short } => {
                    values.push((part, first + take_name(&mut text, names, is_short)?));
                }
                Piece::Offset { colon, takes_z, needs_minutes } => {
                    let seconds = match text.strip_prefix(b"Z") {
                        Some(rest) if takes_z => {
                            text = rest;
                            0
                        }
                        _ => take_offset(&mut text, colon, needs_minutes)?,
                    };
                    values.push((DatePart::Offset, seconds));
                }
            }
        }
        if text.is_empty() { assembled(&values) } else { None }
    }

    /// The digits that are left for a piece once the numbers directly after it have theirs,
    /// so that `Hmm` reads `130` as half past one.
    fn free_width(&self, index: usize, text: &[u8]) -> Option<usize> {
        let widths_after = self.pieces[index + 1..].iter().map_while(|piece| match piece {
            Piece::Number { width, .. } => *width,
            _ => None,
        });
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits.checked_sub(widths_after.sum()).filter(|width| (1..=2).contains(width))
    }
}

fn scaled(part: DatePart, width: usize, number: i32) -> i32 {
    match (part, width) {
        (DatePart::Year, 2) => FIRST_SHORT_YEAR + (number - FIRST_SHORT_YEAR).rem_euclid(100),
        (DatePart::Nanosecond, _) => number * 10i32.pow(9 - width as u32),
        _ => number,
    }
}

fn take_digits(text: &mut &[u8], width: usize) -> Option<i32> {
    let mut number = 0;
    for digit in text.split_off(..width)? {
        number = number * 10 + char::from(*digit).to_digit(10)? as i32;
    }
    Some(number)
}

/// Unlike Java, this ignores case: databases export `MAY` and `pm`.
fn take_name(text: &mut &[u8], names: &[&str], is_short: bool) -> Option<i32> {
    for (place, name) in (0..).zip(names) {
        let length = if is_short { name.len().min(3) } else { name.len() };
        let name = &name.as_bytes()[..length];
        if text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)) {
            *text = &text[name.len()..];
            return Some(place);
        }
    }
    None
}

fn take_offset(text: &mut &[u8], colon: bool, needs_minutes: bool) -> Option<i32> {
    let sign = match text.split_off_first()? {
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let hours = take_digits(text, 2)?;
    if colon {
        *text = text.strip_prefix(b":")?;
    }
    let has_minutes = needs_minutes || text.first().is_some_and(u8::is_ascii_digit);
    let minutes = if has_minutes { take_digits(text, 2)? } else { 0 };
    if minutes >= 60 {
        return None;
    }
    Some(sign * (hours * 3600 + minutes * 60))
}

/// `None` if a value is out of its range, or the hours disagree.
fn assembled(values: &[(DatePart, i32)]) -> Option<BrokenDownTime> {
    let value_of = |part| values.iter().find(|(read, _)| *read == part).map(|(_, value)| *value);
    let mut parts = BrokenDownTime::default();
    for &(part, value) in values {
        let small = Some(value as i8);
        match part {
            DatePart::Year => parts.set_year(Some(value as i16)).ok()?,
            DatePart::Month => parts.set_month(small).ok()?,
            DatePart::Day => parts.set_day(small).ok()?,
            DatePart::Weekday => {
                parts.set_weekday(Weekday::from_monday_zero_offset(value as i8).ok());
            }
            DatePart::Minute => parts.set_minute(small).ok()?,
            DatePart::Second => parts.set_second(small).ok()?,
            DatePart::Nanosecond => parts.set_subsec_nanosecond(Some(value)).ok()?,
            DatePart::Offset => parts.set_offset(Some(Offset::from_seconds(value).ok()?)),
            DatePart::Hour | DatePart::ClockHour | DatePart::HalfDay => {}
        }
    }
    let hour = match (
        value_of(DatePart::Hour),
        value_of(DatePart::ClockHour),
        value_of(DatePart::HalfDay),
    ) {
        (None, None, None) => return Some(parts),
        (Some(hour), None, half) if half.is_none_or(|half| half == hour / 12) => hour,
        (None, Some(clock @ 1..=12), Some(half)) => clock % 12 + 12 * half,
        _ => return None,
    };
    parts.set_hour(Some(hour as i8)).ok()?;
    Some(parts)
}
