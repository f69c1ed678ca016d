//! The other things that an array, an object or a string can become, each in one step.

use super::draft::Draft;
use super::reshaping::Reshaping;
use super::{into_parent, redetect, repeat};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::by_value::MOST_TABLES;
use crate::path::Step;
use crate::project::{Edit, Field, FieldId, Header, Project, TransactionId};
use crate::source::Inputs;

/// What to make of a transaction's items. The last two concern a part of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// A table of its own, linked to the parent.
    Table,
    RepeatParent,
    Json,
    Join {
        field: FieldId,
        separator: String,
    },
    Count,
    First,
    /// A column for each value of this field.
    Pivot(FieldId),
    /// A transaction for each value of this field.
    Split(FieldId),
    /// Items that are arrays: by header, or else a column for each position.
    Columns(Option<Header>),
    /// This child is the same thing as its parent, to any depth.
    Tree(TransactionId),
    /// The members of `{}` become columns.
    MembersAsColumns,
    /// The members of the object at these steps in the item become rows.
    MembersAsRows(Vec<Step>),
    /// This field holds JSON, as text or as a subtree, which is mapped as if it were nested.
    Open(FieldId),
}

impl Choice {
    /// The edits that carry it out for the transaction `id`.
    pub fn edits(
        &self,
        project: &Project,
        id: TransactionId,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Vec<Edit>> {
        inputs.will_read_again();
        let gone = || Error::new("what was chosen is no longer in the project");
        let subject = project.find(id).ok_or_else(gone)?;
        let steps = project.item_steps(id).ok_or_else(gone)?;
        let field =
            |id: &FieldId| subject.fields.iter().find(|field| field.id == *id).ok_or_else(gone);
        let takes_all_items =
            matches!(self, Choice::Json | Choice::Count | Choice::Join { .. } | Choice::Pivot(_));
        if takes_all_items && subject.filter.is_some() {
            let name = &subject.name;
            return Err(Error::new(format!(
                "this would take the items that the `where` of `{name}` leaves out"
            ))
            .with_help(format!(
                "a formula such as count({name}.*) or string_agg takes only those that are kept"
            )));
        }
        let draft = Draft::of(project);
        let mut reshaping = Reshaping { before: project, subject, steps, draft, inputs, control };
        let work = &mut reshaping;
        match self {
            Choice::Table => repeat::as_table(work),
            Choice::RepeatParent => repeat::on_parent(work),
            Choice::Json => into_parent::as_json(work),
            Choice::Count => into_parent::as_count(work),
            Choice::Join { field: id, separator } => into_parent::join(work, field(id)?, separator),
            Choice::First => into_parent::first_item(work),
            Choice::Pivot(id) => into_parent::pivot(work, field(id)?),
            Choice::Split(id) => split(work, field(id)?),
            Choice::Columns(header) => redetect::columns(work, header.clone()),
            Choice::Tree(child) => redetect::tree(work, project.find(*child).ok_or_else(gone)?),
            Choice::MembersAsColumns => redetect::members_as_columns(work),
            Choice::MembersAsRows(object) => redetect::members_as_rows(work, object),
            Choice::Open(id) => redetect::open(work, field(id)?),
        }?;
        match reshaping.draft.project().problems().first() {
            Some(problem) => Err(Error::new(problem.to_string())),
            None => Ok(reshaping.draft.into_edits()),
        }
    }
}

fn split(work: &mut Reshaping, by: &Field) -> Result<()> {
    let by_value = work.by_value();
    let parent = work.before.parent_of(work.subject.id).map(|parent| parent.id);
    let before = work.before.next_sibling_of(work.subject.id);
    work.remove_subject();
    for group in by_value.groups(by, MOST_TABLES)? {
        let transaction = Box::new(by_value.table(&group)?);
        work.draft.push(Edit::AddTransaction { parent, before, transaction });
    }
    Ok(())
}
