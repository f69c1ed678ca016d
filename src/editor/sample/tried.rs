//! What a project makes of the sample: the rows that a run to its target would write.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::place::Place;
use crate::base::secrets::Secrets;
use crate::changes;
use crate::drive::DryRun;
use crate::editor::task::{Interim, Pace};
use crate::engine::{FieldFindings, TableIndex};
use crate::path::Path;
use crate::project::{
    OnNewField, OutputSettings, PerTransaction, Project, Transaction, TransactionIndex,
};
use crate::run::Prepared;
use crate::source::Inputs;

pub const PREVIEW_ROWS: usize = 1000;

pub struct Tried {
    pub dry_run: DryRun,
    pub project: Arc<Project>,
    /// It is complete, and there may be something for a refresh to find.
    pub(super) may_differ: bool,
    /// The path of each field.
    paths: PerTransaction<Vec<Path>>,
}

impl Tried {
    pub(super) fn read(
        project: &Arc<Project>,
        inputs: &Inputs,
        secrets: &Secrets,
        control: &Control,
        interim: Interim<Tried>,
    ) -> Result<Tried> {
        let mut pace = Pace::default();
        let mut was_full = false;
        let mut prepared = prepared(project)?;
        let dry_run = prepared.preview(inputs, PREVIEW_ROWS, secrets, control, |progress| {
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
        // A refresh looks into rejected records too, which this dry run has left out.
        let findings = dry_run.findings();
        let has_left_records_out = findings.rejected_records > findings.broken_lines
            || !dry_run.lost_filter_fields.is_empty();
        let may_differ = dry_run.complete
            && (has_left_records_out || !changes::compare(project, &dry_run).is_empty());
        let paths_of = |owner: &Transaction| -> Vec<Path> {
            owner.fields.iter().map(|field| field.path.clone()).collect()
        };
        let paths = PerTransaction(project.all_transactions().map(paths_of).collect());
        Tried { dry_run, project: project.clone(), may_differ, paths }
    }

    /// The project without what cannot change a dry run, so that renaming reads nothing again.
    pub(super) fn basis(project: &Project) -> Project {
        // These choose the target, and so what a value must fit.
        let OutputSettings { to, format, mode, table, .. } = project.output.clone();
        // A field that a run adds gets a name that is still free, and formulas go by names.
        let names_matter =
            table.is_some() || project.on_new_field == OnNewField::Add || project.computes();
        let mut basis = Project {
            output: OutputSettings { to, format, mode, table, ..OutputSettings::default() },
            source: None,
            folder: Default::default(),
            file: None,
            rejects: None,
            ..project.clone()
        };
        let blank = &mut |transaction: &mut Transaction| {
            if !names_matter {
                transaction.name.clear();
            }
            transaction.note = Default::default();
            for field in &mut transaction.fields {
                // One name changes what its field reads.
                if let Cow::Owned(path) = field.effective_path() {
                    field.path = path;
                }
                if !names_matter {
                    field.name.clear();
                }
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
        transaction: TransactionIndex,
        field: usize,
        path: &Path,
    ) -> Option<(&FieldFindings, u64)> {
        if self.paths.get(transaction)?.get(field)? != path {
            return None;
        }
        Some((&self.dry_run.fields[transaction][field], self.dry_run.items(transaction)))
    }
}

/// The preview's rows again, and more of them, until `table` has `rows`.
pub fn more_rows(
    project: &Project,
    (table, rows): (TableIndex, usize),
    inputs: &Inputs,
    secrets: &Secrets,
    control: &Control,
) -> Result<DryRun> {
    prepared(project)?.preview(inputs, rows, secrets, control, |it| !it.tables[table].is_full)
}

fn prepared(project: &Project) -> Result<Prepared<'_>> {
    let mut previewed = Cow::Borrowed(project);
    if let Some(name) = project.output.to.as_deref().and_then(local_stand_in) {
        previewed.to_mut().output.to = Some(name.to_owned());
    }
    // A table that is not there is for the run to refuse. The rows can be shown without it.
    Prepared::as_it_is(previewed.clone(), project.output.table.as_deref())
        .or_else(|_| Prepared::as_it_is(previewed, None))
}

/// For a target on a share, a name that has the same limits. Even asking whether it is a folder
/// would reach the network, which a project must not do just by being opened.
fn local_stand_in(to: &str) -> Option<&str> {
    let Place::Share(path) = Place::parse(to) else { return None };
    match path.rsplit(['/', '\\']).next() {
        None | Some("") => Some("."),
        name => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_previewed_by_its_last_name() {
        for (to, expected) in [
            ("out/a.xlsx", None),
            (r"\\server\share\a.xlsx", Some("a.xlsx")),
            ("//server/share/a.db/", Some(".")),
        ] {
            assert_eq!(local_stand_in(to), expected);
        }
    }
}
