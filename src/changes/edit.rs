//! The small steps that changes are made of. Each names what it edits, and does nothing if an
//! earlier choice has taken that away.

use super::hoist;
use crate::path::{Path, Step};
use crate::project::{Extras, Field, Hoist, Project, Transaction};
use crate::value::Typing;

#[derive(Clone, Debug)]
pub enum Edit {
    AddField {
        to: String,
        field: Field,
    },
    AddTransaction {
        to: Option<String>,
        transaction: Transaction,
    },
    /// Gives the top-level transactions their link to the document's row.
    LinkToDocument,
    Ignore(Vec<Step>),
    Field {
        of: String,
        name: String,
        edit: FieldEdit,
    },
    RemoveTransaction(String),
    RepointEntry(Path),
    AddHoist {
        to: String,
        hoist: Hoist,
    },
    Hoist {
        of: String,
        path: Path,
        edit: HoistEdit,
    },
}

#[derive(Clone, Debug)]
pub enum FieldEdit {
    Retype(Typing),
    Repoint(Path),
    Nulls(Vec<String>),
    Remove,
}

#[derive(Clone, Copy, Debug)]
pub enum HoistEdit {
    Count(usize),
    DropExtras,
    Restore,
}

pub fn apply_all<'a>(project: &mut Project, edits: impl Iterator<Item = &'a Edit>) {
    let mut edits = edits.peekable();
    while let Some(edit) = edits.next() {
        let Edit::AddField { to, field } = edit else {
            edit.apply(project);
            continue;
        };
        // Together, since making names unique looks at the whole table.
        let mut fields = vec![field.clone()];
        while let Some(Edit::AddField { field, .. }) =
            edits.next_if(|next| matches!(next, Edit::AddField { to: same, .. } if same == to))
        {
            fields.push(field.clone());
        }
        project.add_fields(to, None, fields);
    }
}

impl Edit {
    pub fn field(of: &str, name: &str, edit: FieldEdit) -> Edit {
        Edit::Field { of: of.to_owned(), name: name.to_owned(), edit }
    }

    /// The transaction that it changes or adds to.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Edit::AddField { to: name, .. }
            | Edit::Field { of: name, .. }
            | Edit::Hoist { of: name, .. }
            | Edit::AddHoist { to: name, .. } => Some(name),
            Edit::AddTransaction { to, .. } => to.as_deref(),
            _ => None,
        }
    }

    fn apply(&self, project: &mut Project) -> Option<()> {
        match self {
            Edit::AddField { to, field } => drop(project.add_fields(to, None, vec![field.clone()])),
            Edit::AddTransaction { to, transaction } => {
                drop(project.add_transaction(to.as_deref(), transaction.clone()))
            }
            Edit::LinkToDocument => {
                project.transactions.iter_mut().for_each(crate::detect::link_to_document)
            }
            Edit::RepointEntry(path) => project.transactions[0].path = path.clone(),
            Edit::Ignore(steps) => project.add_ignore(steps),
            Edit::RemoveTransaction(name) => {
                project.siblings_mut(name).map(|(siblings, at)| drop(siblings.remove(at)))?
            }
            Edit::AddHoist { to, hoist } => {
                project.transaction_mut(to)?.hoisted.push(hoist.clone())
            }
            Edit::Field { of, name, edit } => {
                let transaction = project.transaction_mut(of)?;
                let at = transaction.fields.iter().position(|field| field.name == *name)?;
                let field = &mut transaction.fields[at];
                match edit {
                    FieldEdit::Retype(typing) => field.set_typing(typing),
                    FieldEdit::Repoint(path) => field.path = path.clone(),
                    FieldEdit::Nulls(texts) => field.nulls.extend(texts.iter().cloned()),
                    FieldEdit::Remove => drop(transaction.fields.remove(at)),
                }
            }
            Edit::Hoist { of, path, edit } => match edit {
                HoistEdit::Count(count) => hoist::raise_count(project, of, path, *count)?,
                HoistEdit::DropExtras => {
                    project
                        .transaction_mut(of)?
                        .hoisted
                        .iter_mut()
                        .find(|it| it.path == *path)?
                        .extras = Extras::Drop
                }
                HoistEdit::Restore => drop(hoist::restore(project, of, path)?),
            },
        }
        Some(())
    }
}
