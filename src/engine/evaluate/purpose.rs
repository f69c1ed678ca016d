//! Why a source is read, which decides what becomes of a value that does not fit.

use crate::project::OnError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Run,
    /// A dry run with the rows of a run. It learns what each field holds, and where a run would
    /// stop it notes why and goes on.
    Preview,
    /// A dry run that also keeps the records that a run would reject, to learn all that they have.
    Study,
}

impl Purpose {
    pub fn is_dry(self) -> bool {
        self != Purpose::Run
    }

    /// Whether a value that does not fit takes its record out of the tables.
    pub(super) fn rejects_misfits(self, on_error: OnError) -> bool {
        on_error == OnError::Reject && self != Purpose::Study
    }
}
