//! An Excel workbook: a sheet per table. Whatever Excel would alter is written as text.

mod owner;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use crate::base::error::{Error, Result};
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Column, Table};
use crate::output::legal::shortened_names;
use crate::output::publish::file_set::{FileSet, MOST_OPEN_FILES};
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing, Encoder, Job, Output, Request};
use crate::project::names::Taken;
use crate::value::time::{self, SECONDS_PER_DAY};
use crate::value::{Limit, Requirement};
use crate::value::{Number, Type, as_text, float};

const SHEET_ROWS: u32 = 1 << 20;
const CELL_UNITS: usize = 32_767;
const NAME_UNITS: usize = 31;
/// The serial number of 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;
/// Excel takes 1900 for a leap year, so only days from 1 March 1900 are read alike everywhere.
const FIRST_SERIAL: f64 = 61.0;
/// How many rows decide the widths.
const MEASURED_ROWS: u32 = 200;

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Error {
        Error::new(format!("cannot write the workbook: {error}"))
    }
}

pub struct Excel {
    tables: Vec<Table>,
    book: Mutex<Book>,
    formats: Formats,
    sink: Sink,
    set: FileSet,
    owner: Owner,
}

/// What decides whether the file may be replaced.
struct Owner {
    file: PathBuf,
    job: Job,
    options: crate::project::OutputSettings,
}

impl Owner {
    fn check(&self) -> Result<()> {
        let sheets = sheet_names(self.job.tables.iter().map(|table| (&table.name, 1)));
        owner::check(&self.file, &self.job, &sheets, &self.options)
    }
}

struct Book {
    workbook: Workbook,
    /// The sheets of each table; rows go to the last.
    sheets: Vec<Vec<Sheet>>,
}

struct Sheet {
    worksheet: Worksheet,
    rows: u32,
    /// About how much XML it is.
    bytes: u64,
    widths: Vec<usize>,
}

struct Formats {
    header: Format,
    integer: Format,
    date: Format,
    time: Format,
    datetime: Format,
}

impl Excel {
    pub fn open(file: &Path, request: &Request) -> Result<Excel> {
        let tables = request.tables.clone();
        let (set, sink) = FileSet::single(file, request.inputs)?;
        let owner = Owner {
            file: file.to_owned(),
            job: request.job.clone(),
            options: request.options.clone(),
        };
        owner.check()?;
        let mut workbook = Workbook::new();
        if let Some(folder) = set.scratch_folder() {
            workbook.set_tempdir(folder)?;
        }
        workbook.set_zip_compression_level(2);
        workbook.set_properties(&owner::properties(request.job)?);
        let number = |code| Format::new().set_num_format(code);
        let formats = Formats {
            header: Format::new().set_bold(),
            integer: number("0"),
            date: number("yyyy-mm-dd"),
            time: number("hh:mm:ss"),
            datetime: number("yyyy-mm-dd hh:mm:ss"),
        };
        for format in
            [&formats.header, &formats.integer, &formats.date, &formats.time, &formats.datetime]
        {
            workbook.register_format(format);
        }
        let mut sheets = Vec::new();
        for (at, table) in tables.iter().enumerate() {
            // A sheet that is built on the disk keeps a file open, so only so many can be.
            let worksheet = if at < MOST_OPEN_FILES {
                workbook.new_worksheet_with_constant_memory()?
            } else {
                Worksheet::new()
            };
            sheets.push(vec![Sheet::new(worksheet, table, &formats)?]);
        }
        Ok(Excel { tables, book: Mutex::new(Book { workbook, sheets }), formats, sink, set, owner })
    }
}

impl Sheet {
    fn new(mut worksheet: Worksheet, table: &Table, formats: &Formats) -> Result<Sheet> {
        worksheet.set_freeze_panes(1, 0)?;
        for (at, column) in (0..).zip(&table.columns) {
            worksheet.write_string_with_format(0, at, &column.name, &formats.header)?;
        }
        Ok(Sheet {
            worksheet,
            rows: 1,
            bytes: 0,
            widths: table.columns.iter().map(|column| column.name.chars().count()).collect(),
        })
    }

