//! Gives a record all of its rows, or none.

use super::manner::{AtMisfit, ChunkWork, Manner, RowFate};
use super::misfit::Misfit;
use super::purpose::Purpose;
use super::reject::Rejecter;
use super::row_maker::RowMaker;
use super::walk::{Walked, walk};
use crate::base::error::Result;
use crate::json::{Hit, Shows};
use crate::project::{OnError, TransactionIndex};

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
        maker: &mut RowMaker,
        work: &mut ChunkWork,
        purpose: Purpose,
    ) -> Result<()> {
        let at_misfit = if purpose.is_dry() { AtMisfit::Note } else { AtMisfit::Stop };
        // A record that lies in several windows has been checked as a whole.
        if maker.plan.on_error == OnError::Reject && self.is_all_here(maker, work) {
            self.keep_or_reject(maker, work, purpose, at_misfit)?;
        } else {
            let walked = self.walk(maker, work, Manner::new(RowFate::Kept, at_misfit))?;
            if let Some(misfit) = &walked.misfit {
                fail_or_note(maker, work, misfit, walked.stopped)?;
            }
        }
        if maker.rows.is_full() {
            maker.rows.deliver(maker.plan, &mut maker.scope.tape.text, work.deliver, None)?;
        }
        Ok(())
    }

    /// Whether this chunk makes all its rows and reports all its values. In a window that holds for
    /// small records in a large item, which `#via` or a filter needs around them.
    #[inline(always)]
    pub fn is_all_here(self, maker: &RowMaker, work: &ChunkWork) -> bool {
        let Some(window) = &work.chunk.window else { return true };
        let offset = maker.scope.tape.offset(self.hit.token);
        window.shows == Shows::Members && window.focus.contains(&offset)
    }

    fn keep_or_reject(
        self,
        maker: &mut RowMaker,
        work: &mut ChunkWork,
        purpose: Purpose,
        at_misfit: AtMisfit,
    ) -> Result<()> {
        maker.rows.set_checkpoint();
        let walked = self.walk(maker, work, Manner::new(RowFate::Tentative, at_misfit))?;
        if let Some(misfit) = walked.misfit.as_ref().filter(|misfit| misfit.fails_run) {
            fail_or_note(maker, work, misfit, walked.stopped)?;
        } else if let Some(misfit) = &walked.misfit
            && (walked.stopped || purpose.rejects_misfits(maker.plan.on_error))
        {
            maker.rows.roll_back(maker.plan);
            if maker.plan.reads_outside(self.transaction).any(|read| read.path.row_step().is_some())
            {
                // The reject must keep what such a path gives each row, also those past the misfit.
                maker.scope.recorded = Some(Default::default());
                self.mark_values(maker, work)?;
            }
            Rejecter::of(maker).record(work.chunk, self.transaction, self.hit, misfit);
        } else if walked.rows == RowFate::Dropped {
            // Its rows were too many to hold. Now they are known to stay, and can go out in parts.
            maker.rows.roll_back(maker.plan);
            let replaced = maker.scope.tape.replaced;
            self.walk(maker, work, Manner::new(RowFate::Kept, AtMisfit::PassOver))?;
            maker.scope.tape.replaced = replaced;
        }
        Ok(())
    }

    /// Makes no rows, but marks all that they would read. That is for a record which is here a
    /// second time, since what is left behind shows only now.
    pub fn mark_values(self, maker: &mut RowMaker, work: &mut ChunkWork) -> Result<()> {
        let manner = Manner::new(RowFate::Dropped, AtMisfit::PassOver);
        self.rehearse(maker, work, Manner { takes_all_in_focus: true, ..manner }).map(drop)
    }

    /// For a record that has had its rows, or been rejected, and comes again among the outer values.
    pub fn mark_again(
        self,
        maker: &mut RowMaker,
        work: &mut ChunkWork,
        purpose: Purpose,
    ) -> Result<()> {
        self.mark_values(maker, work)?;
        if purpose.rejects_misfits(maker.plan.on_error) && self.check(maker, work)?.is_some() {
            Rejecter::of(maker).mark_read(self.transaction, self.hit.token);
        }
        Ok(())
    }

    /// Makes no rows. Gives the first value that does not fit.
    pub fn check(self, maker: &mut RowMaker, work: &mut ChunkWork) -> Result<Option<Box<Misfit>>> {
        Ok(self.rehearse(maker, work, Manner::new(RowFate::Dropped, AtMisfit::Stop))?.misfit)
    }

    fn rehearse(
        self,
        maker: &mut RowMaker,
        work: &mut ChunkWork,
        manner: Manner,
    ) -> Result<Walked> {
        let replaced = maker.scope.tape.replaced;
        maker.rows.set_checkpoint();
        let walked = self.walk(maker, work, manner)?;
        maker.rows.roll_back(maker.plan);
        maker.scope.tape.replaced = replaced;
        Ok(walked)
    }

    #[inline(always)]
    fn walk(self, maker: &mut RowMaker, work: &mut ChunkWork, manner: Manner) -> Result<Walked> {
        walk(maker, work, self.transaction, self.hit, manner)
    }
}

/// A dry run that has gone past `misfit` remembers that a run would have failed there.
#[cold]
fn fail_or_note(
    maker: &mut RowMaker,
    work: &ChunkWork,
    misfit: &Misfit,
    stopped: bool,
) -> Result<()> {
    if stopped {
        return Err(misfit.explain(maker.plan, &maker.scope, work.chunk));
    }
    if maker.findings.first_failure.is_none() {
        maker.findings.first_failure = Some(misfit.explain(maker.plan, &maker.scope, work.chunk));
    }
    Ok(())
}
