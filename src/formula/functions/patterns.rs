//! `LIKE` and regular expressions. Either takes time in proportion to the text, whatever the pattern.

use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::cache::Cache;
use super::signature::{
    BOOLEAN, Function, INTEGER, Notation, Parameter, TEXT, function, within_limit,
};
use super::text::part;
use crate::formula::datum::{Datum, Outcome};
use crate::formula::error::Failure;

const PATTERN: Parameter =
    Parameter::Checked(&Notation { name: "pattern", read: |text| regex(text, false).map(drop) });
const FLAGS: Parameter =
    Parameter::Checked(&Notation { name: "flags", read: |text| Flags::read(text).map(drop) });

pub const FUNCTIONS: &[Function] = &[
    function("LIKE", &[TEXT, TEXT, TEXT], BOOLEAN, |it| like(it, false)).optional(1),
    function("ILIKE", &[TEXT, TEXT, TEXT], BOOLEAN, |it| like(it, true)).optional(1),
    function("~", &[TEXT, PATTERN], BOOLEAN, |it| Ok(Datum::Boolean(is_match(it, false)?))),
    function("~*", &[TEXT, PATTERN], BOOLEAN, |it| Ok(Datum::Boolean(is_match(it, true)?))),
    function("!~", &[TEXT, PATTERN], BOOLEAN, |it| Ok(Datum::Boolean(!is_match(it, false)?))),
    function("!~*", &[TEXT, PATTERN], BOOLEAN, |it| Ok(Datum::Boolean(!is_match(it, true)?))),
    function("regexp_like", &[TEXT, PATTERN, FLAGS], BOOLEAN, is_like).optional(1),
    function("regexp_count", &[TEXT, PATTERN], INTEGER, count),
    function("regexp_substr", &[TEXT, PATTERN], TEXT, |it| found(it, false)),
    function("substring", &[TEXT, PATTERN], TEXT, |it| found(it, true)),
    function("regexp_replace", &[TEXT, PATTERN, TEXT, FLAGS], TEXT, replace).optional(1),
];

thread_local! {
    /// Each first as it is, and then ignoring case.
    static REGEXES: [Cache<Regex>; 2] = Default::default();
    static LIKES: [Cache<Regex>; 2] = Default::default();
}

#[derive(Default)]
struct Flags {
    ignores_case: bool,
    is_global: bool,
}

impl Flags {
    fn read(letters: &str) -> Result<Flags, Failure> {
        let mut flags = Flags::default();
        for letter in letters.chars() {
            match letter {
                'g' => flags.is_global = true,
                'i' | 'c' => flags.ignores_case = letter == 'i',
                _ => return Err(Failure::new("the flags are `g` for all, and `i` to ignore case")),
            }
        }
        Ok(flags)
    }

    fn of(argument: Option<&Datum>) -> Result<Flags, Failure> {
        Flags::read(argument.map_or("", Datum::text))
    }
}

fn compiled(pattern: &str, ignores_case: bool) -> Result<Regex, Failure> {
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(ignores_case).dot_matches_new_line(true).build().map_err(|error| {
        // The lines before the last draw the pattern.
        let words = error.to_string();
        let cause = words.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Failure::new(format!("bad pattern: {cause}"))
    })
}

fn regex(pattern: &str, ignores_case: bool) -> Result<Rc<Regex>, Failure> {
    let compile = |pattern: &str| compiled(&with_usual_escapes(pattern), ignores_case);
    REGEXES.with(|caches| caches[usize::from(ignores_case)].get(pattern, compile))
}

/// Spells PostgreSQL's own escapes for the ends of words and of the text as `regex` does.
fn with_usual_escapes(pattern: &str) -> String {
    let mut usual = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        usual.push(character);
        if character == '\\' {
            match characters.next() {
                Some('m') => usual.push_str("b{start}"),
                Some('M') => usual.push_str("b{end}"),
                Some('y') => usual.push('b'),
                Some('Y') => usual.push('B'),
                Some('Z') => usual.push('z'),
                // To `regex`, these two would be the ends of a word.
                Some(sign @ ('<' | '>')) => usual.push_str(&format!("x{:x}", u32::from(sign))),
                other => usual.extend(other),
            }
        }
    }
    usual
}

