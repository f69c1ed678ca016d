//! Functions of text. Lengths and positions count characters, from 1.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use md5::Md5;
use sha2::{Digest, Sha256};

use super::signature::{ANY, BOOLEAN, Function, INTEGER, TEXT, function, within_limit};
use crate::formula::datum::{Datum, Outcome};
use crate::formula::error::Failure;

pub const FUNCTIONS: &[Function] = &[
    function("||", &[ANY, ANY], TEXT, concat).and_more(),
    function("concat", &[ANY], TEXT, concat).and_more().with_nulls(),
    function("concat_ws", &[TEXT, ANY], TEXT, concat_with_separator).and_more().with_nulls(),
    function("format", &[TEXT, ANY], TEXT, format).optional(1).and_more().with_nulls(),
    function("length", &[TEXT], INTEGER, |it| count(characters(it[0].text()))),
    function("char_length", &[TEXT], INTEGER, |it| count(characters(it[0].text()))),
    function("octet_length", &[TEXT], INTEGER, |it| count(it[0].text().len())),
    function("lower", &[TEXT], TEXT, |it| Ok(in_case(it[0].text(), false).into())),
    function("upper", &[TEXT], TEXT, |it| Ok(in_case(it[0].text(), true).into())),
    function("initcap", &[TEXT], TEXT, capitalise),
    function("trim", &[TEXT, TEXT], TEXT, |it| trim(it, true, true)).optional(1),
    function("btrim", &[TEXT, TEXT], TEXT, |it| trim(it, true, true)).optional(1),
    function("ltrim", &[TEXT, TEXT], TEXT, |it| trim(it, true, false)).optional(1),
    function("rtrim", &[TEXT, TEXT], TEXT, |it| trim(it, false, true)).optional(1),
    function("lpad", &[TEXT, INTEGER, TEXT], TEXT, |it| pad(it, true)).optional(1),
    function("rpad", &[TEXT, INTEGER, TEXT], TEXT, |it| pad(it, false)).optional(1),
    function("left", &[TEXT, INTEGER], TEXT, left),
    function("right", &[TEXT, INTEGER], TEXT, right),
    function("substr", &[TEXT, INTEGER, INTEGER], TEXT, substring).optional(1),
    function("substring", &[TEXT, INTEGER, INTEGER], TEXT, substring).optional(1),
    function("overlay", &[TEXT, TEXT, INTEGER, INTEGER], TEXT, overlay).optional(1),
    function("strpos", &[TEXT, TEXT], INTEGER, position),
    function("starts_with", &[TEXT, TEXT], BOOLEAN, starts_with),
    function("split_part", &[TEXT, TEXT, INTEGER], TEXT, split_part),
    function("replace", &[TEXT, TEXT, TEXT], TEXT, replace),
    function("translate", &[TEXT, TEXT, TEXT], TEXT, translate),
    function("repeat", &[TEXT, INTEGER], TEXT, repeat),
    function("reverse", &[TEXT], TEXT, |it| {
        Ok(String::from_iter(it[0].text().chars().rev()).into())
    }),
    function("ascii", &[TEXT], INTEGER, code_point),
    function("chr", &[INTEGER], TEXT, character),
    function("to_hex", &[INTEGER], TEXT, |it| Ok(format!("{:x}", it[0].integer()).into())),
    function("md5", &[TEXT], TEXT, |it| Ok(hex::encode(Md5::digest(it[0].text())).into())),
    function("sha256", &[TEXT], TEXT, |it| Ok(hex::encode(Sha256::digest(it[0].text())).into())),
];

fn count(number: usize) -> Outcome<'static> {
    Ok(Datum::Integer(number as i64))
}

fn characters(text: &str) -> usize {
    text.chars().count()
}

/// The offset after so many characters: 0 for none or fewer, and the end for too many.
fn offset(text: &str, count: i64) -> usize {
    let count = usize::try_from(count).unwrap_or(0);
    if text.is_ascii() {
        return count.min(text.len());
    }
    text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset)
}

