//! Puts levels of keys or arrays that have nothing of their own into one table.

use crate::path::{Meta, Step, name_parts};
use crate::project::{Detection, Field, Transaction};

/// If the transaction's one child is only a further level, lets that repeat it. So an empty level
/// still has a row, and its key is not lost. The child has its links already.
pub fn fold_only_level(parent: &mut Transaction, is_keyed: bool, naming: &Detection) {
    let [child] = &mut parent.children[..] else { return };
    let is_direct = matches!(child.path.steps[..], [Step::Each | Step::Members]);
    let only_leads_on = child.path.steps.last() == Some(&Step::Members)
        && !child.fields.iter().any(Field::reads_item)
        && child.children.iter().any(|inner| inner.repeats_parent);
    if child.is_tree() || !parent.recurs.is_empty() || !(is_direct || (is_keyed && only_leads_on)) {
        return;
    }
    child.repeats_parent = true;
    child.fields.retain(|field| !field.is(Meta::Parent));
    name_positions(child, (1 + usize::from(is_keyed), 2 - usize::from(is_keyed)), naming);
}

/// `numbers` are those for the next key and the next index that have no word to be called after.
fn name_positions(level: &mut Transaction, mut numbers: (usize, usize), naming: &Detection) {
    let word = name_parts(&level.path.steps).pop();
    let is_keyed = level.path.steps.last() == Some(&Step::Members);
    // A member's key says where it is.
    level.fields.retain(|field| !(is_keyed && field.is(Meta::Index)));
    let (meta, number) =
        if is_keyed { (Meta::Key, &mut numbers.0) } else { (Meta::Index, &mut numbers.1) };
    let plain = Field::link(meta).name;
    let name = match word {
        Some(word) => naming.name(&[word, plain]),
        None => {
            *number += 1;
            if *number == 2 { plain } else { format!("{plain}_{}", *number - 1) }
        }
    };
    if let Some(field) = level.fields.iter_mut().find(|field| field.is(meta)) {
        field.name = name;
    }
    for inner in level.children.iter_mut().filter(|inner| inner.repeats_parent) {
        name_positions(inner, numbers, naming);
    }
}
