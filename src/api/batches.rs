//! The Arrow batches that the library's reader gives.

use std::sync::mpsc::SyncSender;

use arrow_array::RecordBatch;

use super::schema::TableSchema;
use super::stream::{Outcome, Stream};
use crate::base::error::{Error, Result};
use crate::output::{ArrowOutput, Committed, Committing};

/// The stream of [`Reader::batches`](crate::Reader::batches).
pub struct Batches(pub(super) Stream<(String, RecordBatch)>);

impl Batches {
    /// Each table that it can give, parents first. One without rows gives no batch.
    pub fn schemas(&self) -> &[TableSchema] {
        &self.0.schemas
    }

    /// Reads to the end, passing over any batches that are left. Fails if the stream has.
    pub fn finish(self) -> Result<Outcome> {
        self.0.finish()
    }
}

impl Iterator for Batches {
    type Item = Result<(String, RecordBatch)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

pub(super) struct BatchOutput {
    /// Of each table.
    pub names: Vec<String>,
    pub sender: SyncSender<(String, RecordBatch)>,
}

impl ArrowOutput for BatchOutput {
    type Later = ();

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<()>> {
        for (table, batch) in batches {
            // The caller has dropped the stream.
            if self.sender.send((self.names[table].clone(), batch)).is_err() {
                return Err(Error::cancelled());
            }
        }
        Ok(None)
    }

    fn commit(self, _: &Committing) -> Result<Committed> {
        Ok(Committed::default())
    }
}
