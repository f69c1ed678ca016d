//! The fields that tie a row to its parent, its document and the keys around it.

use super::preferences::Preferences;
use crate::path::{Base, Meta, Step, name_parts};
use crate::project::names::Taken;
use crate::project::{Detection, Field, Transaction};

/// Puts the link fields first in a top-level transaction, and makes the names unique.
pub fn link_top_level(transaction: &mut Transaction, preferences: &Preferences) {
    let is_linked = !preferences.is_flat();
    let recurs = transaction.is_tree();
    let is_keyed = transaction.path.steps.last() == Some(&Step::Members);
    let mut links = Vec::new();
    // A table needs at least one column, and a repeated row something to be told apart by.
    let needs_id = is_referred_to(transaction) || (!is_keyed && !transaction.children.is_empty());
    if !transaction.has_columns() || (is_linked && needs_id) {
        links.push(Field::link(Meta::Id));
    }
    if recurs {
        // With no parent table, the item above is the only parent that a row has.
        links.push(Field { name: Field::link(Meta::Parent).name, ..Field::link(Meta::Above) });
        if is_linked && !is_keyed {
            links.push(Field::link(Meta::Index));
        }
        links.push(Field::link(Meta::Depth));
    }
    if transaction.recurs.len() > 1 {
        links.push(Field::link(Meta::Way));
    }
    transaction.fields.splice(0..0, links);
    Taken::default().settle_columns(transaction);
}

/// Like `link_top_level`, for a child. In a flat table it repeats its parent instead.
pub fn link_child(transaction: &mut Transaction, preferences: &Preferences) {
    let recurs = transaction.is_tree();
    if preferences.is_flat() {
        debug_assert!(!recurs, "a flat table has no trees");
        transaction.repeats_parent = true;
        return;
    }
    let mut links = Vec::new();
    if is_referred_to(transaction) {
        links.push(Meta::Id);
    }
    if recurs {
        links.extend([Meta::Parent, Meta::Above, Meta::Index, Meta::Depth]);
    } else {
        links.extend([Meta::Parent, Meta::Index]);
    }
    if transaction.recurs.len() > 1 {
        links.push(Meta::Way);
    }
    transaction.fields.splice(0..0, links.into_iter().map(Field::link));
    Taken::default().settle_columns(transaction);
}

fn is_referred_to(transaction: &Transaction) -> bool {
    transaction.is_tree() || transaction.children.iter().any(|child| !child.repeats_parent)
}

/// A field for the key of each `{}` that a transaction's own path, from `steps[depth]` on, passes
/// through on the way to its items.
pub fn outer_keys(options: &Detection, steps: &[Step], depth: usize) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut lists = 0;
    for index in depth..steps.len().saturating_sub(1) {
        if steps[index].is_list() {
            lists += 1;
        }
        if steps[index] == Step::Members {
            let mut key = Field::link(Meta::Key);
            let object = Vec::from_iter(name_parts(&steps[..index]).pop());
            key.name = options.name(&[object, vec![key.name]].concat());
            key.path.base = Base::Via(lists);
            fields.push(key);
        }
    }
    fields
}
