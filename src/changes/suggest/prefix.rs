//! A prefix on nearly every field.

use std::collections::BTreeMap;

use super::suggestion::{Remedy, Suggestion, SuggestionKind};
use super::survey::TableSurvey;
use crate::base::words::counted;
use crate::path::Step;
use crate::project::names::Taken;
use crate::project::{Edit, Field, FieldEdit, Project};

const FEWEST_FIELDS: usize = 3;

pub fn suggest(project: &Project, table: &TableSurvey) -> Option<Suggestion> {
    let mut by_prefix: BTreeMap<String, Vec<&Field>> = BTreeMap::new();
    for (field, _) in table.values() {
        // Only a key on the way is a prefix. The start of `first_name` is none.
        if let [Step::Key(first), _, ..] = &field.path.steps[..] {
            let prefix = format!("{first}{}", project.detection.separator());
            let short = field.name.strip_prefix(&prefix);
            if short
                .is_some_and(|short| short.starts_with(|it: char| it.is_alphabetic() || it == '_'))
            {
                by_prefix.entry(prefix).or_default().push(field);
            }
        }
    }
    let (prefix, fields) = by_prefix.into_iter().max_by_key(|(_, fields)| fields.len())?;
    if fields.len() * 10 < table.values().count() * 6 {
        return None;
    }
    // One whose short name is taken keeps its own.
    let mut names: Taken = project.column_names(table.transaction.id);
    let short = |field: &Field| field.name[prefix.len()..].to_owned();
    let renamed: Vec<_> = fields.into_iter().filter(|field| names.take(&short(field))).collect();
    if renamed.len() < FEWEST_FIELDS {
        return None;
    }
    let finding = format!(
        "{} of {} start with {prefix}.",
        counted(renamed.len(), "field"),
        table.transaction.name
    );
    let effect = format!("{} becomes {}, and so on.", renamed[0].name, short(renamed[0]));
    let edits = renamed.iter().map(|field| Edit::Field(field.id, FieldEdit::Rename(short(field))));
    let remedy = Remedy::Edits(edits.collect());
    Some(Suggestion::new(
        SuggestionKind::Prefix,
        table.transaction,
        (finding, "Drop that", effect),
        remedy,
    ))
}
