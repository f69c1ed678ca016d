//! Names for tables and columns: readable, unique ignoring case, and the same on every run.

use foldhash::{HashMap, HashSet};

use super::{Detection, Field, Transaction};
use crate::path::{Path, Step};

/// The name of a field for plain items.
pub const VALUE: &str = "value";

/// Stands for a key that has nothing to show.
const BLANK: &str = "blank";

impl Detection {
    /// The name for the keys in `parts`.
    pub fn name(&self, parts: &[String]) -> String {
        let is_blank = |part: &str| part.chars().all(|c| c.is_whitespace() || c.is_control());
        let parts: Vec<_> =
            parts.iter().map(|part| if is_blank(part) { BLANK } else { part }).collect();
        let name = if parts.is_empty() { VALUE.to_owned() } else { parts.join(self.separator()) };
        // A field of that one name would read the file's name instead of its path.
        if self.sql_names || name.eq_ignore_ascii_case(Field::INPUT_FILE) {
            sql_name(&name)
        } else {
            name.replace(char::is_control, " ")
        }
    }
}

/// Letters, digits and underscores only, and no digit first.
fn sql_name(name: &str) -> String {
    let words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("_");
    if name.is_empty() {
        BLANK.to_owned()
    } else if name.starts_with(char::is_numeric) {
        format!("_{name}")
    } else {
        name
    }
}

/// The names in use in one table or project, in lower case.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    /// The last suffix given to each name, so that thousands of clashes do not each count from 2.
    last_suffix: HashMap<String, usize>,
}

impl Taken {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a String>) -> Taken {
        let names = names.into_iter().map(|name| name.to_lowercase()).collect();
        Taken { names, ..Taken::default() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase())
    }

    /// Takes `name` if it is free.
    pub fn take(&mut self, name: &str) -> bool {
        self.names.insert(name.to_lowercase())
    }

    /// Takes `name`, or else `name_2`, `name_3` and so on.
    pub fn take_like(&mut self, name: &str) -> String {
        if self.take(name) {
            return name.to_owned();
        }
        let suffix = self.last_suffix.entry(name.to_lowercase()).or_insert(1);
        loop {
            *suffix += 1;
            let candidate = format!("{name}_{suffix}");
            if self.names.insert(candidate.to_lowercase()) {
                return candidate;
            }
        }
    }

    /// Makes `names` unique. A name that is free as it stands is never given to another.
    pub fn settle<'a>(&mut self, names: impl IntoIterator<Item = &'a mut String>) {
        let mut clashing = Vec::new();
        for name in names {
            if !self.take(name) {
                clashing.push(name);
            }
        }
        for name in clashing {
            *name = self.take_like(name);
        }
    }

    /// Like `settle`, but which name gets a suffix follows from the paths. The order of keys in a
    /// sample may change overnight, and two columns must not swap with it.
    pub fn settle_by_path(&mut self, mut named: Vec<(Vec<Step>, &mut String)>) {
        // The shortest path keeps its name; of `id` and `ID`, the one in lower case.
        named.sort_by_cached_key(|(steps, _)| {
            (steps.len(), std::cmp::Reverse(Path::relative(steps.clone()).to_string()))
        });
        self.settle(named.into_iter().map(|(_, name)| name));
    }

    /// Settles the columns of `table`, with those of the children that repeat it. Links come first.
    pub fn settle_columns(&mut self, table: &mut Transaction) {
        let mut columns = Vec::new();
        gather_columns(table, &[], &mut columns);
        self.settle_by_path(columns);
    }
}

/// `steps` lead from the table's own item to that of `transaction`.
fn gather_columns<'a>(
    transaction: &'a mut Transaction,
    steps: &[Step],
    columns: &mut Vec<(Vec<Step>, &'a mut String)>,
) {
    for Field { name, path, .. } in &mut transaction.fields {
        let mut from_table = [steps, &path.steps].concat();
        if path.as_meta().is_none() {
            // One step longer, so that even the item itself comes after the links.
            from_table.push(Step::Each);
        }
        columns.push((from_table, name));
    }
    for child in transaction.children.iter_mut().filter(|child| child.repeats_parent) {
        let steps = [steps, &child.path.steps].concat();
        gather_columns(child, &steps, columns);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_become_a_name() {
        let cases: [(&[&str], &str, &str); 6] = [
            (&[], "value", "value"),
            (&["ship", "to"], "ship_to", "ship_to"),
            (&["a", " "], "a_blank", "a_blank"),
            (&["2nd line\n"], "2nd line ", "_2nd_line"),
            (&["%"], "%", "blank"),
            (&["sys.inputfile"], "sys_inputfile", "sys_inputfile"),
        ];
        let for_sql = Detection { sql_names: true, ..Detection::default() };
        for (keys, plain, sql) in cases {
            let parts: Vec<_> = keys.iter().map(ToString::to_string).collect();
            assert_eq!(Detection::default().name(&parts), plain);
            assert_eq!(for_sql.name(&parts), sql);
        }
    }

    #[test]
    fn a_free_name_is_never_given_to_another() {
        let cases = [
            (["a", "A", "b"], ["a", "A_2", "b"]),
            (["a", "a", "a_2"], ["a", "a_3", "a_2"]),
            (["a", "a", "a"], ["a", "a_2", "a_3"]),
        ];
        for (names, expected) in cases {
            let mut names = names.map(str::to_owned);
            Taken::default().settle(&mut names);
            assert_eq!(names, expected);
        }
    }
}
