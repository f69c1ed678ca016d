//! The cells of one sheet. Whatever Excel would alter is written as text.

use jiff::tz::TimeZone;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use crate::engine::{Cells, Table};
use crate::value::time::{Moment, SECONDS_PER_DAY};
use crate::value::{Number, Type, Typed, as_text, zone};

const MOST_ROWS: u32 = 1 << 20;
/// The serial number of 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;
/// Excel takes 1900 for a leap year, so only days from 1 March 1900 are read alike everywhere.
const FIRST_SERIAL: f64 = 61.0;
/// The general format shows a number of this size in scientific notation.
const SCIENTIFIC_FROM: f64 = 1e11;
/// How many characters the button of a header's filter covers.
const FILTER_BUTTON: usize = 2;
/// How many rows decide the widths.
const MEASURED_ROWS: u32 = 200;
/// About how much XML stands around a cell's text.
const BYTES_AROUND_CELL: u64 = 50;

pub struct Styles {
    header: Format,
    integer: Format,
    date: Format,
    time: Format,
    datetime: Format,
    timestamp: Format,
    /// Excel has no zones, so a Timestamp is shown on this one's clock. Without one it is marked as UTC.
    zone: Option<TimeZone>,
}

impl Styles {
    /// A sheet that is built on the disk needs the numbers of its formats before its first row.
    pub fn registered_in(workbook: &mut Workbook, zone: Option<TimeZone>) -> Styles {
        let number = |code| Format::new().set_num_format(code);
        let styles = Styles {
            header: Format::new().set_bold(),
            integer: number("0"),
            date: number("yyyy-mm-dd"),
            time: number("hh:mm:ss"),
            datetime: number("yyyy-mm-dd hh:mm:ss"),
            timestamp: number(if zone.is_some() {
                "yyyy-mm-dd hh:mm:ss"
            } else {
                "yyyy-mm-dd hh:mm:ss \"UTC\""
            }),
            zone,
        };
        let Styles { header, integer, date, time, datetime, timestamp, .. } = &styles;
        for style in [header, integer, date, time, datetime, timestamp] {
            workbook.register_format(style);
        }
        styles
    }

    /// `None` for the general format.
    fn for_number(&self, number: f64, ty: Type) -> Option<&Format> {
        match ty {
            Type::Integer if number.abs() >= SCIENTIFIC_FROM => Some(&self.integer),
            Type::Date => Some(&self.date),
            Type::Time => Some(&self.time),
            Type::DateTime => Some(&self.datetime),
            Type::Timestamp => Some(&self.timestamp),
            _ => None,
        }
    }
}

pub struct Sheet {
    worksheet: Worksheet,
    /// With the header; up to `MOST_ROWS`.
    rows: u32,
    /// About how much XML it is.
    pub bytes: u64,
    /// For each column, the most characters in any of the first rows.
    widths: Vec<usize>,
}

impl Sheet {
    pub fn new(
        mut worksheet: Worksheet,
        table: &Table,
        styles: &Styles,
    ) -> Result<Sheet, XlsxError> {
        worksheet.set_freeze_panes(1, 0)?;
        for (index, column) in (0..).zip(&table.columns) {
            worksheet.write_string_with_format(0, index, &column.name, &styles.header)?;
        }
        let widths = table
            .columns
            .iter()
            .map(|column| column.name.chars().count() + FILTER_BUTTON)
            .collect();
        Ok(Sheet { worksheet, rows: 1, bytes: 0, widths })
    }

    pub fn is_full(&self) -> bool {
        self.rows == MOST_ROWS
    }

    pub fn add_row(
        &mut self,
        table: &Table,
        cells: Cells,
        styles: &Styles,
    ) -> Result<(), XlsxError> {
        for ((index, column), cell) in (0..).zip(&table.columns).zip(cells.iter()) {
            if let Some(text) = cell.bytes() {
                self.write_cell(index, column.ty, text, styles)?;
            }
        }
        self.rows += 1;
        Ok(())
    }

