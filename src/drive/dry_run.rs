//! Runs the engine without a target, to see what a project makes of a sample. The preview, the
//! editor's counts and a refresh all come from here.

use std::sync::{Arc, Mutex};

use super::first_rows::{self, FirstRows};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::sync::{self, lock};
use crate::drive::{Totals, feed};
use crate::engine::{Batch, FieldFindings, Findings, LeftBehind, Plan, Purpose};
use crate::output::{Committed, Committing, Encoder, Output};
use crate::project::Project;
use crate::source::Inputs;

#[derive(Clone, Debug, Default)]
pub struct DryRun {
    /// Whether the whole sample was read.
    pub complete: bool,
    /// For each transaction.
    pub items: Vec<u64>,
    pub fields: Vec<Vec<FieldFindings>>,
    /// For each table.
    pub rows: Vec<u64>,
    pub tables: Vec<Arc<FirstRows>>,
    pub findings: Findings,
    pub left_behind: Vec<LeftBehind>,
    /// Set when no document has the entry point.
    pub missing_entry: Option<Error>,
}

/// A dry run under way.
pub struct Progress<'a> {
    plan: &'a Plan,
    totals: &'a Totals,
    pub tables: &'a [Arc<FirstRows>],
    pub batch: &'a Batch,
}

impl Progress<'_> {
    pub fn snapshot(&self) -> DryRun {
        DryRun::new(self.plan, self.totals.clone(), self.tables.to_vec(), false)
    }
}

impl DryRun {
    /// Keeps `rows` rows of each table. `watch` sees each step, and stops the dry run with `false`.
    pub fn take(
        project: &Project,
        inputs: &Inputs,
        rows: usize,
        control: &Control,
        mut watch: impl FnMut(&Progress) -> bool + Send,
    ) -> Result<DryRun> {
        let plan = Plan::compile(project)?;
        let tables = Mutex::new(
            plan.tables.iter().map(|table| Arc::new(FirstRows::new(table))).collect::<Vec<_>>(),
        );
        let mut stopped = None;
        let totals = feed(&plan, Purpose::DryRun, inputs, &Nowhere, control, |batch, totals| {
            let mut tables = lock(&tables);
            first_rows::keep(&mut tables, batch, rows);
            let progress = Progress { plan: &plan, totals, tables: &tables, batch };
            if watch(&progress) {
                return Ok(());
            }
            stopped = Some(progress.snapshot());
            Err(Error::cancelled())
        });
        stopped.map_or_else(|| Ok(DryRun::new(&plan, totals?, sync::unwrap(tables), true)), Ok)
    }

    pub fn whole(project: &Project, inputs: &Inputs, control: &Control) -> Result<DryRun> {
        DryRun::take(project, inputs, 0, control, |_| true)
    }

    fn new(plan: &Plan, totals: Totals, tables: Vec<Arc<FirstRows>>, complete: bool) -> DryRun {
        let Totals { findings, items, rows, .. } = totals;
        let missing_entry = findings.missing_entry(plan, &items).filter(|_| complete);
        DryRun {
            complete,
            items,
            fields: findings.fields(plan),
            rows,
            tables,
            left_behind: findings.left_behind(plan),
            findings,
            missing_entry,
        }
    }
}

struct Nowhere;

impl Output for Nowhere {
    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(Nowhere)
    }

    fn commit(self: Box<Self>, _: &Committing) -> Result<Committed> {
        Ok(Committed::default())
    }
}

impl Encoder for Nowhere {
    fn write(&mut self, _: &Batch) -> Result<()> {
        Ok(())
    }
}
