//! What a project makes of the sample.

use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes;
use crate::drive::DryRun;
use crate::editor::task::{Interim, Pace};
use crate::engine::FieldFindings;
use crate::path::Path;
use crate::project::{OutputSettings, Project, Transaction};
use crate::source::Inputs;

pub const PREVIEW_ROWS: usize = 1000;

pub struct Tried {
    pub dry_run: DryRun,
    pub(super) project: Arc<Project>,
    /// It is complete, and there may be something for a refresh to find.
    pub(super) may_differ: bool,
    /// For each transaction, the path of each field.
    paths: Vec<Vec<Path>>,
}

impl Tried {
    pub(super) fn read(
        project: &Arc<Project>,
        inputs: &Inputs,
        control: &Control,
        interim: Interim<Tried>,
    ) -> Result<Tried> {
        let mut pace = Pace::default();
        let mut was_full = false;
        let dry_run = DryRun::take(project, inputs, PREVIEW_ROWS, control, |progress| {
            // The preview is shown as soon as it has all its rows.
            let is_full = progress.tables.0[0].is_full;
            if pace.is_due() || (is_full && !was_full) {
                interim(Tried::new(project, progress.snapshot()));
            }
            was_full = is_full;
            true
        })?;
        Ok(Tried::new(project, dry_run))
    }

    fn new(project: &Arc<Project>, dry_run: DryRun) -> Tried {
        let may_differ = dry_run.complete && !changes::compare(project, &dry_run).is_empty();
        let paths_of = |owner: &Transaction| -> Vec<Path> {
            owner.fields.iter().map(|field| field.path.clone()).collect()
        };
        let paths = project.all_transactions().map(paths_of).collect();
        Tried { dry_run, project: project.clone(), may_differ, paths }
    }

    /// The project without what cannot change a dry run, so that renaming reads nothing again.
    pub(super) fn basis(project: &Project) -> Project {
        let mut basis = Project {
            output: OutputSettings::default(),
            source: None,
            folder: Default::default(),
            file: None,
            rejects: None,
            ..project.clone()
        };
        let blank = &mut |transaction: &mut Transaction| {
            transaction.name.clear();
            transaction.note = Default::default();
            for field in &mut transaction.fields {
                // A field without a path reads the key that it is named after.
                field.path = field.effective_path();
                field.name.clear();
                field.note = Default::default();
            }
        };
        for transaction in &mut basis.transactions {
            transaction.visit_mut(blank);
        }
        basis
    }

    /// With the transaction's count of items. `None` unless the field had `path` then.
    pub(super) fn findings(
        &self,
        transaction: usize,
        field: usize,
        path: &Path,
    ) -> Option<(&FieldFindings, u64)> {
        if self.paths.get(transaction)?.get(field)? != path {
            return None;
        }
        Some((&self.dry_run.fields[transaction][field], self.dry_run.items(transaction)))
    }
}