/// These bytes of a text. One that is borrowed stays so.
pub fn part<'a>(text: &mut Datum<'a>, bytes: Range<usize>) -> Outcome<'a> {
    Ok(Datum::Text(match take(text).into_text() {
        Cow::Borrowed(text) => Cow::Borrowed(&text[bytes]),
        Cow::Owned(text) => Cow::Owned(text[bytes].to_owned()),
    }))
}

fn append(joined: &mut String, value: &Datum) -> Result<(), Failure> {
    let text = match value {
        Datum::Text(text) => Cow::Borrowed(&text[..]),
        other => other.borrowed().into_text(),
    };
    within_limit(joined.len() + text.len())?;
    joined.push_str(&text);
    Ok(())
}

fn concat<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let mut joined = String::with_capacity(64);
    for value in arguments {
        append(&mut joined, value)?;
    }
    Ok(joined.into())
}

fn concat_with_separator<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (separator, values) = arguments.split_first().expect("it has a separator");
    if separator.is_null() {
        return Ok(Datum::Null);
    }
    let mut joined = String::new();
    for (number, value) in values.iter().filter(|value| !value.is_null()).enumerate() {
        if number > 0 {
            append(&mut joined, separator)?;
        }
        append(&mut joined, value)?;
    }
    Ok(joined.into())
}

fn format<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let [Datum::Text(template), values @ ..] = &*arguments else { return Ok(Datum::Null) };
    let (mut text, mut values) = (String::new(), values.iter());
    let mut rest = &template[..];
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        match after.bytes().next() {
            Some(b'%') => text.push('%'),
            Some(b's') => {
                let value = values.next().ok_or_else(|| Failure::new("a `%s` has no value"))?;
                append(&mut text, value)?;
            }
            _ => return Err(Failure::new("`format` knows only `%s` and `%%`")),
        }
        rest = &after[1..];
    }
    Ok((text + rest).into())
}

/// As in PostgreSQL, a character whose other case is several, such as `ß`, stays.
fn with_case(character: char, is_upper: bool) -> char {
    let only = |others: &mut dyn ExactSizeIterator<Item = char>| match others.len() {
        1 => others.next(),
        _ => None,
    };
    let other = if is_upper {
        only(&mut character.to_uppercase())
    } else {
        only(&mut character.to_lowercase())
    };
    other.unwrap_or(character)
}

fn in_case(text: &str, is_upper: bool) -> String {
    match (text.is_ascii(), is_upper) {
        (true, true) => text.to_ascii_uppercase(),
        (true, false) => text.to_ascii_lowercase(),
        (false, _) => text.chars().map(|character| with_case(character, is_upper)).collect(),
    }
}

fn capitalise<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let mut text = String::new();
    let mut is_in_word = false;
    for character in arguments[0].text().chars() {
        text.push(with_case(character, !is_in_word));
        is_in_word = character.is_alphanumeric();
    }
    Ok(text.into())
}

fn trim<'a>(arguments: &mut [Datum<'a>], at_start: bool, at_end: bool) -> Outcome<'a> {
    let (text, unwanted) = (arguments[0].text(), arguments.get(1).map_or(" ", Datum::text));
    let is_unwanted = |character| unwanted.contains(character);
    let head = if at_end { text.trim_end_matches(is_unwanted) } else { text };
    let kept = if at_start { head.trim_start_matches(is_unwanted) } else { head };
    let bytes = head.len() - kept.len()..head.len();
    part(&mut arguments[0], bytes)
}

/// A text that is longer than the length is cut to it.
fn pad<'a>(arguments: &mut [Datum<'a>], at_start: bool) -> Outcome<'a> {
    let (length, filler) = (arguments[1].integer(), arguments.get(2).map_or(" ", Datum::text));
    let kept = &arguments[0].text()[..offset(arguments[0].text(), length)];
    let missing = usize::try_from(length).unwrap_or(0) - characters(kept);
    within_limit(missing)?;
    let filling: String = filler.chars().cycle().take(missing).collect();
    Ok(if at_start { filling + kept } else { kept.to_owned() + &filling }.into())
}

