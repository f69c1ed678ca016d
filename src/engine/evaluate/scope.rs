//! The values that rows read from outside their record: from the document's root, or through `#via`.

use super::Evaluator;
use crate::engine::plan::{Compiled, FieldPlan, Plan};
use crate::json::{NONE, Reach, flag};
use crate::path::{Base, End, Path, Step};
use crate::project::Header;
use crate::value::{Kind, Type};

/// A path that does not start at the row's own item.
pub(in crate::engine) struct OuterRead<'a> {
    pub path: &'a Path,
    pub steps: Vec<Step>,
    pub reach: Reach,
    /// `None` for the names of a header.
    pub field: Option<&'a FieldPlan>,
}

impl Compiled {
    /// The paths of its fields and header whose base is one that `wanted` takes.
    pub(in crate::engine) fn reads_from(
        &self,
        wanted: impl Fn(Base) -> bool + Copy,
    ) -> impl Iterator<Item = OuterRead<'_>> {
        let fields = self.fields.iter().filter(move |field| wanted(field.path.base));
        let fields = fields.map(|field| OuterRead {
            path: &field.path,
            steps: field.steps.clone(),
            reach: field.reach(),
            field: Some(field),
        });
        let header = match &self.header {
            Some(Header::From(path)) if wanted(path.base) => {
                Some(OuterRead { path, steps: path.list_steps(), reach: Reach::All, field: None })
            }
            _ => None,
        };
        fields.chain(header)
    }

    /// Whether a path with this base leaves the records of this top-level transaction.
    pub(in crate::engine) fn leaves_record(&self, base: Base) -> bool {
        match base {
            // The last list gives the record itself.
            Base::Via(list) => list < self.steps.iter().filter(|step| step.is_list()).count(),
            base => base.is_absolute(),
        }
    }
}

impl Plan {
    /// What a record of the top-level transaction `at` may need from outside itself.
    pub(in crate::engine) fn outer_reads(&self, at: usize) -> impl Iterator<Item = OuterRead<'_>> {
        let own = &self.transactions[at];
        let absolute = self.transactions.iter().flat_map(|it| it.reads_from(Base::is_absolute));
        absolute.chain(own.reads_from(move |base| !base.is_absolute() && own.leaves_record(base)))
    }
}

impl Evaluator<'_> {
    /// Whether the first list in `steps`, taken from where `path` starts, is there and not null.
    pub(in crate::engine) fn has_outer_list(&mut self, path: &Path, steps: &[Step]) -> bool {
        if self.is_replayed_from(path.base) {
            return self.had_empty_list(path);
        }
        let start = self.start_of(path.base);
        self.has_list(start, steps)
    }

    /// Whether the first list in `steps`, taken from the token `start`, is there and not null.
    pub(in crate::engine) fn has_list(&mut self, start: u32, steps: &[Step]) -> bool {
        let to_list = &steps[..steps.iter().position(Step::is_list).unwrap_or(0)];
        start != NONE
            && self
                .selector
                .first(&mut self.tape, to_list, start)
                .is_some_and(|list| self.tape[list].kind != Kind::Null)
    }

    /// Marks the absolute values that no row of this chunk reads, but which are not left behind:
    /// those that rows of earlier chunks took, and headers, which name columns even without rows.
    pub(in crate::engine) fn mark_absolute_values(&mut self) {
        for (at, transaction) in self.plan.transactions.iter().enumerate() {
            for read in transaction.reads_from(Base::is_absolute) {
                if read.field.is_none() || self.had_items.get(at) == Some(&true) {
                    self.mark_taken(&read);
                }
            }
        }
    }

    /// Marks as read what a row would take by `read`.
    pub(in crate::engine) fn mark_taken(&mut self, read: &OuterRead) {
        let first = self.selector.hits.len();
        self.select_path(read.path, &read.steps, read.reach);
        let is_json = read.field.is_some_and(|field| field.rules.ty == Type::Json);
        for hit in self.selector.hits.drain(first..) {
            match read.path.end {
                End::Count | End::Meta(_) => {}
                End::Value if !is_json => self.tape[hit.token].flags &= !flag::UNREAD,
                End::Value | End::Join(_) => self.tape.mark_read(hit.token),
            }
        }
    }
}
