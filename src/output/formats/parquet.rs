//! Parquet with Snappy. Row groups are encoded in parallel and appended in order.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::Write;
use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use foldhash::HashSet;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnPath;

use super::arrow::{ArrowOutput, arrow_schema_of};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::sync::{self, lock};
use crate::engine::Table;
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing};

/// What all tables together may hold before the largest becomes a row group.
const WAITING_BYTES: usize = 24 << 20;
/// Each column of each row group stays in memory for the footer, so wide tables wait for more.
const WAITING_BYTES_PER_COLUMN: usize = 8 << 10;
/// With more row groups than this under way, the next keeps the other threads waiting.
const MOST_UNDER_WAY: usize = 3;
const SAMPLED_VALUES: usize = 512;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Error {
        match error {
            ParquetError::External(inner) => match inner.downcast::<std::io::Error>() {
                Ok(io_error) => Error::from(*io_error),
                Err(other) => Error::new(other.to_string()),
            },
            other => Error::new(other.to_string()),
        }
    }
}

pub struct ParquetFiles {
    /// One for each table, as are the files.
    factories: Vec<Factories>,
    files: Vec<Mutex<ParquetFile>>,
    waiting: Mutex<Waiting>,
    most_waiting_bytes: usize,
    threads: usize,
    set: FileSet,
}

/// Whether a column gets a dictionary is chosen for each row group.
struct Factories {
    plain: ArrowRowGroupWriterFactory,
    with_dictionaries: ArrowRowGroupWriterFactory,
}

struct Waiting {
    /// The next row group of each table.
    groups: Vec<RowGroup>,
    /// How many row groups threads have taken with them to encode; up to `MOST_UNDER_WAY`.
    under_way: usize,
}

#[derive(Default)]
pub struct RowGroup {
    table: usize,
    /// Its place in the table's file.
    number: usize,
    batches: Vec<RecordBatch>,
    /// The memory that the batches take.
    bytes: usize,
}

struct ParquetFile {
    writer: SerializedFileWriter<Sink>,
    /// Row groups that were encoded before an earlier one, by their numbers.
    early: BTreeMap<usize, Vec<ArrowColumnChunk>>,
}

impl ParquetFile {
    /// Appends the row group as soon as all those before it are there.
    fn add(&mut self, number: usize, chunks: Vec<ArrowColumnChunk>) -> Result<()> {
        self.early.insert(number, chunks);
        while let Some(chunks) = self.early.remove(&self.writer.flushed_row_groups().len()) {
            let mut row_group = self.writer.next_row_group()?;
            for chunk in chunks {
                chunk.append_to_row_group(&mut row_group)?;
            }
            row_group.close()?;
        }
        Ok(())
    }
}

impl ParquetFiles {
    pub fn new(
        tables: &[Table],
        threads: usize,
        (set, sinks): (FileSet, Vec<Sink>),
    ) -> Result<ParquetFiles> {
        let mut factories = Vec::new();
        let mut files = Vec::new();
        for (table, sink) in tables.iter().zip(sinks) {
            let (writer, with_dictionaries) = writer_and_factory(sink, table, true)?;
            // Only a writer can make a factory, and a file's columns may come from any.
            let (_, plain) = writer_and_factory(std::io::sink(), table, false)?;
            factories.push(Factories { plain, with_dictionaries });
            files.push(Mutex::new(ParquetFile { writer, early: BTreeMap::new() }));
        }
        let groups = (0..tables.len()).map(|table| RowGroup { table, ..RowGroup::default() });
        let columns: usize = tables.iter().map(|table| table.columns.len()).sum();
        Ok(ParquetFiles {
            factories,
            files,
            waiting: Mutex::new(Waiting { groups: groups.collect(), under_way: 0 }),
            most_waiting_bytes: WAITING_BYTES.max(columns * WAITING_BYTES_PER_COLUMN),
            threads,
            set,
        })
    }

    /// Shares the columns out among `threads`, of which the caller's is one.
    fn write(&self, group: RowGroup, threads: usize) -> Result<()> {
        let factories = &self.factories[group.table];
        let plain = factories.plain.create_column_writers(group.number)?;
        let with_dictionaries = factories.with_dictionaries.create_column_writers(group.number)?;
        let columns = plain.into_iter().zip(with_dictionaries).enumerate();
        let chunks = parallel::map(columns, threads, |(column, (plain, with_dictionary))| {
            let writer =
                if repeats_values(&group.batches, column) { with_dictionary } else { plain };
            encode(&group.batches, column, writer)
        })?;
        lock(&self.files[group.table]).add(group.number, chunks)
    }
}