    fn write_cell(
        &mut self,
        column: u16,
        ty: Type,
        text: &[u8],
        styles: &Styles,
    ) -> Result<(), XlsxError> {
        let row = self.rows;
        self.bytes += text.len() as u64 + BYTES_AROUND_CELL;
        if row < MEASURED_ROWS {
            let width = &mut self.widths[usize::from(column)];
            // Excel shows `###` for a date that is wider than its column.
            let shown = match ty {
                Type::Timestamp => "2031-01-02 03:04:05 UTC".len(),
                Type::DateTime => "2031-01-02 03:04:05".len(),
                _ => 0,
            };
            *width = bytecount::num_chars(text).max(shown).max(*width);
        }
        let sheet = &mut self.worksheet;
        match Stored::of(text, ty, styles.zone.as_ref()) {
            Stored::Text => sheet.write_string(row, column, as_text(text))?,
            Stored::Boolean(value) => sheet.write_boolean(row, column, value)?,
            Stored::Number(number) => match styles.for_number(number, ty) {
                Some(style) => sheet.write_number_with_format(row, column, number, style)?,
                None => sheet.write_number(row, column, number)?,
            },
        };
        Ok(())
    }

    pub fn finish(mut self, name: String) -> Result<Worksheet, XlsxError> {
        self.worksheet.set_name(name)?;
        self.worksheet.autofilter(0, 0, self.rows - 1, self.widths.len() as u16 - 1)?;
        for (index, width) in (0..).zip(self.widths) {
            self.worksheet.set_column_width(index, width.clamp(8, 60) as f64 + 2.0)?;
        }
        Ok(self.worksheet)
    }
}

/// How Excel keeps a value without change.
#[derive(Debug, PartialEq)]
enum Stored {
    Text,
    Boolean(bool),
    Number(f64),
}

impl Stored {
    fn of(text: &[u8], ty: Type, zone: Option<&TimeZone>) -> Stored {
        let asked = match ty {
            // As a Decimal, any number shows how many digits it has.
            Type::Integer | Type::Float => Type::Decimal,
            other => other,
        };
        match Typed::parse(text, asked) {
            Some(Typed::Boolean(value)) => Stored::Boolean(value),
            Some(Typed::Decimal(number)) if is_kept(number) => Stored::Number(number.to_float()),
            Some(Typed::Time(moment)) if moment.is_whole_milliseconds() => {
                Stored::Number(in_days(moment))
            }
            Some(Typed::Date(moment) | Typed::DateTime(moment)) => Stored::of_day(moment),
            Some(Typed::Timestamp(instant)) => {
                Stored::of_day(zone.map_or(instant, |zone| zone::on_clock(zone, instant)))
            }
            _ => Stored::Text,
        }
    }

    fn of_day(moment: Moment) -> Stored {
        let serial = in_days(moment) + EPOCH_SERIAL;
        let is_kept = serial >= FIRST_SERIAL && moment.has_four_digit_year();
        if is_kept && moment.is_whole_milliseconds() {
            Stored::Number(serial)
        } else {
            Stored::Text
        }
    }
}

/// Excel shows 15 digits, and turns any further ones into zeros.
fn is_kept(number: Number) -> bool {
    number.significant_digits() <= 15 && number.whole_digits() <= 15 && number.places() < 300
}

fn in_days(moment: Moment) -> f64 {
    (moment.seconds as f64 + f64::from(moment.nanoseconds) / 1e9) / SECONDS_PER_DAY as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_excel_would_alter_is_text() {
        let cases = [
            (Type::Text, "12", Stored::Text),
            (Type::Boolean, "false", Stored::Boolean(false)),
            (Type::Integer, "999999999999999", Stored::Number(999_999_999_999_999.0)),
            (Type::Integer, "1000000000000000", Stored::Text),
            (Type::Decimal, "1.50", Stored::Number(1.5)),
            (Type::Float, "0.30000000000000004", Stored::Text),
            (Type::Float, "1e-300", Stored::Text),
            (Type::Float, "NaN", Stored::Text),
            (Type::Date, "1900-03-01", Stored::Number(61.0)),
            (Type::Date, "1900-02-28", Stored::Text),
            (Type::Time, "06:00", Stored::Number(0.25)),
            (Type::Time, "06:00:00.0001", Stored::Text),
            (Type::DateTime, "1970-01-01T12:00", Stored::Number(25_569.5)),
            (Type::Timestamp, "1970-01-01T14:00+02", Stored::Number(25_569.5)),
            (Type::Timestamp, "9999-12-31T23:00-02", Stored::Text),
        ];
        for (ty, text, expected) in cases {
            assert_eq!(Stored::of(text.as_bytes(), ty, None), expected, "{text}");
        }
    }
}
