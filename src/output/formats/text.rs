//! Formats that turn each batch into bytes on their own: a file per table, written in order.

use std::io::Write;
use std::sync::Mutex;

use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Table};
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing, Encoder, Output};

pub trait TextFormat: Sync {
    fn header(&self, table: &Table) -> Vec<u8>;

    /// Writes the table's rows from the start of `out`, which holds earlier bytes of no meaning.
    /// Gives how many bytes they are.
    fn rows(&self, table: &Table, batch: &Batch, out: &mut Vec<u8>) -> Result<usize>;
}

pub struct TextFiles<F> {
    format: F,
    tables: Vec<Table>,
    sinks: Mutex<Vec<Sink>>,
    set: FileSet,
}

impl<F: TextFormat> TextFiles<F> {
    pub fn new(
        format: F,
        tables: Vec<Table>,
        (set, mut sinks): (FileSet, Vec<Sink>),
    ) -> Result<Self> {
        tables
            .iter()
            .zip(&mut sinks)
            .try_for_each(|(table, sink)| sink.write_all(&format.header(table)))?;
        Ok(TextFiles { format, tables, sinks: Mutex::new(sinks), set })
    }
}

impl<F: TextFormat> Output for TextFiles<F> {
    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(TextEncoder { files: self, buffers: vec![Default::default(); self.tables.len()] })
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        self.set.commit(sync::unwrap(self.sinks), run)
    }
}

struct TextEncoder<'a, F> {
    files: &'a TextFiles<F>,
    buffers: Vec<(Vec<u8>, usize)>,
}

impl<F: TextFormat> Encoder for TextEncoder<'_, F> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        for (table, (bytes, length)) in self.files.tables.iter().zip(&mut self.buffers) {
            *length = self.files.format.rows(table, batch, bytes)?;
        }
        Ok(())
    }

    fn write(&mut self, _: &Batch) -> Result<()> {
        let mut sinks = lock(&self.files.sinks);
        Ok(sinks
            .iter_mut()
            .zip(&self.buffers)
            .try_for_each(|(sink, (bytes, length))| sink.write_all(&bytes[..*length]))?)
    }
}