fn writer_and_factory<W: Write + Send>(
    sink: W,
    table: &Table,
    dictionaries: bool,
) -> Result<(SerializedFileWriter<W>, ArrowRowGroupWriterFactory)> {
    let writer =
        ArrowWriter::try_new(sink, arrow_schema_of(table), Some(properties(table, dictionaries)))?;
    Ok(writer.into_serialized_writer()?)
}

fn properties(table: &Table, dictionaries: bool) -> WriterProperties {
    // Some readers refuse the delta encodings, and some read wrong values from them.
    let mut properties = WriterProperties::builder()
        .set_encoding(Encoding::PLAIN)
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_write_batch_size(8192)
        .set_data_page_size_limit(256 << 10)
        .set_dictionary_enabled(dictionaries)
        .set_dictionary_page_size_limit(512 << 10);
    // A row number comes too seldom for a dictionary to pay.
    for column in table.columns.iter().filter(|column| column.counter.is_some()) {
        let path = ColumnPath::new(vec![column.name.clone()]);
        properties = properties.set_column_dictionary_enabled(path, false);
    }
    properties.build()
}

/// Whether a dictionary would pay, judged by the column's first values.
fn repeats_values(batches: &[RecordBatch], column: usize) -> bool {
    let mut distinct = HashSet::default();
    let mut count = 0;
    let hasher = foldhash::fast::FixedState::default();
    for batch in batches {
        let array = batch.column(column);
        let data = array.to_data();
        for row in (0..array.len()).filter(|row| data.is_valid(*row)).take(SAMPLED_VALUES - count) {
            let bytes = if let Some(texts) = array.as_string_opt::<i32>() {
                texts.value(row).as_bytes()
            } else if let Some(width) = array.data_type().primitive_width() {
                &data.buffers()[0][row * width..][..width]
            } else {
                // Booleans take a bit each as they are.
                return false;
            };
            distinct.insert(hasher.hash_one(bytes));
            count += 1;
        }
        if count == SAMPLED_VALUES {
            break;
        }
    }
    // A few repeats in a small sample mean many in the whole.
    distinct.len() * 100 < count * 97
}

fn encode(
    batches: &[RecordBatch],
    column: usize,
    mut writer: ArrowColumnWriter,
) -> Result<ArrowColumnChunk> {
    for batch in batches {
        for leaf in compute_leaves(batch.schema_ref().field(column), batch.column(column))? {
            writer.write(&leaf)?;
        }
    }
    Ok(writer.close()?)
}

impl ArrowOutput for ParquetFiles {
    type Later = RowGroup;

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<RowGroup>> {
        let mut waiting = lock(&self.waiting);
        for (table, batch) in batches {
            waiting.groups[table].bytes += batch.get_array_memory_size();
            waiting.groups[table].batches.push(batch);
        }
        let bytes: usize = waiting.groups.iter().map(|group| group.bytes).sum();
        if bytes <= self.most_waiting_bytes {
            return Ok(None);
        }
        let largest = waiting.groups.iter_mut().max_by_key(|group| group.bytes);
        let largest = largest.expect("the bytes are some group's");
        let next =
            RowGroup { table: largest.table, number: largest.number + 1, ..RowGroup::default() };
        let group = std::mem::replace(largest, next);
        if waiting.under_way < MOST_UNDER_WAY {
            waiting.under_way += 1;
            return Ok(Some(group));
        }
        drop(waiting);
        self.write(group, self.threads)?;
        Ok(None)
    }

    fn catch_up(&self, group: RowGroup) -> Result<()> {
        self.write(group, 1)?;
        lock(&self.waiting).under_way -= 1;
        Ok(())
    }

    fn commit(self, run: &Committing) -> Result<Committed> {
        let rest = std::mem::take(&mut lock(&self.waiting).groups);
        for group in rest.into_iter().filter(|group| !group.batches.is_empty()) {
            // A further thread pays only for about a megabyte.
            let threads = self.threads.min(1 + (group.bytes >> 20));
            self.write(group, threads)?;
        }
        let mut sinks = Vec::new();
        for file in self.files {
            let file = sync::unwrap(file);
            assert!(file.early.is_empty(), "every row group before these has been written");
            sinks.push(file.writer.into_inner()?);
        }
        self.set.commit(sinks, run)
    }
}
