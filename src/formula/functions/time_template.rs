//! PostgreSQL's templates for dates and times, such as `DD.MM.YYYY HH24:MI`.

use std::rc::Rc;

use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;

use super::cache::Cache;
use super::signature::{DATE, Function, Notation, Parameter, TEXT, TIME, TIMESTAMP, function};
use crate::base::words::shortened;
use crate::formula::datum::{Datum, Outcome, in_range};
use crate::formula::error::Failure;
use crate::value::time::Moment;

const TEMPLATE: Parameter =
    Parameter::Checked(&Notation { name: "template", read: |text| template(text).map(drop) });

pub const FUNCTIONS: &[Function] = &[
    function("to_char", &[TIMESTAMP, TEMPLATE], TEXT, write),
    function("to_char", &[TIME, TEMPLATE], TEXT, write),
    function("to_date", &[TEXT, TEMPLATE], DATE, |it| Ok(Datum::Date(read(it, false)?.midnight()))),
    function("to_timestamp", &[TEXT, TEMPLATE], TIMESTAMP, |it| {
        Ok(Datum::Timestamp(read(it, true)?))
    }),
];

/// Each word with its directive for `strftime`. A word comes before any that it starts with.
const WORDS: [(&str, &str); 26] = [
    ("YYYY", "%Y"),
    ("IYYY", "%G"),
    ("YY", "%y"),
    ("MONTH", "%B"),
    ("MON", "%b"),
    ("MM", "%m"),
    ("IW", "%V"),
    ("DDD", "%j"),
    ("DD", "%d"),
    ("DAY", "%A"),
    ("DY", "%a"),
    ("ID", "%u"),
    ("HH24", "%H"),
    ("HH12", "%I"),
    ("HH", "%I"),
    ("MI", "%M"),
    ("SS", "%S"),
    ("MS", "%3f"),
    ("US", "%6f"),
    ("AM", "%p"),
    ("PM", "%p"),
    ("TZH:TZM", "%:z"),
    ("TZHTZM", "%z"),
    ("OF", "%:::z"),
    ("Q", "%q"),
    ("D", DAY_FROM_SUNDAY),
];

/// `strftime` has no directive for it.
const DAY_FROM_SUNDAY: &str = "1 to 7";
/// PostgreSQL pads the names of months and days to the longest.
const NAME_WIDTH: usize = 9;

enum Piece {
    Literal(char),
    Word {
        directive: &'static str,
        /// As it is written, which gives a name its case.
        spelling: String,
        /// `FM` stands before it, so it gets no zeros or spaces.
        is_bare: bool,
    },
}

thread_local! {
    static TEMPLATES: Cache<Vec<Piece>> = Cache::default();
}

fn template(text: &str) -> Result<Rc<Vec<Piece>>, Failure> {
    TEMPLATES.with(|templates| templates.get(text, pieces))
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    text.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word))
}

/// PostgreSQL copies a letter that it does not know. That is mostly a slip, so here it is refused.
fn pieces(mut text: &str) -> Result<Vec<Piece>, Failure> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let bare = strip_word(text, "FM").map(|(_, rest)| rest);
        let next = bare.unwrap_or(text);
        let word =
            WORDS.iter().find_map(|(word, directive)| Some((strip_word(next, word)?, *directive)));
        if let Some(((spelling, rest), directive)) = word {
            let spelling = spelling.to_owned();
            pieces.push(Piece::Word { directive, spelling, is_bare: bare.is_some() });
            text = rest;
        } else if let Some((quoted, rest)) =
            text.strip_prefix('"').and_then(|it| it.split_once('"'))
        {
            pieces.extend(quoted.chars().map(Piece::Literal));
            text = rest;
        } else if first.is_ascii_alphabetic() || first == '"' {
            return Err(Failure::new(format!(
                "the template has no `{}`; write it as in `YYYY-MM-DD HH24:MI:SS`, and other letters in \"quotes\"",
                shortened(text, 8)
            )));
        } else {
            pieces.push(Piece::Literal(first));
            text = &text[first.len_utf8()..];
        }
    }
    Ok(pieces)
}

fn write<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let time = arguments[0].civil();
    let mut parts = BrokenDownTime::from(time);
    parts.set_offset(Some(jiff::tz::Offset::UTC));
    let mut text = String::new();
    for piece in template(arguments[1].text())?.iter() {
        match piece {
            Piece::Literal(character) => text.push(*character),
            Piece::Word { directive: DAY_FROM_SUNDAY, .. } => {
                text += &time.weekday().to_sunday_one_offset().to_string();
            }
            Piece::Word { directive, spelling, is_bare } => {
                text += &styled(parts.to_string(directive)?, directive, spelling, *is_bare);
            }
        }
    }
    Ok(text.into())
}

fn styled(plain: String, directive: &str, spelling: &str, is_bare: bool) -> String {
    let is_name = plain.starts_with(char::is_alphabetic);
    if !is_name {
        let is_padded = !directive.ends_with(['f', 'z']);
        return match plain.parse::<u32>() {
            Ok(number) if is_bare && is_padded => number.to_string(),
            _ => plain,
        };
    }
    let name = if spelling.starts_with(char::is_lowercase) {
        plain.to_lowercase()
    } else if spelling.ends_with(char::is_uppercase) {
        plain.to_uppercase()
    } else {
        plain
    };
    if !is_bare && matches!(directive, "%A" | "%B") { format!("{name:NAME_WIDTH$}") } else { name }
}

/// Parts that the template lacks are the first of their kind, but it needs a year.
fn read(arguments: &[Datum], heeds_offset: bool) -> Result<Moment, Failure> {
    let mut format = String::new();
    for piece in template(arguments[1].text())?.iter() {
        match piece {
            Piece::Literal('%') => format.push_str("%%"),
            Piece::Literal(character) => format.push(*character),
            Piece::Word { directive, .. } => format.push_str(directive),
        }
    }
    let text = arguments[0].text().trim();
    let mismatch = || {
        Failure::new(format!(
            "'{}' is no date or time that the template spells",
            shortened(text, 40)
        ))
    };
    let mut parts = BrokenDownTime::parse(format, text).map_err(|_| mismatch())?;
    if parts.day_of_year().is_none() && parts.iso_week().is_none() {
        parts.set_month(parts.month().or(Some(1)))?;
        parts.set_day(parts.day().or(Some(1)))?;
    }
    let time: DateTime = parts.to_datetime().map_err(|_| mismatch())?;
    let mut moment = Moment::of(time);
    if heeds_offset && let Some(offset) = parts.offset() {
        moment.seconds -= i64::from(offset.seconds());
    }
    in_range(moment)
}
