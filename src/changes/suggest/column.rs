//! What the cells of one column have in common.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::path::{Meta, Step};
use crate::project::Field;
use crate::value::{Kind, Recognizer, Stats, Type, as_text, integer};

/// What stands for a missing number or date.
pub const NO_VALUE_TEXTS: [&str; 10] = [
    "",
    "0000-00-00",
    "0000-00-00 00:00:00",
    "0000-00-00T00:00:00",
    "N/A",
    "n/a",
    "NA",
    "-",
    "null",
    "NULL",
];
/// More different values than this are no names or kinds.
const MOST_VALUES: usize = 60;
const LONGEST_VALUE: usize = 100;
/// Uniqueness is not checked past so many rows, to bound memory.
const MOST_UNIQUE_ROWS: usize = 5_000_000;

#[derive(Default)]
pub struct ColumnSurvey {
    pub filled: u64,
    /// Of a Text field's cells that are none of `NO_VALUE_TEXTS`.
    pub texts: Stats,
    /// A bit for each of those that it has.
    pub no_value_texts: u16,
    /// Whether one of those texts is no JSON object or array.
    pub has_other_than_json: bool,
    /// The least and greatest, until a cell is no whole number.
    pub range: Option<(i64, i64)>,
    has_other_than_integers: bool,
    /// While they are few, each with its number in the order of the sample.
    pub values: Option<HashMap<Box<[u8]>, usize>>,
    pub first: Option<String>,
    pub repeats_first: bool,
    /// While no value has come twice.
    hashes: Option<HashSet<u64>>,
    is_text: bool,
    may_be_integer: bool,
}

impl ColumnSurvey {
    pub fn new(field: &Field, may_be_key: bool) -> ColumnSurvey {
        let is_value = field.path.as_meta().is_none();
        let is_text = is_value && field.ty == Type::Text;
        ColumnSurvey {
            values: is_text.then_some(HashMap::default()),
            hashes: may_be_key.then_some(HashSet::default()),
            is_text,
            may_be_integer: is_text || (is_value && field.ty == Type::Integer),
            ..ColumnSurvey::default()
        }
    }

    pub fn is_unique(&self) -> bool {
        self.hashes.is_some()
    }

    pub fn add(&mut self, cell: &[u8], recognizer: &Recognizer) {
        self.filled += 1;
        if let Some(hashes) = &mut self.hashes
            && (!hashes.insert(FixedState::default().hash_one(cell))
                || hashes.len() > MOST_UNIQUE_ROWS)
        {
            self.hashes = None;
        }
        if self.may_be_integer && !self.has_other_than_integers {
            let number = integer(cell);
            let (least, greatest) = self.range.unwrap_or((i64::MAX, i64::MIN));
            self.range = number.map(|number| (number.min(least), number.max(greatest)));
            self.has_other_than_integers = number.is_none();
        }
        if self.is_text {
            self.add_text(cell, recognizer);
        }
    }

    fn add_text(&mut self, cell: &[u8], recognizer: &Recognizer) {
        match &self.first {
            Some(first) => self.repeats_first |= first.as_bytes() == cell,
            None => self.first = Some(as_text(cell).to_owned()),
        }
        if let Some(values) = &mut self.values
            && !values.contains_key(cell)
        {
            values.insert(cell.into(), values.len());
            if values.len() > MOST_VALUES || cell.len() > LONGEST_VALUE {
                self.values = None;
            }
        }
        if self.texts.is_settled_text(recognizer) && self.has_other_than_json {
            return;
        }
        if let Some(bit) = NO_VALUE_TEXTS.iter().position(|text| text.as_bytes() == cell) {
            self.no_value_texts |= 1 << bit;
            // `json()` takes an empty text for nothing.
            self.has_other_than_json |= !cell.is_empty();
            return;
        }
        self.texts.observe(Kind::String, cell, recognizer);
        if !self.has_other_than_json {
            self.has_other_than_json = !matches!(cell, [b'{' | b'[', ..])
                || serde_json::from_slice::<serde::de::IgnoredAny>(cell).is_err();
        }
    }

    /// Its few values, in the order of the sample.
    pub fn few_values(&self) -> Option<Vec<&str>> {
        let mut values: Vec<_> = self.values.as_ref()?.iter().collect();
        values.sort_by_key(|(_, number)| **number);
        Some(values.into_iter().map(|(value, _)| as_text(value)).collect())
    }
}

/// The words of the last key that the field reads, or else of its name, in lower case.
pub fn words_of(field: &Field) -> Vec<String> {
    let key = field.path.steps.iter().rev().find_map(Step::as_key);
    let key = if field.is(Meta::Key) { "key" } else { key.unwrap_or(&field.name) };
    let mut words = vec![String::new()];
    let mut is_after_small = false;
    for character in key.chars() {
        if !character.is_alphanumeric() || (character.is_uppercase() && is_after_small) {
            words.push(String::new());
        }
        is_after_small = character.is_lowercase();
        if character.is_alphanumeric() {
            words.last_mut().expect("there is one").extend(character.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn ends_in_word(field: &Field, words: &[&str]) -> bool {
    words_of(field).last().is_some_and(|last| words.contains(&&last[..]))
}
