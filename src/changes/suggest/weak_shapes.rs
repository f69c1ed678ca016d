//! The shapes that the sample has too little evidence for, to detect them unasked.

use std::collections::{BTreeMap, BTreeSet};

use super::suggestion::{Remedy, Suggestion, SuggestionKind, listed};
use super::survey::TableSurvey;
use crate::changes::refresh::at_own_position;
use crate::changes::reshape::Choice;
use crate::path::{Path, Step};
use crate::project::{Edit, Field, FieldEdit, Header, Project, TransactionEdit};

/// Rows of words, of which the first are in no other row.
pub fn header(table: &TableSurvey) -> Option<Suggestion> {
    let transaction = table.transaction;
    let mut names = Vec::new();
    for (field, column) in table.values() {
        let name = column.first.as_deref().filter(|name| name.starts_with(char::is_alphabetic))?;
        let is_position = matches!(field.path.steps[..], [Step::Position(_)]);
        if !is_position || column.repeats_first || names.contains(&name) {
            return None;
        }
        names.push(name);
    }
    if names.is_empty() || table.rows < 2 || table.parents > 1 || transaction.header.is_some() {
        return None;
    }
    let finding = format!("The first row of {} may be a header.", transaction.name);
    let words = (
        finding,
        "Name the columns by it",
        format!("One row less, and the columns {}.", listed(names)),
    );
    let remedy = Remedy::Choice(Choice::Columns(Some(Header::FirstRow)));
    Some(Suggestion::new(SuggestionKind::Header, transaction, words, remedy))
}

/// Lists of plain values in one object, which are equally long but short.
pub fn parallel(project: &Project, tables: &[TableSurvey]) -> Vec<Suggestion> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for table in tables.iter().filter(|table| table.longest > 1 && !table.transaction.computes()) {
        let transaction = table.transaction;
        if let [holder @ .., Step::Key(key), Step::Each] = &transaction.path.steps[..]
            && let [(value, _)] = table.values().collect::<Vec<_>>()[..]
            && value.path == Path::default()
            && transaction.children.is_empty()
            && holder.iter().all(|step| step.as_key().is_some())
        {
            let parent = project.parent_of(transaction.id).and_then(|it| project.index_of(it.id));
            let place = (parent, Path::relative(holder.to_vec()).to_string(), &transaction.files);
            groups.entry((place, table.rows_by_parent)).or_default().push((
                transaction,
                key,
                value,
            ));
        }
    }
    let mut suggestions = Vec::new();
    for group in groups.into_values().filter(|group| group.len() > 1) {
        let (leader, key, value) = group[0];
        let name = |key: &String| project.detection.name(std::slice::from_ref(key));
        let mut edits = vec![
            Edit::Transaction(leader.id, TransactionEdit::Parallel(true)),
            Edit::Field(value.id, FieldEdit::Rename(name(key))),
        ];
        for (other, key, value) in &group[1..] {
            let path = at_own_position(&other.path);
            edits.push(Edit::RemoveTransaction(other.id));
            edits.extend(Edit::add_fields(
                leader.id,
                None,
                [Field { name: name(key), path, ..value.duplicate() }],
            ));
        }
        let finding =
            format!("{} are always equally long.", listed(group.iter().map(|it| &it.0.name)));
        let effect =
            format!("They become the columns of {}. Unequal lengths will not fit.", leader.name);
        let words = (finding, "Put them side by side", effect);
        suggestions.push(Suggestion::new(
            SuggestionKind::Parallel,
            leader,
            words,
            Remedy::Edits(edits),
        ));
    }
    suggestions
}

/// In a table of one row, an object whose members all have the same fields.
pub fn keyed(table: &TableSurvey) -> Vec<Suggestion> {
    // For each object, the paths in each of its members. A plain member has only the empty one.
    let mut objects: BTreeMap<Vec<&str>, BTreeMap<&str, BTreeSet<Vec<&str>>>> = BTreeMap::new();
    for (field, _) in table.values().filter(|(field, _)| field.reads_item()) {
        let keys: Vec<_> = field.path.steps.iter().map_while(Step::as_key).collect();
        for depth in 1..keys.len() {
            let members = objects.entry(keys[..depth].to_vec()).or_default();
            members.entry(keys[depth]).or_default().insert(keys[depth + 1..].to_vec());
        }
    }
    let mut suggestions = Vec::new();
    for (keys, members) in objects {
        let first = members.values().next().expect("it was made for a member");
        let are_alike =
            members.len() > 1 && first.len() > 1 && members.values().all(|it| it == first);
        if table.rows == 1 && !table.repeats && are_alike {
            let finding =
                format!("The members of {} are alike: {}.", keys.join("/"), listed(members.keys()));
            let words = (
                finding,
                "Make them rows",
                "They get a table, with their keys as a column.".to_owned(),
            );
            let remedy =
                Remedy::Choice(Choice::MembersAsRows(keys.into_iter().map(Step::key).collect()));
            suggestions.push(Suggestion::new(
                SuggestionKind::Keyed,
                table.transaction,
                words,
                remedy,
            ));
        }
    }
    suggestions
}
