//! Switches a child between a table of its own and more rows of its parent's.

use super::reshaping::Reshaping;
use crate::base::error::Result;
use crate::path::Meta;
use crate::project::names::{Taken, VALUE};
use crate::project::{Edit, Field, FieldEdit, TransactionEdit};

/// The child's name goes before each field's, to tell its columns from the parent's.
pub fn on_parent(work: &mut Reshaping) -> Result<()> {
    let prefix = prefix(work);
    let separator = work.before.detection.separator();
    work.remove_fields(|field| field.is(Meta::Parent) || field.is(Meta::Index));
    let renames = work.subject.fields.iter().map(|field| {
        let is_item_itself = field.reads_item() && field.path.steps.is_empty();
        let name = if is_item_itself {
            prefix.clone()
        } else {
            format!("{prefix}{separator}{}", field.name.trim_start_matches('_'))
        };
        Edit::Field(field.id, FieldEdit::Rename(name))
    });
    work.draft.extend(renames);
    work.draft.push(Edit::Transaction(work.subject.id, TransactionEdit::RepeatsParent(true)));
    put_back(work)
}

/// Takes back what `on_parent` did.
pub fn as_table(work: &mut Reshaping) -> Result<()> {
    let subject = work.subject;
    let prefix = prefix(work);
    let separator = work.before.detection.separator();
    let links = [Meta::Parent, Meta::Index].map(Field::link);
    let mut names: Vec<_> =
        subject.fields.iter().map(|field| without_prefix(field, &prefix, separator)).collect();
    Taken::of(links.iter().map(|link| &link.name)).settle(&mut names);
    let renames = subject.fields.iter().zip(names);
    work.draft.extend(renames.map(|(field, name)| Edit::Field(field.id, FieldEdit::Rename(name))));
    work.draft.push(Edit::Transaction(subject.id, TransactionEdit::RepeatsParent(false)));
    work.draft.extend(Edit::add_fields(subject.id, subject.field_after_id(), links));
    put_back(work)
}

fn prefix(work: &Reshaping) -> String {
    work.before.detection.name(std::slice::from_ref(&work.subject.name))
}

fn without_prefix(field: &Field, prefix: &str, separator: &str) -> String {
    if field.is(Meta::Id) {
        return Field::link(Meta::Id).name;
    }
    match field.name.strip_prefix(prefix) {
        Some("") => VALUE.to_owned(),
        Some(rest) => rest.strip_prefix(separator).unwrap_or(&field.name).to_owned(),
        None => field.name.clone(),
    }
}

/// A move to where it is already settles its names in its new table, and the parent's `_id`.
fn put_back(work: &mut Reshaping) -> Result<()> {
    let id = work.subject.id;
    let parent = Some(work.parent()?.id);
    work.draft.push(Edit::MoveTransaction { id, parent, before: work.before.next_sibling_of(id) });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Type;

    #[test]
    fn a_column_loses_the_prefix_only_where_that_is_a_whole_word() {
        let cases = [
            ("tag_colour", "colour", "colour"),
            ("tag", ".", "value"),
            ("tagline", "line", "tagline"),
            ("mine", "colour", "mine"),
            ("tag_id", "#id", "_id"),
        ];
        for (name, path, expected) in cases {
            let field = Field::new(name, path.parse().unwrap(), Type::Text);
            assert_eq!(without_prefix(&field, "tag", "_"), expected);
        }
    }
}
