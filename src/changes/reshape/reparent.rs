//! Moves a transaction under another parent, so that it still reads the same values.

use super::draft::Draft;
use crate::base::error::{Error, Result};
use crate::changes::out_of_reach::carry_values_down;
use crate::path::{Base, Meta, Path, Step};
use crate::project::{
    Edit, Field, FieldEdit, Placed, Placement, Project, Transaction, TransactionEdit,
    TransactionIndex, steps_from_root,
};

/// Moves the transaction `moved` under `parent`, or else to the top level.
pub fn reparent(
    project: &Project,
    moved: TransactionIndex,
    parent: Option<TransactionIndex>,
) -> Result<Vec<Edit>> {
    let placed = project.placed();
    let transaction = placed[moved].transaction;
    let refuse = |why| Error::new(format!("`{}` cannot move there: {why}", transaction.name));
    let path = new_path(&placed, moved, parent).map_err(refuse)?;
    let mut draft = Draft::of(project);
    draft.push(Edit::Transaction(transaction.id, TransactionEdit::Path(path)));
    let top = |index| placed[placed.lineage(index).last().expect("it has itself")].transaction;
    let files = &top(moved).files;
    if parent.is_some_and(|parent| top(parent).files != *files) {
        return Err(refuse("the two read different files".to_owned()));
    }
    let files = if parent.is_some() { Vec::new() } else { files.clone() };
    draft.push(Edit::Transaction(transaction.id, TransactionEdit::Files(files)));
    draft.extend(relink(transaction, parent.is_some()));
    let parent = parent.map(|parent| placed[parent].transaction.id);
    draft.push(Edit::MoveTransaction { id: transaction.id, parent, before: None });

    let moved_to = draft.project().index_of(transaction.id).expect("it was only moved");
    let rebased = rebase(&placed, moved, &draft.project().placed(), moved_to).map_err(refuse)?;
    draft.extend(rebased);
    draft.extend(carry_values_down(project, draft.project()));
    draft.project().no_worse_than(project).map_err(|error| refuse(error.message().to_owned()))?;
    Ok(draft.into_edits())
}

/// The path to the same items from the new parent's; or why there is none.
fn new_path(
    placed: &Placement,
    moved: TransactionIndex,
    parent: Option<TransactionIndex>,
) -> Result<Path, String> {
    let Placed { steps, parent: old_parent, .. } = &placed[moved];
    if parent.is_some_and(|parent| placed.is_within(parent, moved)) {
        return Err("a transaction cannot go under itself".to_owned());
    }
    if old_parent.is_some_and(|old| placed[old].transaction.is_tree()) {
        return Err("its parent is a tree, and no other path reaches all its levels".to_owned());
    }
    let Some(parent) = parent else { return Ok(Path::absolute(steps.clone())) };
    let parent = &placed[parent];
    // `/` is the document itself where that is an object.
    if parent.steps == [Step::Each] && matches!(steps.first(), Some(Step::Key(_))) {
        return Ok(Path::relative(steps.clone()));
    }
    match steps.strip_prefix(&parent.steps[..]) {
        Some(rest) if !rest.is_empty() => Ok(Path::relative(rest.to_vec())),
        _ => Err(format!(
            "its items, at `{}`, are not inside those of `{}`, at `{}`",
            Path::absolute(steps.clone()),
            parent.transaction.name,
            Path::absolute(parent.steps.clone()),
        )),
    }
}

/// Gives it a link to its parent if it will have one, and otherwise takes that away.
fn relink(transaction: &Transaction, has_parent: bool) -> Vec<Edit> {
    let id = transaction.id;
    if !has_parent {
        let links = transaction.fields.iter().filter(|field| field.is(Meta::Parent));
        let mut edits: Vec<_> = links.map(|link| Edit::RemoveField(link.id)).collect();
        edits.push(Edit::Transaction(id, TransactionEdit::RepeatsParent(false)));
        return edits;
    }
    if transaction.repeats_parent || transaction.has_link(Meta::Parent) {
        return Vec::new();
    }
    Edit::add_fields(id, transaction.field_after_id(), [Field::link(Meta::Parent)])
}

/// Lets each path of the moved family that starts outside its own item start at the same place
/// as before. The family keeps its order, from `before[old_top]` and from `after[new_top]`.
fn rebase(
    before: &Placement,
    old_top: TransactionIndex,
    after: &Placement,
    new_top: TransactionIndex,
) -> Result<Vec<Edit>, String> {
    let start =
        |placed, index, base| steps_from_root(placed, index, &Path { base, ..Path::default() });
    let mut edits = Vec::new();
    for (old_index, index) in before.family(old_top).zip(after.family(new_top)) {
        for field in &before[old_index].transaction.fields {
            if !matches!(field.path.base, Base::Up(_) | Base::Via(_)) {
                continue;
            }
            let mut bases: Vec<_> = (1..=after[index].depth).map(Base::Up).collect();
            if !field.needs_row() {
                bases.extend((1..=after[index].steps.len()).map(Base::Via));
            }
            let wanted = start(before, old_index, field.path.base);
            let Some(base) = bases.into_iter().find(|base| start(after, index, *base) == wanted)
            else {
                let Field { name, path, .. } = field;
                return Err(format!("the field `{name}` could no longer reach `{path}`"));
            };
            edits.push(Edit::Field(field.id, FieldEdit::Path(Path { base, ..field.path.clone() })));
        }
    }
    Ok(edits)
}
