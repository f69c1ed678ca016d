//! The type that a field gets when it is added by hand.

use crate::detect::Proposer;
use crate::editor::context::Context;
use crate::path::End;
use crate::project::{Field, TransactionIndex, steps_from_root};
use crate::value::Type;

/// `field` with the type that its values in the sample have.
pub fn typed_from_sample(cx: &Context, transaction: TransactionIndex, field: Field) -> Field {
    if field.path.end == End::Count || field.path.as_meta().is_some_and(|meta| meta.is_number()) {
        return Field { ty: Type::Integer, untyped: false, ..field };
    }
    let steps = steps_from_root(cx.placed, transaction, &field.effective_path());
    let (End::Value, Some(steps), Some(scanned)) = (&field.path.end, steps, &cx.sample.scanned)
    else {
        return field;
    };
    let stats = scanned.profile.root.stats_at(&steps);
    let proposed = Proposer::new(cx.project).field(field.name.clone(), &[], &stats);
    // Only the type is taken: the user may have set the rest already.
    let Field { ty, digits, format, nanoseconds, untyped, .. } = proposed;
    let exact = ty == Type::Decimal && (field.exact || proposed.exact);
    let note = if field.note.is_empty() { proposed.note } else { field.note };
    Field { ty, digits, format, nanoseconds, exact, untyped, note, ..field }
}
