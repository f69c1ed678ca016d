//! The typed rows that the library's reader gives.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use jiff::civil::{Date, DateTime, Time};

use crate::base::error::{Error, Result};
use crate::engine::{Batch, Table};
use crate::output::{Committed, Committing, Encoder, Output};
use crate::value::{Number, Type, as_text, float, integer, time};

/// The rows of one table from one batch.
pub(super) struct Block {
    table: Arc<Table>,
    text: String,
    /// Where each cell's text is; `None` for NULL.
    cells: Vec<Option<(u32, u32)>>,
}

pub(super) struct RowOutput {
    pub tables: Vec<Arc<Table>>,
    pub sender: SyncSender<Result<Block>>,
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
        for table in
            self.output.tables.iter().filter(|table| !batch.tables[table.index].cells.is_empty())
        {
            let mut text = Vec::new();
            let mut copy = |cell: &[u8]| {
                text.extend_from_slice(cell);
                ((text.len() - cell.len()) as u32, text.len() as u32)
            };
            let cells = batch.tables[table.index]
                .cells
                .iter()
                .map(|cell| batch.cell(*cell).map(&mut copy))
                .collect();
            self.blocks.push(Block {
                table: table.clone(),
                text: as_text(&text).to_owned(),
                cells,
            });
        }
        Ok(())
    }

    fn write(&mut self, _: &Batch) -> Result<()> {
        self.blocks.drain(..).try_for_each(|block| {
            self.output.sender.send(Ok(block)).map_err(|_| Error::cancelled())
        })
    }
}

/// The stream of [`Reader::rows`](crate::Reader::rows).
pub struct Rows {
    blocks: Receiver<Result<Block>>,
    current: Option<Row>,
}

impl Rows {
    pub(super) fn new(blocks: Receiver<Result<Block>>) -> Rows {
        Rows { blocks, current: None }
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        match &mut self.current {
            Some(row) if row.start + row.block.table.columns.len() < row.block.cells.len() => {
                row.start += row.block.table.columns.len()
            }
            _ => match self.blocks.recv().ok()? {
                Ok(block) => self.current = Some(Row { block: Arc::new(block), start: 0 }),
                Err(error) => return Some(Err(error)),
            },
        }
        self.current.clone().map(Ok)
    }
}

/// One row of one table.
#[derive(Clone)]
pub struct Row {
    block: Arc<Block>,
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
        (0..self.block.table.columns.len()).map(|at| self.value(at))
    }

    /// The value of the column `name`; `None` if there is no such column.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        self.columns().position(|(own, _)| own == name).map(|at| self.value(at))
    }

    fn value(&self, at: usize) -> Value<'_> {
        let Some((start, end)) = self.block.cells[self.start + at] else { return Value::Null };
        let text = &self.block.text[start as usize..end as usize];
        Value::parse(text, self.block.table.columns[at].ty)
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
    fn parse(text: &str, ty: Type) -> Option<Value<'_>> {
        let civil = || time::parse(text.as_bytes())?.1.civil();
        Some(match ty {
            Type::Text => Value::Text(text),
            Type::Json => Value::Json(text),
            Type::Boolean => Value::Boolean(text == "true"),
            Type::Integer => Value::Integer(integer(text.as_bytes())?),
            Type::Float => Value::Float(float(text.as_bytes())?),
            Type::Decimal => {
                let number = Number::parse(text.as_bytes())?;
                Value::Decimal {
                    digits: number.scaled(number.places() as u8)?,
                    scale: number.places() as u8,
                }
            }
            Type::Date => Value::Date(civil()?.date()),
            Type::Time => Value::Time(civil()?.time()),
            Type::DateTime => Value::DateTime(civil()?),
            // The last day of the year 9999 is beyond what the type holds.
            Type::Timestamp => civil()
                .and_then(|it| jiff::tz::Offset::UTC.to_timestamp(it).ok())
                .map_or(Value::Text(text), Value::Timestamp),
        })
    }
}
