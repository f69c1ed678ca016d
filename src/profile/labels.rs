//! The names that an array would give to columns, if it were a header.

use foldhash::HashSet;

use crate::json::Tape;
use crate::value::{Stats, as_text};

/// The longest array that may stand for a row or a header.
pub const MOST_COLUMNS: usize = 2000;
/// A longer text is prose, not a name.
const MOST_NAME_BYTES: usize = 200;
/// The keys that hold the name where a header's items are objects, the likeliest first.
const NAME_KEYS: [&str; 10] = [
    "name",
    "Name",
    "columnName",
    "ColumnName",
    "column_name",
    "text",
    "label",
    "title",
    "id",
    "key",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// At least one, and no two the same.
    pub names: Vec<String>,
    /// The key that holds the name, where the items are objects.
    pub key: Option<&'static str>,
    /// Whether another array here had other items.
    pub vary: bool,
}

impl Labels {
    /// The names in an array of `length` strings, or objects that each have one, if they all differ.
    pub(super) fn read(tape: &mut Tape, array: u32, length: usize) -> Option<Labels> {
        if length == 0 || length > MOST_COLUMNS {
            return None;
        }
        let first_item = array + 1;
        let is_name = |name: u32| tape[name].kind.is_string() && tape[name].text.len > 0;
        let key =
            NAME_KEYS.into_iter().find(|key| member(tape, first_item, key).is_some_and(is_name));
        let mut names = Vec::new();
        let mut items = tape.children(array);
        while let Some(item) = items.next(tape) {
            let name = match key {
                Some(key) => member(tape, item, key)?,
                None => item,
            };
            if !tape[name].kind.is_string() {
                return None;
            }
            let text = tape.plain(name);
            if tape.bytes(text).len() > MOST_NAME_BYTES {
                return None;
            }
            names.push(as_text(tape.bytes(text)).to_owned());
        }
        let distinct: HashSet<_> = names.iter().collect();
        if distinct.len() < names.len() {
            return None;
        }
        Some(Labels { names, key, vary: false })
    }
}

fn member(tape: &Tape, object: u32, key: &str) -> Option<u32> {
    tape.each_child(object).find(|member| tape.key(*member) == key.as_bytes())
}

/// What shows whether the first row of a list is a header.
#[derive(Clone, Debug, Default)]
pub struct TableEvidence {
    /// For rows: how many were the first of their list, and their names if all had the same.
    pub first_rows: u64,
    pub first_row: Option<Labels>,
    /// For a position in rows: its strings below the first rows, apart from the empty ones.
    pub texts: Stats,
    pub blanks: u64,
}

impl TableEvidence {
    pub fn add_first_rows(&mut self, count: u64, labels: &Option<Labels>) {
        if self.first_rows == 0 {
            self.first_row.clone_from(labels);
        } else if count > 0 && self.first_row != *labels {
            self.first_row = None;
        }
        self.first_rows += count;
    }

    pub fn merge(&mut self, other: &TableEvidence) {
        self.add_first_rows(other.first_rows, &other.first_row);
        self.texts.merge(&other.texts);
        self.blanks += other.blanks;
    }
}

/// The earliest of the arrays at one path.
#[derive(Clone, Debug, Default)]
pub struct FirstArray {
    /// Rises through the sample.
    pub place: u64,
    pub labels: Option<Box<Labels>>,
}

impl FirstArray {
    /// Both sides must have seen an array.
    pub fn merge(&mut self, other: &FirstArray) {
        let differ = self.labels != other.labels;
        if other.place < self.place {
            self.clone_from(other);
        }
        if let Some(labels) = &mut self.labels {
            labels.vary |= differ;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::profile::Summary;

    #[test]
    fn names_are_short_distinct_strings() {
        let prose = format!(r#"["a","{}"]"#, "b".repeat(201));
        let cases = [
            (r#"["a","\u0062"]"#, Some("a b")),
            (r#"[{"id":"x","name":"a"},{"name":"b"}]"#, Some("a b")),
            (r#"[{"title":"a"}]"#, Some("a")),
            (r#"[{"name":"a"},{"id":"b"}]"#, None),
            (r#"[{"id":1,"text":"a"}]"#, Some("a")),
            (r#"[{"note":"a"}]"#, None),
            (r#"["a","a"]"#, None),
            (r#"["a",1]"#, None),
            ("[]", None),
            (&prose, None),
        ];
        for (json, expected) in cases {
            let names = Summary::of(json).labels().map(|labels| labels.names.join(" "));
            assert_eq!(names.as_deref(), expected, "{json}");
        }
    }
}
