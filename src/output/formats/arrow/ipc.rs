//! Arrow IPC files.

use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;

use super::arrays::schema;
use super::via::ArrowOutput;
use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::engine::Table;
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing};

pub struct IpcFiles {
    writers: Mutex<Vec<FileWriter<Sink>>>,
    set: FileSet,
}

impl IpcFiles {
    pub fn new(tables: &[Table], (set, sinks): (FileSet, Vec<Sink>)) -> Result<IpcFiles> {
        let writers =
            tables.iter().zip(sinks).map(|(table, sink)| FileWriter::try_new(sink, &schema(table)));
        Ok(IpcFiles { writers: Mutex::new(writers.collect::<Result<_, _>>()?), set })
    }
}

impl ArrowOutput for IpcFiles {
    type Later = ();

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<()>> {
        let mut writers = lock(&self.writers);
        batches.iter().try_for_each(|(at, batch)| writers[*at].write(batch))?;
        Ok(None)
    }

    fn commit(self, run: &Committing) -> Result<Committed> {
        let sinks = sync::unwrap(self.writers).into_iter().map(FileWriter::into_inner);
        self.set.commit(sinks.collect::<Result<Vec<_>, _>>()?, run)
    }
}
