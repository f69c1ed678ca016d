//! The run without its target.

use super::names::known_target;
use super::prepared::Prepared;
use super::report::Report;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::secrets::Secrets;
use crate::drive::{DryRun, Progress};
use crate::engine::Purpose;
use crate::output::Committed;
use crate::source::Inputs;

impl Prepared<'_> {
    /// Gives the rows and ids that a run to the project's target would, and `rows` of each table to
    /// show. The target is not opened. `watch` sees each batch, and stops the preview with `false`.
    pub fn preview(
        &mut self,
        inputs: &Inputs,
        rows: usize,
        secrets: &Secrets,
        control: &Control,
        watch: impl FnMut(&Progress) -> bool + Send,
    ) -> Result<DryRun> {
        // A target that is wrong is for `check` to refuse. The rows can be shown without it.
        if let Ok(Some(target)) = known_target(&self.project, secrets) {
            self.aim_at(&target);
        }
        DryRun::of_plan(&self.plan, Purpose::Preview, inputs, rows, control, watch)
    }

    /// How a run would have ended on as much of the input as `preview` has read.
    pub fn outcome_of(&self, preview: &DryRun) -> Result<Report> {
        if let Some(error) = &preview.findings().first_failure {
            return Err(error.clone());
        }
        self.check_rejects(&preview.totals)?;
        if preview.complete {
            self.check_entry(&preview.totals)?;
        }
        let mut report = self.report(&preview.totals, &Committed::default());
        if !preview.complete {
            // They may be in the rest.
            report.absent_fields.clear();
        }
        Ok(report)
    }
}
