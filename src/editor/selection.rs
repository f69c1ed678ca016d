//! What is selected, by its numbers in the current project.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::project::Project;

#[derive(Default)]
pub struct Selection {
    /// The transaction's number.
    pub transaction: usize,
    pub fields: BTreeSet<usize>,
    /// The field that the keyboard is on, and that the other panels highlight.
    pub field: Option<usize>,
    /// Rises when the selection is set, so that each panel scrolls to it once.
    pub revision: u64,
}

impl Selection {
    pub fn set(&mut self, transaction: usize, field: Option<usize>) {
        *self = Selection {
            transaction,
            fields: field.into_iter().collect(),
            field,
            revision: self.revision + 1,
        };
    }

    /// Stays on the same transaction and fields wherever an edit has moved them. Where the
    /// transaction is gone, the nearest one above it is selected.
    pub fn follow(&mut self, before: &Project, after: &Project) {
        let Some(old) = before.all_transactions().nth(self.transaction) else { return };
        let mut all = after.all_transactions().enumerate();
        let Some((number, new)) = all.find(|(_, transaction)| transaction.id == old.id) else {
            let above = before.ancestors_of(old.id).find_map(|outer| after.number_of(outer.id));
            self.set(above.unwrap_or(0), None);
            return;
        };
        self.transaction = number;
        let numbers: HashMap<_, _> = new.fields.iter().map(|field| field.id).zip(0..).collect();
        let renumbered = |field: usize| numbers.get(&old.fields.get(field)?.id).copied();
        self.fields = self.fields.iter().copied().filter_map(renumbered).collect();
        let field = self.field.and_then(renumbered);
        if field != self.field {
            self.field = field;
            self.revision += 1;
        }
    }

    /// Whether it was set since a panel last looked, which `seen` remembers.
    pub fn is_new(&self, seen: &mut u64) -> bool {
        std::mem::replace(seen, self.revision) != self.revision
    }
}