/// A count below zero says how many to leave out.
fn left<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, count) = (arguments[0].text(), arguments[1].integer());
    let end = offset(text, if count < 0 { characters(text) as i64 + count } else { count });
    part(&mut arguments[0], 0..end)
}

fn right<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, count) = (arguments[0].text(), arguments[1].integer());
    let skipped = if count < 0 { count.saturating_neg() } else { characters(text) as i64 - count };
    let bytes = offset(text, skipped)..text.len();
    part(&mut arguments[0], bytes)
}

fn substring<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, skipped) = (arguments[0].text(), arguments[1].integer().saturating_sub(1));
    let end = match arguments.get(2).map(Datum::integer) {
        None => text.len(),
        Some(..0) => return Err(Failure::new("a length cannot be below zero")),
        Some(length) => offset(text, skipped.saturating_add(length)),
    };
    let bytes = offset(text, skipped)..end;
    part(&mut arguments[0], bytes)
}

fn overlay<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, placed) = (arguments[0].text(), arguments[1].text());
    let skipped @ 0.. = arguments[2].integer().saturating_sub(1) else {
        return Err(Failure::new("positions count from 1"));
    };
    let length = arguments.get(3).map_or(characters(placed) as i64, Datum::integer);
    let (before, after) = (offset(text, skipped), offset(text, skipped.saturating_add(length)));
    within_limit(before + placed.len() + text.len() - after)?;
    Ok([&text[..before], placed, &text[after..]].concat().into())
}

fn position<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let text = arguments[0].text();
    count(text.find(arguments[1].text()).map_or(0, |offset| characters(&text[..offset]) + 1))
}

fn starts_with<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    Ok(Datum::Boolean(arguments[0].text().starts_with(arguments[1].text())))
}

/// A number below zero counts from the end.
fn split_part<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, separator, number) =
        (arguments[0].text(), arguments[1].text(), arguments[2].integer());
    let Some(skipped) = (number.unsigned_abs() as usize).checked_sub(1) else {
        return Err(Failure::new("parts count from 1"));
    };
    let found = match number {
        _ if separator.is_empty() => (skipped == 0).then_some(text),
        1.. => text.split(separator).nth(skipped),
        // The separators are found from the left even so, which matters where they overlap.
        _ => Vec::from_iter(text.split(separator)).into_iter().nth_back(skipped),
    };
    Ok(found.unwrap_or("").to_owned().into())
}

fn replace<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, old, new) = (arguments[0].text(), arguments[1].text(), arguments[2].text());
    if old.is_empty() {
        return Ok(take(&mut arguments[0]));
    }
    if new.len() > old.len() {
        within_limit(text.len() + text.matches(old).count().saturating_mul(new.len() - old.len()))?;
    }
    Ok(text.replace(old, new).into())
}

/// A character that has no counterpart is left out.
fn translate<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, old, new) = (arguments[0].text(), arguments[1].text(), arguments[2].text());
    let translated = |character| match old.chars().position(|own| own == character) {
        Some(index) => new.chars().nth(index),
        None => Some(character),
    };
    Ok(text.chars().filter_map(translated).collect::<String>().into())
}

fn repeat<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, times) = (arguments[0].text(), usize::try_from(arguments[1].integer()).unwrap_or(0));
    within_limit(text.len().saturating_mul(times))?;
    Ok(text.repeat(times).into())
}

fn code_point<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    count(arguments[0].text().chars().next().map_or(0, |first| first as usize))
}

fn character<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    match u32::try_from(arguments[0].integer()).ok().and_then(char::from_u32) {
        None | Some('\0') => Err(Failure::new("no character has this number")),
        Some(character) => Ok(character.to_string().into()),
    }
}
