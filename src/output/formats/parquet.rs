//! Parquet with Snappy. Row groups are encoded in parallel and appended in order.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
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

use super::arrow::{ArrowOutput, schema};
use crate::base::error::{Error, Result};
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
            ParquetError::External(inner) => inner
                .downcast::<std::io::Error>()
                .map_or_else(|other| Error::new(other.to_string()), |io| (*io).into()),
            other => Error::new(other.to_string()),
        }
    }
}

pub struct ParquetFiles {
    /// For each table: without dictionaries, and with them.
    factories: Vec<[ArrowRowGroupWriterFactory; 2]>,
    waiting: Mutex<(Vec<Group>, usize)>,
    files: Vec<Mutex<ParquetFile>>,
    most_waiting: usize,
    threads: usize,
    set: FileSet,
}

/// The rows of one row group.
#[derive(Default)]
pub struct Group {
    table: usize,
    number: usize,
    batches: Vec<RecordBatch>,
    bytes: usize,
}

struct ParquetFile {
    writer: SerializedFileWriter<Sink>,
    /// Row groups that were encoded before an earlier one.
    early: BTreeMap<usize, Vec<ArrowColumnChunk>>,
}

impl ParquetFiles {
    pub fn new(
        tables: &[Table],
        threads: usize,
        (set, sinks): (FileSet, Vec<Sink>),
    ) -> Result<ParquetFiles> {
        let (mut factories, mut files) = (Vec::new(), Vec::new());
        for (table, sink) in tables.iter().zip(sinks) {
            let (writer, with) =
                ArrowWriter::try_new(sink, schema(table), Some(properties(table, true)))?
                    .into_serialized_writer()?;
            // Only a writer can make a factory, and a file's columns may come from any.
            let (_, without) = ArrowWriter::try_new(
                std::io::sink(),
                schema(table),
                Some(properties(table, false)),
            )?
            .into_serialized_writer()?;
            factories.push([without, with]);
            files.push(Mutex::new(ParquetFile { writer, early: BTreeMap::new() }));
        }
        let groups = (0..tables.len()).map(|table| Group { table, ..Group::default() }).collect();
        let columns: usize = tables.iter().map(|table| table.columns.len()).sum();
        let most_waiting = WAITING_BYTES.max(columns * WAITING_BYTES_PER_COLUMN);
        Ok(ParquetFiles {
            factories,
            waiting: Mutex::new((groups, 0)),
            files,
            most_waiting,
            threads,
            set,
        })
    }

    fn write(&self, group: Group, threads: usize) -> Result<()> {
        let [without, with] =
            self.factories[group.table].each_ref().map(|it| it.create_column_writers(group.number));
        let queue = Mutex::new(without?.into_iter().zip(with?).enumerate());
        let chunks = Mutex::new(BTreeMap::new());
        let work = || -> Result<()> {
            while let Some((at, (without, with))) = { lock(&queue).next() } {
                let writer = if repeats_values(&group.batches, at) { with } else { without };
                let chunk = encode(&group.batches, at, writer)?;
                lock(&chunks).insert(at, chunk);
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            helpers.into_iter().fold(work(), |done, helper| {
                done.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })?;
        let file = &mut *lock(&self.files[group.table]);
        file.early.insert(group.number, sync::unwrap(chunks).into_values().collect());
        while let Some(chunks) = file.early.remove(&file.writer.flushed_row_groups().len()) {
            let mut row_group = file.writer.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut row_group))?;
            row_group.close()?;
        }
        Ok(())
    }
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
    let (mut distinct, mut count) = (HashSet::default(), 0);
    let hasher = foldhash::fast::FixedState::default();
    for batch in batches {
        let (array, data) = (batch.column(column), batch.column(column).to_data());
        for row in (0..array.len()).filter(|row| data.is_valid(*row)).take(SAMPLED_VALUES - count) {
            let bytes = match (array.as_string_opt::<i32>(), array.data_type().primitive_width()) {
                (Some(texts), _) => texts.value(row).as_bytes(),
                (_, Some(width)) => &data.buffers()[0][row * width..][..width],
                _ => return false,
            };
            distinct.insert(hasher.hash_one(bytes));
            count += 1;
        }
        if count == SAMPLED_VALUES {
            break;
        }
    }
    distinct.len() * 100 < count * 97
}

fn encode(
    batches: &[RecordBatch],
    column: usize,
    mut writer: ArrowColumnWriter,
) -> Result<ArrowColumnChunk> {
    for batch in batches {
        compute_leaves(batch.schema_ref().field(column), batch.column(column))?
            .iter()
            .try_for_each(|leaf| writer.write(leaf))?;
    }
    Ok(writer.close()?)
}

impl ArrowOutput for ParquetFiles {
    type Later = Group;

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<Group>> {
        let mut waiting = lock(&self.waiting);
        let (groups, under_way) = &mut *waiting;
        for (table, batch) in batches {
            groups[table].bytes += batch.get_array_memory_size();
            groups[table].batches.push(batch);
        }
        let is_full = groups.iter().map(|group| group.bytes).sum::<usize>() > self.most_waiting;
        let Some(largest) = groups.iter_mut().filter(|_| is_full).max_by_key(|group| group.bytes)
        else {
            return Ok(None);
        };
        let next = Group { table: largest.table, number: largest.number + 1, ..Group::default() };
        let group = std::mem::replace(largest, next);
        if *under_way < MOST_UNDER_WAY {
            *under_way += 1;
            return Ok(Some(group));
        }
        drop(waiting);
        self.write(group, self.threads).map(|()| None)
    }

    fn catch_up(&self, group: Group) -> Result<()> {
        self.write(group, 1)?;
        lock(&self.waiting).1 -= 1;
        Ok(())
    }

    fn commit(self, run: &Committing) -> Result<Committed> {
        let rest = std::mem::take(&mut lock(&self.waiting).0);
        for group in rest.into_iter().filter(|group| !group.batches.is_empty()) {
            let threads = self.threads.min(1 + (group.bytes >> 20));
            self.write(group, threads)?;
        }
        let sinks = self.files.into_iter().map(|file| sync::unwrap(file).writer.into_inner());
        self.set.commit(sinks.collect::<Result<Vec<_>, _>>()?, run)
    }
}
