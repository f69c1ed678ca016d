//! Fields whose values say more than their type does: times, numbers, dates or JSON.

use super::column::{ColumnSurvey, NO_VALUE_TEXTS, ends_in_word, words_of};
use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed, subject};
use super::survey::TableSurvey;
use crate::changes::reshape::Choice;
use crate::path::Step;
use crate::project::{Edit, Field, FieldEdit};
use crate::value::{Recognizer, Type, Typing};

/// From the year 1990 to 2050.
const SECONDS: std::ops::Range<i64> = 631_152_000..2_524_608_000;
const UNITS: [(i64, &str); 4] = [
    (1, "epoch_seconds"),
    (1_000, "epoch_millis"),
    (1_000_000, "epoch_micros"),
    (1_000_000_000, "epoch_nanos"),
];
/// Ids and sizes have ten digits too, so the name must agree.
const TIME_WORDS: [&str; 30] = [
    "time",
    "timestamp",
    "date",
    "datetime",
    "at",
    "on",
    "ts",
    "dt",
    "t",
    "epoch",
    "unix",
    "utc",
    "created",
    "updated",
    "modified",
    "generated",
    "published",
    "edited",
    "expires",
    "expiry",
    "start",
    "end",
    "since",
    "until",
    "sunrise",
    "sunset",
    "seen",
    "clock",
    "exp",
    "iat",
];
/// These may be all digits in a sample, and are still no numbers.
const CODE_WORDS: [&str; 9] =
    ["id", "zip", "code", "postcode", "phone", "fax", "sku", "version", "number"];

pub fn suggest(table: &TableSurvey, recognizer: &Recognizer) -> Vec<Suggestion> {
    let mut suggestions = Vec::new();
    let (mut times, mut with_nulls, mut typed) = (Vec::new(), Vec::new(), Vec::new());
    for (field, column) in
        table.values().filter(|(field, _)| !field.pinned && field.format.is_none())
    {
        if let Some(typing) = as_time(field, column) {
            times.push((field, column, typing));
        } else if let Some(typing) = as_typed(field, column, recognizer) {
            if column.no_value_texts == 0 { &mut typed } else { &mut with_nulls }
                .push((field, column, typing));
        } else if column.texts.strings > 0 && !column.has_other_than_json && field.reads_item() {
            suggestions.extend(opening(table, field));
        }
    }
    let groups = [
        (
            SuggestionKind::Timestamp,
            times,
            "like a time since 1970",
            ["Make it a Timestamp", "Make them Timestamps"],
        ),
        (
            SuggestionKind::Nulls,
            with_nulls,
            "a number or date, or else a text for none",
            ["Treat that as NULL"; 2],
        ),
        (
            SuggestionKind::Type,
            typed,
            "a number or date in quotes",
            ["Give it its type", "Give them their types"],
        ),
    ];
    for (kind, fields, what, offers) in
        groups.into_iter().filter(|(_, fields, ..)| !fields.is_empty())
    {
        let (subject, verb) =
            subject(table.transaction, &fields.iter().map(|it| it.0).collect::<Vec<_>>());
        let each = if fields.len() > 1 { " each" } else { "" };
        let types = fields.iter().map(|(field, _, typing)| format!("{} {}", field.name, typing.ty));
        let effect = format!("New types: {}. Any other text will not fit.", listed(types));
        let words = (
            format!("{subject} {verb}{each} {what}."),
            offers[usize::from(fields.len() > 1)],
            effect,
        );
        let edits =
            fields.into_iter().flat_map(|(field, column, typing)| retype(field, column, typing));
        suggestions.push(Suggestion::new(
            kind,
            table.transaction,
            words,
            Remedy::Edits(edits.collect()),
        ));
    }
    suggestions
}

fn retype(field: &Field, column: &ColumnSurvey, typing: Typing) -> Vec<Edit> {
    let mut edits = vec![FieldEdit::Retype(typing), FieldEdit::Pinned(true)];
    let texts = (0..).zip(NO_VALUE_TEXTS).filter(|(bit, _)| column.no_value_texts >> bit & 1 == 1);
    if column.no_value_texts != 0 {
        edits.push(FieldEdit::MoreNulls(texts.map(|(_, text)| text.to_owned()).collect()));
    }
    edits.into_iter().map(|edit| Edit::Field(field.id, edit)).collect()
}

fn as_time(field: &Field, column: &ColumnSurvey) -> Option<Typing> {
    let (least, greatest) = column.range?;
    let is_in =
        |(unit, _): &(i64, &str)| [least, greatest].iter().all(|it| SECONDS.contains(&(it / unit)));
    let (unit, format) = UNITS.into_iter().find(is_in)?;
    let is_time_word = |word: &String| TIME_WORDS.contains(&&word[..]) || word.ends_with("time");
    if !words_of(field).iter().any(is_time_word) || ends_in_word(field, &CODE_WORDS) {
        return None;
    }
    let nanoseconds = unit == 1_000_000_000;
    Some(Typing { ty: Type::Timestamp, format: Some(format), nanoseconds, ..Typing::default() })
}

fn as_typed(field: &Field, column: &ColumnSurvey, recognizer: &Recognizer) -> Option<Typing> {
    let texts = &column.texts;
    let typing = match texts.unquoted() {
        // `12E3` is more often a code than a number.
        Some(numbers) if ends_in_word(field, &CODE_WORDS) || numbers.has_exponent() => return None,
        Some(numbers) => numbers.typing(recognizer),
        None => texts.typing(recognizer),
    };
    if typing.ty == Type::Text { None } else { Some(typing) }
}

fn opening(table: &TableSurvey, field: &Field) -> Option<Suggestion> {
    // A choice is for one transaction, and a repeating child's field is not this one's.
    table.transaction.number_of(field.id)?;
    // A refresh cannot find what is in a text behind these.
    if field.path.steps.iter().any(|step| matches!(step, Step::Unwrap | Step::Either(_))) {
        return None;
    }
    let finding = format!("{} of {} holds JSON.", field.name, table.transaction.name);
    let words =
        (finding, "Open it", "What is in it gets columns and tables of its own.".to_owned());
    Some(Suggestion::new(
        SuggestionKind::Open,
        table.transaction,
        words,
        Remedy::Choice(Choice::Open(field.id)),
    ))
}
