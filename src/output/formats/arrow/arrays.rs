//! Batches as Arrow arrays.

use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Float64Type, Int64Type, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, RecordBatch, StringArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};

use crate::base::error::{Error, Result};
use crate::engine::{Batch, Column, Table};
use crate::json::{NONE, Span};
use crate::output::unconverted;
use crate::value::time::{self, Moment};
use crate::value::{Limit, Requirement};
use crate::value::{Number, Type, float, integer};

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Error {
        match error {
            ArrowError::IoError(_, error) => error.into(),
            other => Error::new(other.to_string()),
        }
    }
}

pub fn schema(table: &Table) -> SchemaRef {
    Arc::new(Schema::new(
        table
            .columns
            .iter()
            .map(|it| Field::new(&it.name, data_type(it), true))
            .collect::<Vec<_>>(),
    ))
}

fn data_type(column: &Column) -> DataType {
    let unit = if column.nanoseconds { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
    match column.ty {
        Type::Text | Type::Json => DataType::Utf8,
        Type::Boolean => DataType::Boolean,
        Type::Integer => DataType::Int64,
        Type::Decimal => DataType::Decimal128(column.digits.0, column.digits.1 as i8),
        Type::Float => DataType::Float64,
        Type::Date => DataType::Date32,
        Type::Time => DataType::Time64(unit),
        Type::DateTime => DataType::Timestamp(unit, None),
        Type::Timestamp => DataType::Timestamp(unit, Some("UTC".into())),
    }
}

/// Arrow fixes a decimal's scale and a time's unit.
pub fn limit(column: &Column) -> Option<Limit> {
    let (precision, scale) = column.digits;
    match column.ty {
        Type::Decimal => Some(Limit::new(
            Requirement::Digits { precision: precision.into(), scale: scale.into() },
            format!(
                "this output keeps {precision} digits with {scale} after the point; raise the field's `digits`"
            ),
        )),
        Type::Time | Type::DateTime | Type::Timestamp if column.nanoseconds => Some(Limit::new(
            Requirement::WithinNanoseconds,
            "nanoseconds reach only from the year 1678 to 2261",
        )),
        Type::Time | Type::DateTime | Type::Timestamp => Some(Limit::new(
            Requirement::SecondPlaces(6),
            "this output would cut it to microseconds; set `nanoseconds: true` on the field",
        )),
        _ => None,
    }
}

fn moment(text: &[u8]) -> Option<Moment> {
    time::parse(text).map(|(_, moment)| moment)
}

pub fn record_batch(table: &Table, schema: &SchemaRef, batch: &Batch) -> Result<RecordBatch> {
    let (all, width) = (&batch.tables[table.index].cells, table.columns.len());
    let (mut cells, mut arrays) = (Vec::new(), Vec::with_capacity(width));
    for (at, (column, field)) in table.columns.iter().zip(schema.fields()).enumerate() {
        cells.clear();
        cells.extend(all.iter().skip(at).step_by(width));
        let cells =
            Cells { text: &batch.text, cells: &cells, data_type: field.data_type(), column };
        arrays.push(cells.array()?);
    }
    Ok(RecordBatch::try_new(schema.clone(), arrays)?)
}

/// One column of a batch.
struct Cells<'a> {
    text: &'a [u8],
    cells: &'a [Span],
    data_type: &'a DataType,
    column: &'a Column,
}

impl Cells<'_> {
    fn array(&self) -> Result<ArrayRef> {
        let digits = self.column.digits;
        let micros = |text: &[u8]| moment(text)?.in_microseconds();
        let nanos = |text: &[u8]| moment(text)?.in_nanoseconds();
        match (self.column.ty, self.column.nanoseconds) {
            (Type::Text | Type::Json, _) => self.strings(),
            (Type::Boolean, _) => {
                Ok(Arc::new(BooleanArray::new(self.bits(|cell| cell.len == 4), self.nulls())))
            }
            (Type::Integer, _) => self.numbers::<Int64Type>(integer),
            // Row numbers are made after `limit` was asked, so the precision is checked again.
            (Type::Decimal, _) => self.numbers::<Decimal128Type>(|text| {
                Number::parse(text).filter(|number| number.fits(digits))?.scaled(digits.1)
            }),
            (Type::Float, _) => self.numbers::<Float64Type>(float),
            (Type::Date, _) => self.numbers::<Date32Type>(|text| moment(text).map(Moment::days)),
            (Type::Time, false) => self.numbers::<Time64MicrosecondType>(micros),
            (Type::Time, true) => self.numbers::<Time64NanosecondType>(nanos),
            (_, false) => self.numbers::<TimestampMicrosecondType>(micros),
            (_, true) => self.numbers::<TimestampNanosecondType>(nanos),
        }
    }

    fn bits(&self, test: impl Fn(Span) -> bool) -> BooleanBuffer {
        BooleanBuffer::collect_bool(self.cells.len(), |at| test(self.cells[at]))
    }

    fn nulls(&self) -> Option<NullBuffer> {
        self.cells
            .iter()
            .any(|cell| cell.start == NONE)
            .then(|| self.bits(|cell| cell.start != NONE).into())
    }

    fn numbers<T: ArrowPrimitiveType>(
        &self,
        convert: impl Fn(&[u8]) -> Option<T::Native>,
    ) -> Result<ArrayRef> {
        let (mut values, nulls) = (vec![T::Native::default(); self.cells.len()], self.nulls());
        let mut all_convert = true;
        self.each_filled(nulls.as_ref(), |row, cell| match convert(&self.text[cell.range()]) {
            Some(value) => values[row] = value,
            None => all_convert = false,
        });
        if !all_convert {
            return Err(unconverted(self.column));
        }
        let array = PrimitiveArray::<T>::new(values.into(), nulls);
        Ok(Arc::new(array.with_data_type(self.data_type.clone())))
    }

    /// Goes by the bits, since a branch on each cell of a sparse column is hard to predict.
    #[inline(always)]
    fn each_filled(&self, nulls: Option<&NullBuffer>, mut take: impl FnMut(usize, Span)) {
        match nulls {
            Some(nulls) => nulls.valid_indices().for_each(|row| take(row, self.cells[row])),
            None => self.cells.iter().enumerate().for_each(|(row, cell)| take(row, *cell)),
        }
    }

    fn strings(&self) -> Result<ArrayRef> {
        let size: usize = self.cells.iter().map(|cell| cell.len as usize).sum();
        if size > i32::MAX as usize {
            return Err(Error::new(
                "one record has over 2 GiB of text in a column, which is past Arrow's limit",
            ));
        }
        let (mut values, nulls) = (Vec::with_capacity(size + 16), self.nulls());
        self.each_filled(nulls.as_ref(), |_, cell| {
            // A copy of fixed length needs no call; a batch's text is padded for it.
            let (start, end) = (cell.start as usize, values.len() + cell.len as usize);
            match cell.len {
                ..=16 => values.extend_from_slice(&self.text[start..start + 16]),
                _ => values.extend_from_slice(&self.text[cell.range()]),
            }
            values.truncate(end);
        });
        let offsets = OffsetBuffer::from_lengths(self.cells.iter().map(|cell| cell.len as usize));
        Ok(Arc::new(StringArray::try_new(offsets, values.into(), nulls)?))
    }
}
