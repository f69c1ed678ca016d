//! What a run did.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::words::counted;
use crate::drive::Totals;
use crate::engine::{LeftBehind, Plan, Table};
use crate::output::Committed;
use crate::project::{OnNewField, Project};

/// What a run did. `--report` writes it as JSON.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Where the tables went, without any password.
    pub target: String,
    /// How long it took.
    pub seconds: f64,
    /// How many documents were read.
    pub documents: u64,
    /// The audit, parents first.
    pub transactions: Vec<TransactionReport>,
    /// The values that nothing read and nothing ignores.
    pub left_behind: Vec<LeftBehind>,
    /// The fields that no record had, as `transaction.field`.
    pub absent_fields: Vec<String>,
    /// What `on_new_field: Add` added.
    pub added: Vec<String>,
    /// The files of an earlier run that were removed, since this run has no such table.
    pub removed_files: Vec<String>,
    /// The same for the tables of a database, which were emptied.
    pub emptied_tables: Vec<String>,
    /// How many records were left out.
    pub rejected_records: u64,
    /// Why the first of them was.
    pub first_reject: Option<String>,
    /// The file that has them.
    pub rejects_file: Option<PathBuf>,
    /// In a merge, how many records a later one with the same key replaced.
    pub repeated_keys: u64,
    /// How many halves of a surrogate pair became U+FFFD.
    pub replaced_characters: u64,
    /// What went wrong after the output was committed.
    pub warnings: Vec<String>,
}

/// The counts of one transaction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TransactionReport {
    /// The transaction's name.
    pub name: String,
    /// The items that were read.
    pub processed: u64,
    /// The rows that were written. A transaction that repeats its parent counts its items.
    pub inserted: u64,
    /// The items that were left out with their record.
    pub rejected: u64,
}

impl Report {
    pub(crate) fn new(
        project: &Project,
        plan: &Plan,
        written: &[Table],
        totals: &Totals,
        committed: &Committed,
    ) -> Report {
        let findings = &totals.findings;
        let transaction = |(at, name): (usize, &str)| {
            let table = written.iter().find(|table| {
                table.transaction == at || table.columns.iter().any(|it| it.field.0 == at)
            })?;
            let dropped = committed
                .rows_dropped
                .iter()
                .find(|(index, _)| *index == table.index)
                .map_or(0, |(_, rows)| *rows);
            let rejected = findings.rejected.get(&at).copied().unwrap_or(0);
            let inserted = if table.transaction == at {
                totals.rows[table.index] - dropped
            } else {
                totals.items[at]
            };
            Some(TransactionReport {
                name: name.to_owned(),
                processed: totals.items[at] + rejected,
                inserted,
                rejected,
            })
        };
        let mut left_behind = findings.left_behind(plan);
        left_behind.retain(|path| path.repeated_key || project.on_new_field != OnNewField::Ignore);
        let absent = findings.absent_fields(plan, &totals.items).into_iter();
        Report {
            documents: totals.items.last().copied().unwrap_or(0),
            transactions: plan.transaction_names().enumerate().filter_map(transaction).collect(),
            left_behind,
            absent_fields: absent
                .map(|(transaction, field)| format!("{transaction}.{field}"))
                .collect(),
            rejected_records: findings.rejected_records,
            first_reject: findings.first_reject.as_ref().map(ToString::to_string),
            repeated_keys: committed.repeated_keys,
            removed_files: committed.removed.clone(),
            emptied_tables: committed.emptied.clone(),
            replaced_characters: findings.replaced,
            ..Report::default()
        }
    }

    /// Whether values were left behind or records rejected: the command line's exit status 3.
    pub fn needs_a_look(&self) -> bool {
        !self.left_behind.is_empty() || self.rejected_records > 0 || !self.warnings.is_empty()
    }

    /// Everything beyond the counts, a line each. Lines that belong to the one before are indented.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut lines = self.warnings.clone();
        let mut list =
            |heading: String, items: Vec<String>| {
                const SHOWN: usize = 20;
                lines.extend((!items.is_empty()).then_some(heading));
                lines.extend(
                    items
                        .iter()
                        .take(SHOWN)
                        .map(|item| format!("  {}", crate::base::words::shortened(item, 300))),
                );
                lines.extend((items.len() > SHOWN).then(|| {
                    format!("  and {} more; `--report` lists them all", items.len() - SHOWN)
                }));
            };
        let paths = |repeated: bool| {
            self.left_behind
                .iter()
                .filter(|it| it.repeated_key == repeated)
                .map(|it| format!("{}  {}", it.path, counted(it.count, "value")))
                .collect()
        };
        list(
            "Left behind, because nothing reads them (a refresh adds or ignores them):".into(),
            paths(false),
        );
        list("Left behind, because a later value has the same key:".into(), paths(true));
        list("Added to this run's output:".into(), self.added.clone());
        list(
            "Removed, as files of the earlier run that this one has no table for:".into(),
            self.removed_files.clone(),
        );
        list(
            "Emptied, as tables of earlier runs that this one does not have:".into(),
            self.emptied_tables.clone(),
        );
        list("No record had these fields:".into(), self.absent_fields.clone());
        let file = self
            .rejects_file
            .as_ref()
            .map_or(String::new(), |file| format!(", kept in {}", file.display()));
        list(
            format!("Rejected {}{file}. The first:", counted(self.rejected_records, "record")),
            Vec::from_iter(self.first_reject.clone()),
        );
        lines.extend((self.repeated_keys > 0).then(|| {
            format!(
                "{} had a key that came again later; the last one won.",
                counted(self.repeated_keys, "record")
            )
        }));
        lines.extend((self.replaced_characters > 0).then(|| {
            format!(
                "{} (half of a surrogate pair) became U+FFFD.",
                counted(self.replaced_characters, "broken character")
            )
        }));
        lines
    }
}