fn like(arguments: &[Datum], ignores_case: bool) -> Outcome<'static> {
    let pattern = match arguments.get(2) {
        Some(escape) => &with_backslashes(arguments[1].text(), escape.text())?,
        None => arguments[1].text(),
    };
    let compile = |pattern: &str| compiled(&like_as_regex(pattern)?, ignores_case);
    let regex = LIKES.with(|caches| caches[usize::from(ignores_case)].get(pattern, compile))?;
    Ok(Datum::Boolean(regex.is_match(arguments[0].text())))
}

/// The same pattern with the usual escape.
fn with_backslashes(pattern: &str, escape: &str) -> Result<String, Failure> {
    if escape.chars().count() > 1 {
        return Err(Failure::new("ESCAPE takes one character"));
    }
    let mut usual = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if escape.starts_with(character) {
            usual.push('\\');
            usual.extend(characters.next());
        } else if character == '\\' {
            usual.push_str(r"\\");
        } else {
            usual.push(character);
        }
    }
    Ok(usual)
}

fn like_as_regex(pattern: &str) -> Result<String, Failure> {
    let literal = |character: char| regex::escape(&character.to_string());
    let mut regex = String::from("^");
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        regex += &match character {
            '%' => ".*".to_owned(),
            '_' => ".".to_owned(),
            '\\' => match characters.next() {
                Some(escaped) => literal(escaped),
                None => return Err(Failure::new("the pattern ends in its escape character")),
            },
            _ => literal(character),
        };
    }
    Ok(regex + "$")
}

fn is_match(arguments: &[Datum], ignores_case: bool) -> Result<bool, Failure> {
    Ok(regex(arguments[1].text(), ignores_case)?.is_match(arguments[0].text()))
}

fn is_like<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    Ok(Datum::Boolean(is_match(arguments, Flags::of(arguments.get(2))?.ignores_case)?))
}

fn count<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let regex = regex(arguments[1].text(), false)?;
    Ok(Datum::Integer(matches(&regex, arguments[0].text()).count() as i64))
}

/// Unlike `find_iter`, and like PostgreSQL, it also finds an empty match right after another.
fn matches<'t>(regex: &Regex, text: &'t str) -> impl Iterator<Item = regex::Match<'t>> {
    std::iter::successors(regex.find(text), move |last| {
        let skipped =
            if last.is_empty() { text[last.end()..].chars().next()?.len_utf8() } else { 0 };
        regex.find_at(text, last.end() + skipped)
    })
}

/// The first match, or with `takes_group` what its first group has if there is one.
fn found<'a>(arguments: &mut [Datum<'a>], takes_group: bool) -> Outcome<'a> {
    let (text, regex) = (arguments[0].text(), regex(arguments[1].text(), false)?);
    let found = if takes_group && regex.captures_len() > 1 {
        regex.captures(text).and_then(|groups| groups.get(1))
    } else {
        regex.find(text)
    };
    match found.map(|found| found.range()) {
        Some(bytes) => part(&mut arguments[0], bytes),
        None => Ok(Datum::Null),
    }
}

fn replace<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let (text, replacement) = (arguments[0].text(), arguments[2].text());
    let flags = Flags::of(arguments.get(3))?;
    let regex = regex(arguments[1].text(), flags.ignores_case)?;
    let (mut replaced, mut done) = (String::new(), 0);
    let most = if flags.is_global { usize::MAX } else { 1 };
    // Finding the groups takes several times as long as finding the match.
    let has_groups = replacement.contains('\\');
    for found in matches(&regex, text).take(most) {
        replaced += &text[done..found.start()];
        if has_groups && let Some(groups) = regex.captures_at(text, found.start()) {
            expand(replacement, &groups, &mut replaced)?;
        } else {
            replaced += replacement;
        }
        within_limit(replaced.len())?;
        done = found.end();
    }
    Ok((replaced + &text[done..]).into())
}

/// `\1` to `\9` are the groups, and `\&` is the whole match.
fn expand(replacement: &str, groups: &Captures, out: &mut String) -> Result<(), Failure> {
    let mut rest = replacement;
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let group = |number: u8| groups.get(number.into()).map_or("", |group| group.as_str());
        let (text, taken) = match after.bytes().next() {
            Some(digit @ b'1'..=b'9') => (group(digit - b'0'), 1),
            Some(b'&') => (group(0), 1),
            Some(b'\\') => ("\\", 1),
            _ => ("\\", 0),
        };
        out.push_str(text);
        within_limit(out.len())?;
        rest = &after[taken..];
    }
    out.push_str(rest);
    Ok(())
}
