//! Arrow IPC files.

use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;

use super::arrays::arrow_schema_of;
use super::via::ArrowOutput;
use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::engine::Table;
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing};

pub struct IpcFiles {
    /// One for each table.
    writers: Mutex<Vec<FileWriter<Sink>>>,
    set: FileSet,
}

impl IpcFiles {
    pub fn new(tables: &[Table], (set, sinks): (FileSet, Vec<Sink>)) -> Result<IpcFiles> {
        let mut writers = Vec::new();
        for (table, sink) in tables.iter().zip(sinks) {
            writers.push(FileWriter::try_new(sink, &arrow_schema_of(table))?);
        }
        Ok(IpcFiles { writers: Mutex::new(writers), set })
    }
}

impl ArrowOutput for IpcFiles {
    type Later = ();

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<()>> {
        let mut writers = lock(&self.writers);
        for (table, batch) in batches {
            writers[table].write(&batch)?;
        }
        Ok(None)
    }

    fn commit(self, run: &Committing) -> Result<Committed> {
        let mut sinks = Vec::new();
        for writer in sync::unwrap(self.writers) {
            sinks.push(writer.into_inner()?);
        }
        self.set.commit(sinks, run)
    }
}
