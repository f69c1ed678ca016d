//! The typed rows that the library's reader gives.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use super::schema::TableSchema;
use super::stream::{Outcome, Stream};
use crate::base::error::{Error, Result};
use crate::engine::{Batch, Table, TableRows};
use crate::output::{Committed, Committing, Encoder, Output};
use crate::value::{Type, Typed, as_text};

/// The rows of one table from one batch; at least one.
pub(super) struct Block {
    table: Arc<Table>,
    text: String,
    /// Where each cell's text is, row after row; `None` for NULL.
    cells: Vec<Option<Range<u32>>>,
}

impl Block {
    /// Copies only the cells, so that a row which is kept does not hold on to a whole chunk.
    fn of(table: &Arc<Table>, rows: TableRows) -> Block {
        let mut text = Vec::new();
        let mut cells = Vec::with_capacity(rows.len() * table.columns.len());
        for row in rows.iter() {
            for cell in row.iter() {
                let Some(bytes) = cell.bytes() else {
                    cells.push(None);
                    continue;
                };
                let start = text.len() as u32;
                text.extend_from_slice(bytes);
                cells.push(Some(start..text.len() as u32));
            }
        }
        Block { table: table.clone(), text: as_text(&text).to_owned(), cells }
    }
}

pub(super) struct RowOutput {
    pub tables: Vec<Arc<Table>>,
    pub sender: SyncSender<Block>,
}

impl Output for RowOutput {
    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(RowEncoder { output: self, blocks: Vec::new() })
    }

    fn commit(self: Box<Self>, _: &Committing) -> Result<Committed> {
        Ok(Committed::default())
    }
}

struct RowEncoder<'a> {
    output: &'a RowOutput,
    blocks: Vec<Block>,
}

impl Encoder for RowEncoder<'_> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        for table in &self.output.tables {
            let rows = TableRows::of(table, batch);
            if !rows.is_empty() {
                self.blocks.push(Block::of(table, rows));
            }
        }
        Ok(())
    }

    fn write(&mut self, _: &Batch) -> Result<()> {
        for block in self.blocks.drain(..) {
            // The caller has dropped the stream.
            if self.output.sender.send(block).is_err() {
                return Err(Error::cancelled());
            }
        }
        Ok(())
    }
}

/// The stream of [`Reader::rows`](crate::Reader::rows).
pub struct Rows {
    blocks: Stream<Block>,
    /// The row that was given last.
    current: Option<Row>,
}

impl Rows {
    pub(super) fn new(blocks: Stream<Block>) -> Rows {
        Rows { blocks, current: None }
    }

    /// Each table that it can give rows of, parents first.
    pub fn schemas(&self) -> &[TableSchema] {
        &self.blocks.schemas
    }

    /// Reads to the end, passing over any rows that are left. Fails if the stream has.
    pub fn finish(self) -> Result<Outcome> {
        self.blocks.finish()
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    #[inline]
    fn next(&mut self) -> Option<Result<Row>> {
        if let Some(row) = &mut self.current
            && row.end() < row.block.cells.len()
        {
            row.start = row.end();
        } else {
            match self.blocks.next()? {
                Ok(block) => self.current = Some(Row { block: Arc::new(block), start: 0 }),
                Err(error) => return Some(Err(error)),
            }
        }
        self.current.clone().map(Ok)
    }
}

/// One row of one table.
#[derive(Clone)]
pub struct Row {
    block: Arc<Block>,
    /// The index of its first cell in the block.
    start: usize,
}

impl Row {
    /// The name of the row's table.
    pub fn table(&self) -> &str {
        &self.block.table.name
    }

    /// The name and type of each column.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, Type)> {
        self.block.table.columns.iter().map(|column| (&column.name[..], column.ty))
    }

    /// The value of each column.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        (0..self.block.table.columns.len()).map(|column| self.value(column))
    }

    /// The value of the column `name`; `None` if there is no such column.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        let column = self.block.table.columns.iter().position(|column| column.name == name)?;
        Some(self.value(column))
    }

    fn end(&self) -> usize {
        self.start + self.block.table.columns.len()
    }

    /// Inlined into the caller's loop, where the value need not go through memory.
    #[inline(always)]
    fn value(&self, column: usize) -> Value<'_> {
        let Some(range) = &self.block.cells[self.start + column] else { return Value::Null };
        let text = &self.block.text[range.start as usize..range.end as usize];
        Value::of(text, self.block.table.columns[column].ty)
            .expect("the engine has checked each cell against its type")
    }
}

impl std::fmt::Debug for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.columns().map(|(name, _)| name).zip(self.values())).finish()
    }
}

/// The value of a cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// A missing value or `null`.
    Null,
    /// See [`Type::Boolean`].
    Boolean(bool),
    /// See [`Type::Integer`].
    Integer(i64),
    /// Exactly `digits / 10^scale`.
    Decimal {
        /// The digits, without trailing zeros after the point.
        digits: i128,
        /// How many of them stand after the point.
        scale: u8,
    },
    /// See [`Type::Float`].
    Float(f64),
    /// See [`Type::Date`].
    Date(Date),
    /// See [`Type::Time`].
    Time(Time),
    /// See [`Type::DateTime`].
    DateTime(DateTime),
    /// See [`Type::Timestamp`].
    Timestamp(jiff::Timestamp),
    /// See [`Type::Text`].
    Text(&'a str),
    /// See [`Type::Json`].
    Json(&'a str),
}

impl Value<'_> {
    #[inline(always)]
    fn of(text: &str, ty: Type) -> Option<Value<'_>> {
        Some(match Typed::parse(text.as_bytes(), ty)? {
            Typed::Text(_) => Value::Text(text),
            Typed::Json(_) => Value::Json(text),
            Typed::Boolean(value) => Value::Boolean(value),
            Typed::Integer(value) => Value::Integer(value),
            Typed::Float(value) => Value::Float(value),
            Typed::Decimal(number) => {
                let scale = u8::try_from(number.places()).ok()?;
                Value::Decimal { digits: number.scaled(scale)?, scale }
            }
            Typed::Date(moment) => Value::Date(moment.civil()?.date()),
            Typed::Time(moment) => Value::Time(moment.civil()?.time()),
            Typed::DateTime(moment) => Value::DateTime(moment.civil()?),
            Typed::Timestamp(moment) => {
                let in_utc = moment.civil().and_then(|civil| Offset::UTC.to_timestamp(civil).ok());
                // The last day of the year 9999 is beyond what the type holds.
                in_utc.map_or(Value::Text(text), Value::Timestamp)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_gives_the_value_that_it_spells() {
        let instant = |text: &str| Value::Timestamp(text.parse().unwrap());
        let cases = [
            (Type::Decimal, "-1.50", Value::Decimal { digits: -15, scale: 1 }),
            (Type::Decimal, "12e2", Value::Decimal { digits: 1200, scale: 0 }),
            (Type::Date, "1880-01-02", Value::Date(Date::constant(1880, 1, 2))),
            (Type::Time, "10:20", Value::Time(Time::constant(10, 20, 0, 0))),
            (Type::Timestamp, "1970-01-01T00:59:59.5+01", instant("1969-12-31T23:59:59.5Z")),
            (Type::Timestamp, "9999-12-31T23:59:59Z", Value::Text("9999-12-31T23:59:59Z")),
            (Type::Timestamp, "9999-12-31T23:59-15", Value::Text("9999-12-31T23:59-15")),
        ];
        for (ty, text, expected) in cases {
            assert_eq!(Value::of(text, ty), Some(expected), "{text}");
        }
    }
}
