//! The choices that make columns of the parent out of a child's items.

use super::reshaping::Reshaping;
use crate::base::error::{Error, Result};
use crate::changes::by_value::{MOST_COLUMNS, container_of};
use crate::changes::hoist::Hoisting;
use crate::path::{End, Path, Step, name_parts};
use crate::project::{Edit, Extras, Field};
use crate::value::Type;

pub fn as_json(work: &mut Reshaping) -> Result<()> {
    let container = container_of(work.subject);
    if container.iter().any(|step| matches!(step, Step::Each | Step::Members | Step::Filter(_))) {
        return Err(Error::new(format!(
            "`{}` has no single value in its parent that holds all its items",
            work.subject.name
        )));
    }
    let name = work.before.detection.name(&name_parts(container));
    add_columns(work, vec![Field::new(name, Path::relative(container.to_vec()), Type::Json)])?;
    work.remove_subject();
    Ok(())
}

pub fn as_count(work: &mut Reshaping) -> Result<()> {
    let mut parts = name_parts(container_of(work.subject));
    parts.push("count".to_owned());
    let path = Path { end: End::Count, ..Path::relative(work.subject.path.list_steps()) };
    add_columns(work, vec![Field::new(work.before.detection.name(&parts), path, Type::Integer)])?;
    work.remove_subject();
    // Counting the items does not read what is in them.
    work.draft.push(Edit::Ignore(work.steps.clone()));
    Ok(())
}

pub fn join(work: &mut Reshaping, field: &Field, separator: &str) -> Result<()> {
    let subject = work.subject;
    let steps = [subject.path.list_steps(), field.path.steps.clone()].concat();
    let name = work.before.detection.name(&name_parts(&steps));
    let path = Path { end: End::Join(separator.to_owned()), ..Path::relative(steps) };
    add_columns(work, vec![Field::new(name, path, Type::Text)])?;
    // Its other fields keep their table: joining one must not drop them.
    let has_others = subject
        .fields
        .iter()
        .any(|other| (other.reads_item() || other.is_computed()) && other.id != field.id);
    if has_others || !subject.children.is_empty() {
        work.draft.push(Edit::RemoveField(field.id));
    } else {
        work.remove_subject();
    }
    Ok(())
}

pub fn first_item(work: &mut Reshaping) -> Result<()> {
    let hoisting = Hoisting::new(work.before, work.subject)?;
    work.draft.extend(hoisting.as_only_item(work.before, Extras::Drop)?);
    Ok(())
}

pub fn pivot(work: &mut Reshaping, by: &Field) -> Result<()> {
    let parent = work.parent()?;
    let by_value = work.by_value();
    let mut values: Vec<_> = work.subject.fields.iter().collect();
    values.retain(|field| field.reads_item() && field.id != by.id);
    let groups = by_value.groups(by, MOST_COLUMNS)?;
    let columns = groups.iter().flat_map(|group| by_value.columns(group, &values));
    work.draft.extend(Edit::add_fields(parent.id, None, columns));
    if work.subject.children.is_empty() {
        work.remove_subject();
    }
    work.settle()
}

fn add_columns(work: &mut Reshaping, columns: Vec<Field>) -> Result<()> {
    let parent = work.parent()?;
    work.draft.extend(Edit::add_fields(parent.id, None, columns));
    Ok(())
}
