//! Gives a record all of its rows, or none.

use super::misfit::Misfit;
use super::purpose::Purpose;
use super::reject::Rejecter;
use super::walk::{AtMisfit, ChunkWork, Manner, RowFate, Walked, Walker};
use crate::base::error::Result;
use crate::engine::indexes::TransactionIndex;
use crate::json::Hit;
use crate::project::OnError;

/// An item of a top-level transaction.
#[derive(Clone, Copy)]
pub struct Record {
    pub transaction: TransactionIndex,
    pub hit: Hit,
}

impl Record {
    #[inline]
    pub fn make_rows(
        self,
        walker: &mut Walker,
        work: &mut ChunkWork,
        purpose: Purpose,
    ) -> Result<()> {
        let at_misfit = if purpose.is_dry() { AtMisfit::Note } else { AtMisfit::Stop };
        // A record that comes in windows has been checked as a whole.
        if walker.plan.on_error == OnError::Reject && work.chunk.window.is_none() {
            self.keep_or_reject(walker, work, purpose, at_misfit)?;
        } else {
            let walked = self.walk(walker, work, Manner::new(RowFate::Kept, at_misfit))?;
            if let Some(misfit) = &walked.misfit {
                fail_or_note(walker, work, misfit, walked.stopped)?;
            }
        }
        if walker.rows.is_full() {
            walker.rows.deliver(&mut walker.scope.tape.text, work.deliver, None)?;
        }
        Ok(())
    }

    fn keep_or_reject(
        self,
        walker: &mut Walker,
        work: &mut ChunkWork,
        purpose: Purpose,
        at_misfit: AtMisfit,
    ) -> Result<()> {
        walker.rows.set_checkpoint();
        let walked = self.walk(walker, work, Manner::new(RowFate::Tentative, at_misfit))?;
        if let Some(misfit) = &walked.misfit
            && (walked.stopped || purpose.rejects_misfits(walker.plan.on_error))
        {
            walker.rows.roll_back(walker.plan);
            Rejecter::of(walker).record(work.chunk, self.transaction, self.hit, misfit);
        } else if walked.rows == RowFate::Dropped {
            // Its rows were too many to hold. Now they are known to stay, and can go out in parts.
            walker.rows.roll_back(walker.plan);
            let replaced = walker.scope.tape.replaced;
            self.walk(walker, work, Manner::new(RowFate::Kept, AtMisfit::PassOver))?;
            walker.scope.tape.replaced = replaced;
        }
        Ok(())
    }

    /// Makes no rows, but marks all that they would read. That is for a record which is here a
    /// second time, since what is left behind shows only now.
    pub fn mark_values(self, walker: &mut Walker, work: &mut ChunkWork) -> Result<()> {
        let manner = Manner::new(RowFate::Dropped, AtMisfit::PassOver);
        self.rehearse(walker, work, Manner { takes_all_in_focus: true, ..manner }).map(drop)
    }

    /// Makes no rows. Gives the first value that does not fit.
    pub fn check(self, walker: &mut Walker, work: &mut ChunkWork) -> Result<Option<Box<Misfit>>> {
        Ok(self.rehearse(walker, work, Manner::new(RowFate::Dropped, AtMisfit::Stop))?.misfit)
    }

    fn rehearse(self, walker: &mut Walker, work: &mut ChunkWork, manner: Manner) -> Result<Walked> {
        let replaced = walker.scope.tape.replaced;
        walker.rows.set_checkpoint();
        let walked = self.walk(walker, work, manner)?;
        walker.rows.roll_back(walker.plan);
        walker.scope.tape.replaced = replaced;
        Ok(walked)
    }

    #[inline(always)]
    fn walk(self, walker: &mut Walker, work: &mut ChunkWork, manner: Manner) -> Result<Walked> {
        walker.walk(work, self.transaction, self.hit, manner)
    }
}

/// A dry run that has gone past `misfit` remembers that a run would have failed there.
#[cold]
fn fail_or_note(
    walker: &mut Walker,
    work: &ChunkWork,
    misfit: &Misfit,
    stopped: bool,
) -> Result<()> {
    if stopped {
        return Err(misfit.explain(walker.plan, &walker.scope, work.chunk));
    }
    if walker.findings.first_failure.is_none() {
        walker.findings.first_failure =
            Some(misfit.explain(walker.plan, &walker.scope, work.chunk));
    }
    Ok(())
}
