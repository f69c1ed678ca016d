//! Lets a formula go on reading the field of a transaction that is no longer above its own.

use foldhash::HashMap;

use crate::formula::spelled;
use crate::path::{Base, Path};
use crate::project::names::Taken;
use crate::project::{Edit, Field, Mention, Project, TransactionId, steps_from_root};

/// `after` is `before` with a transaction moved. Each such formula gets a hidden field that reads
/// the same value. One that no path can stand in for is left for the check to refuse.
pub fn carry_values_down(before: &Project, after: &Project) -> Vec<Edit> {
    let (mut edits, mut carried) = (Vec::new(), HashMap::default());
    let mut taken = HashMap::<TransactionId, Taken>::default();
    for mentioning in after.mentionings() {
        let owner = mentioning.owner;
        let text = mentioning.rewritten(|mention| {
            let is_above = |project: &Project| {
                project.ancestors_of(owner).any(|it| it.id == mention.transaction)
            };
            if !is_above(before) || is_above(after) {
                return None;
            }
            if let Some(name) = carried.get(&(owner, mention.field)) {
                return Some(String::clone(name));
            }
            let mut field = stand_in(before, after, owner, mention)?;
            field.name = taken
                .entry(owner)
                .or_insert_with(|| after.column_names(owner))
                .take_like(&field.name);
            let name = spelled(&field.name);
            carried.insert((owner, mention.field), name.clone());
            edits.push(Edit::AddField { to: owner, before: None, field });
            Some(name)
        });
        if text != mentioning.text {
            edits.push(mentioning.edit(text));
        }
    }
    edits
}

fn stand_in(
    before: &Project,
    after: &Project,
    owner: TransactionId,
    mention: &Mention,
) -> Option<Field> {
    let source = before.find(mention.transaction)?;
    let field = &source.fields[source.number_of(mention.field?)?];
    let path = field.effective_path();
    if field.needs_row() || field.formula().is_some() || path.row_step().is_some() {
        return None;
    }
    let start = |project: &Project, id, base| {
        steps_from_root(&project.placed(), project.index_of(id)?, &Path { base, ..Path::default() })
    };
    let wanted = start(before, source.id, path.base);
    let levels = 1..=after.item_steps(owner)?.len();
    let mut bases = levels.clone().map(Base::Up).chain(levels.map(Base::Via));
    let base = if path.base.is_absolute() {
        path.base
    } else {
        bases.find(|it| start(after, owner, *it) == wanted)?
    };
    Some(Field {
        name: before.detection.name(&[source.name.clone(), field.name.clone()]),
        path: Path { base, ..path.into_owned() },
        relative: true,
        hidden: true,
        key: false,
        required: false,
        ..field.duplicate()
    })
}
