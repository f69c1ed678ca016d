//! Moves a column within its table.

use crate::project::{Edit, FieldEdit, FieldIndex, Placement};

/// Puts `columns[from]` before `columns[before]`, or last if that is past the end.
pub fn move_column(
    placed: &Placement,
    columns: &[FieldIndex],
    from: usize,
    before: usize,
) -> Vec<Edit> {
    let id_of = |index: &FieldIndex| placed[index.transaction].transaction.fields[index.field].id;
    let mut order = columns.to_vec();
    let moved = order.remove(from);
    let at = before - usize::from(from < before);
    order.insert(at, moved);
    let next = order[at + 1..].iter().find(|other| other.transaction == moved.transaction);
    let mut edits = vec![Edit::MoveFields {
        of: placed[moved.transaction].transaction.id,
        fields: vec![id_of(&moved)],
        before: next.map(id_of),
    }];
    // Without positions, each transaction's columns stand together, and a parent's come first.
    let needs_positions = !order.is_sorted_by_key(|index| index.transaction);
    for (position, index) in (1..).zip(&order) {
        let position = needs_positions.then_some(position);
        edits.push(Edit::Field(id_of(index), FieldEdit::Position(position)));
    }
    edits
}
