//! The names of sheets.

use crate::output::legal::{NameLength, shortened_names};
use crate::project::names::Taken;

const LONGEST: NameLength = NameLength::Utf16Units(31);

/// `tables` has each table's name and the number of its sheets.
pub fn sheet_names<'a>(tables: impl Iterator<Item = (&'a String, usize)>) -> Vec<String> {
    let mut names = Vec::new();
    for (table, sheets) in tables {
        let safe = table.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), "_");
        // Excel keeps this name for itself.
        let safe = Taken::of([&"History".to_owned()]).take_like(&safe);
        names.push(safe.clone());
        for number in 2..=sheets {
            names.push(format!("{safe} ({number})"));
        }
    }
    shortened_names(names, LONGEST)
}

/// The name of the sheet that `sheet` would carry on from: `lines` for `lines (2)`.
pub fn without_number(sheet: &str) -> &str {
    sheet.rsplit_once(" (").map_or(sheet, |(first, _)| first)
}
