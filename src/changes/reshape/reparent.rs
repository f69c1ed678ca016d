//! Moves a transaction under another parent, so that it still reads the same values.

use crate::base::error::{Error, Result};
use crate::path::{Base, Meta, Path, Step};
use crate::project::{Field, Project, steps_from_root};

/// `to` is the new parent; `None` makes it a top-level transaction.
pub fn reparent(project: &Project, name: &str, to: Option<&str>) -> Result<Project> {
    let refuse = |why: String| Error::new(format!("`{name}` cannot move there: {why}"));
    let placed = project.placed();
    let find = |name: &str| {
        placed
            .iter()
            .position(|it| it.transaction.name == name)
            .ok_or_else(|| refuse(format!("there is no `{name}`")))
    };
    let at = find(name)?;
    let target = to.map(find).transpose()?;
    let (family, steps) = (placed[at].transaction.family().len(), &placed[at].steps);
    if target.is_some_and(|target| (at..at + family).contains(&target)) {
        return Err(refuse("a transaction cannot go under itself".to_owned()));
    }
    if placed[at].parent.is_some_and(|parent| placed[parent].transaction.recurs.is_some()) {
        return Err(refuse(
            "its parent is a tree, and no other path reaches all its levels".to_owned(),
        ));
    }
    let path = match target.map(|target| &placed[target]) {
        None => Path::absolute(steps.clone()),
        Some(parent) => {
            // `/` is the document itself where that is an object.
            let from_document = (parent.steps == [Step::Each]
                && steps.first().is_some_and(|it| it.as_key().is_some()))
            .then_some(&steps[..]);
            let rest = steps
                .strip_prefix(&parent.steps[..])
                .or(from_document)
                .filter(|rest| !rest.is_empty());
            let (own, outer) =
                (Path::absolute(steps.clone()), Path::absolute(parent.steps.clone()));
            Path::relative(
                rest.ok_or_else(|| {
                    refuse(format!(
                        "its items, at `{own}`, are not inside those of `{}`, at `{outer}`",
                        parent.transaction.name
                    ))
                })?
                .to_vec(),
            )
        }
    };
    let mut moved = project.clone();
    let Some(mut transaction) = moved.siblings_mut(name).map(|(siblings, at)| siblings.remove(at))
    else {
        return Ok(moved);
    };
    transaction.path = path;
    transaction.repeats_parent &= to.is_some();
    transaction.fields.retain(|field| to.is_some() || !field.is(Meta::Parent));
    if to.is_some()
        && !transaction.repeats_parent
        && !transaction.fields.iter().any(|field| field.is(Meta::Parent))
    {
        let link = Field::link(Meta::Parent);
        let name = project.column_names(name).take_like(&link.name);
        transaction.fields.insert(
            usize::from(transaction.fields.first().is_some_and(|it| it.is(Meta::Id))),
            Field { name, ..link },
        );
    }
    moved.add_transaction(to, transaction);

    let mut rewritten = Vec::new();
    let after = moved.placed();
    for (old, own) in placed.iter().enumerate().skip(at).take(family) {
        let new =
            after.iter().position(|it| it.transaction.name == own.transaction.name).unwrap_or(0);
        for field in own
            .transaction
            .fields
            .iter()
            .filter(|field| matches!(field.path.base, Base::Up(_) | Base::Via(_)))
        {
            let start =
                |placed, at, base| steps_from_root(placed, at, &Path { base, ..Path::default() });
            let needs_row =
                field.path.as_meta().is_some_and(|meta| !matches!(meta, Meta::Index | Meta::Key));
            let bases = (1..=after[new].depth)
                .map(Base::Up)
                .chain((1..=steps.len()).map(Base::Via).filter(|_| !needs_row));
            let same = bases
                .into_iter()
                .find(|base| start(&after, new, *base) == start(&placed, old, field.path.base));
            let base = same.ok_or_else(|| {
                refuse(format!("the field `{}` could no longer reach `{}`", field.name, field.path))
            })?;
            rewritten.push((&own.transaction.name, &field.name, base));
        }
    }
    for (transaction, field, base) in rewritten {
        moved
            .transaction_mut(transaction)
            .and_then(|it| it.field_mut(field))
            .into_iter()
            .for_each(|field| field.path.base = base);
    }
    Ok(moved)
}
