//! Deletes fields and transactions. What they read is ignored from then on, so that no run reports
//! it as left behind and no refresh proposes it again.

use foldhash::HashSet;

use crate::path::{End, Pattern};
use crate::project::{Edit, Field, FieldId, Placed, steps_from_root};

/// Deletes these fields of `placed[number]`.
pub fn delete_fields(placed: &[Placed], number: usize, ids: &[FieldId]) -> Vec<Edit> {
    let doomed: HashSet<_> = ids.iter().copied().collect();
    let mut edits = ignore_values(placed, number, |field| doomed.contains(&field.id));
    edits.extend(ids.iter().copied().map(Edit::RemoveField));
    edits
}

/// Deletes `placed[number]` with its children.
pub fn delete_transaction(placed: &[Placed], number: usize) -> Vec<Edit> {
    let Placed { transaction, steps, .. } = &placed[number];
    let family = number..number + transaction.family().len();
    let pattern = Pattern::covering(steps);
    let mut others = placed[..family.start].iter().chain(&placed[family.end..]);
    let mut edits = Vec::new();
    if pattern.steps().is_empty() || others.any(|other| pattern.covers(&other.steps)) {
        // Its own path would also silence new fields of the transactions that stay.
        for member in family {
            edits.extend(ignore_values(placed, member, |_| true));
        }
    } else {
        edits.push(Edit::Ignore(steps.clone()));
    }
    edits.push(Edit::RemoveTransaction(transaction.id));
    edits
}

/// Ignores what only the doomed fields of `placed[number]` read.
fn ignore_values(
    placed: &[Placed],
    number: usize,
    is_doomed: impl Fn(&Field) -> bool,
) -> Vec<Edit> {
    let reach = |field: &Field| steps_from_root(placed, number, &field.effective_path());
    let fields = &placed[number].transaction.fields;
    let (doomed, kept): (Vec<_>, Vec<_>) = fields.iter().partition(|field| is_doomed(field));
    let still_read: HashSet<_> = kept.into_iter().filter_map(reach).collect();
    let mut edits = Vec::new();
    for field in doomed {
        // A count reads no values, so none lose their place with it.
        if field.path.end != End::Count
            && let Some(steps) = reach(field)
            && !still_read.contains(&steps)
        {
            edits.push(Edit::Ignore(steps));
        }
    }
    edits
}