    fn write(&mut self, at: u16, ty: Type, text: &[u8], formats: &Formats) -> Result<()> {
        let (sheet, row) = (&mut self.worksheet, self.rows);
        self.bytes += text.len() as u64 + 50;
        if row < MEASURED_ROWS {
            self.widths[usize::from(at)] =
                self.widths[usize::from(at)].max(bytecount::num_chars(text));
        }
        match (ty, as_number(ty, text)) {
            (Type::Boolean, _) => sheet.write_boolean(row, at, text == b"true"),
            (_, None) => sheet.write_string(row, at, as_text(text)),
            // The general format would show these in scientific notation.
            (Type::Integer, Some(number)) if number.abs() >= 1e11 => {
                sheet.write_number_with_format(row, at, number, &formats.integer)
            }
            (Type::Date, Some(serial)) => {
                sheet.write_number_with_format(row, at, serial, &formats.date)
            }
            (Type::Time, Some(serial)) => {
                sheet.write_number_with_format(row, at, serial, &formats.time)
            }
            (Type::DateTime, Some(serial)) => {
                sheet.write_number_with_format(row, at, serial, &formats.datetime)
            }
            (_, Some(number)) => sheet.write_number(row, at, number),
        }?;
        Ok(())
    }
}

/// The number that Excel would keep for the value without change. It has no time zones.
fn as_number(ty: Type, text: &[u8]) -> Option<f64> {
    if ty.is_numeric() {
        return Number::parse(text)
            .filter(|it| {
                it.significant_digits() <= 15 && it.whole_digits() <= 15 && it.places() < 300
            })
            .and_then(|_| float(text));
    }
    let (_, moment) =
        time::parse(Some(text).filter(|_| ty.is_temporal() && ty != Type::Timestamp)?)?;
    let days =
        (moment.seconds as f64 + f64::from(moment.nanoseconds) / 1e9) / SECONDS_PER_DAY as f64;
    let serial = if ty == Type::Time {
        Some(days)
    } else {
        Some(days + EPOCH_SERIAL).filter(|serial| *serial >= FIRST_SERIAL)
    };
    serial.filter(|_| time::places(text) <= 3)
}

pub fn limit(column: &Column) -> Option<Limit> {
    match column.ty {
        Type::Text | Type::Json => Some(Limit::new(
            Requirement::Utf16Units(CELL_UNITS),
            "it is past Excel's limit of 32,767 characters in a cell",
        )),
        _ => None,
    }
}

impl Output for Excel {
    fn limit(&self, _: &Table, column: &Column) -> Option<Limit> {
        limit(column)
    }

    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(self)
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        let Excel { tables, book, mut sink, set, owner, .. } = *self;
        let Book { mut workbook, sheets } = sync::unwrap(book);
        let names =
            sheet_names(tables.iter().map(|table| &table.name).zip(sheets.iter().map(Vec::len)));
        // Some readers balk at the large form of zip, so it is used only near the limit of 4 GiB.
        let is_large = sheets.iter().flatten().any(|sheet| sheet.bytes > 1 << 30);
        for (mut sheet, name) in sheets.into_iter().flatten().zip(names) {
            sheet.worksheet.set_name(name)?;
            for (at, width) in (0..).zip(&sheet.widths) {
                sheet.worksheet.set_column_width(at, (*width).clamp(8, 60) as f64 + 2.0)?;
            }
            workbook.push_worksheet(sheet.worksheet);
        }
        workbook.use_zip_large_file(is_large).save_to_writer(&mut sink)?;
        sink.flush()?;
        // Somebody may have saved a file there in the meantime.
        owner.check()?;
        set.commit([sink], run)
    }
}

impl Encoder for &Excel {
    fn write(&mut self, batch: &Batch) -> Result<()> {
        let Book { workbook, sheets } = &mut *lock(&self.book);
        for (table, sheets) in self.tables.iter().zip(sheets) {
            for cells in batch.rows(table.index) {
                if sheets.last().is_some_and(|sheet| sheet.rows == SHEET_ROWS) {
                    sheets.push(Sheet::new(
                        workbook.new_worksheet_with_constant_memory()?,
                        table,
                        &self.formats,
                    )?);
                }
                let Some(sheet) = sheets.last_mut() else { continue };
                for ((at, column), cell) in (0..).zip(&table.columns).zip(cells) {
                    batch
                        .cell(*cell)
                        .map_or(Ok(()), |text| sheet.write(at, column.ty, text, &self.formats))?;
                }
                sheet.rows += 1;
            }
        }
        Ok(())
    }
}

/// `tables` has each table's name and the number of its sheets.
fn sheet_names<'a>(tables: impl Iterator<Item = (&'a String, usize)>) -> Vec<String> {
    let names = tables.flat_map(|(name, sheets)| {
        let safe = name.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), "_");
        // Excel keeps this name for itself.
        let safe = Taken::of([&"History".to_owned()]).take_like(&safe);
        (1..=sheets).map(
            move |number| {
                if number == 1 { safe.clone() } else { format!("{safe} ({number})") }
            },
        )
    });
    shortened_names(names, NAME_UNITS, char::len_utf16)
}
