//! CSV as in RFC 4180, TSV quoted the same way, and CSV for Excel.

use wide::u8x16;

use super::text::TextFormat;
use crate::base::error::Result;
use crate::engine::{Batch, Table};
use crate::json::{NONE, PADDING, Span};
use crate::project::Format;

const FORMULA_STARTS: &[u8] = b"=+-@\t\r";

pub struct Csv {
    delimiter: u8,
    line_end: &'static [u8],
    for_excel: bool,
}

impl Csv {
    pub fn new(format: Format, delimiter: Option<char>) -> Csv {
        let (usual, line_end): (_, &[u8]) =
            if format == Format::Tsv { ('\t', b"\n") } else { (',', b"\r\n") };
        Csv {
            delimiter: delimiter.unwrap_or(usual) as u8,
            line_end,
            for_excel: format == Format::ExcelCsv,
        }
    }

    /// Writes one line at `at` and gives its end. `text` has `PADDING` bytes after every cell.
    #[inline(always)]
    fn line(
        &self,
        text: &[u8],
        cells: &[Span],
        is_text: impl Fn(usize) -> bool,
        out: &mut Vec<u8>,
        mut at: usize,
    ) -> usize {
        let most = cells.iter().map(|cell| 2 * cell.len as usize + 4).sum::<usize>() + PADDING;
        if out.len() < at + most {
            out.resize(at + most + at / 2, 0);
        }
        let out = &mut out[..];
        for (column, cell) in cells.iter().enumerate() {
            if cell.start != NONE {
                let (source, length) = (&text[cell.start as usize..], cell.len as usize);
                at += if self.for_excel && self.may_run(&source[..length]) && is_text(column) {
                    self.write_inert(&source[..length], column, &mut out[at..])
                } else if self.copy_plain(source, length, &mut out[at..]) {
                    length
                } else {
                    quote(source, length, &mut out[at..])
                };
            }
            out[at] = self.delimiter;
            at += 1;
        }
        out[at - 1..][..self.line_end.len()].copy_from_slice(self.line_end);
        at - 1 + self.line_end.len()
    }

    /// Whether Excel could start a cell after `byte`. It takes its delimiter from the reader's
    /// settings and not from the file.
    fn may_split(&self, byte: u8) -> bool {
        byte != self.delimiter && matches!(byte, b',' | b';' | b'\n' | b'\r')
    }

    /// Whether Excel could take the text, or a part of it, for a formula.
    fn may_run(&self, text: &[u8]) -> bool {
        text.first().is_some_and(|first| FORMULA_STARTS.contains(first))
            || text.windows(2).any(|pair| self.may_split(pair[0]) && b"=+-@".contains(&pair[1]))
    }

    /// Excel runs what starts like a formula, even in quotes; an apostrophe stops that. With another
    /// delimiter than the file's, it heeds only the quotes that open a line.
    #[cold]
    fn write_inert(&self, text: &[u8], column: usize, out: &mut [u8]) -> usize {
        let mut inert = Vec::with_capacity(2 * text.len() + PADDING);
        for (at, &byte) in text.iter().enumerate() {
            let starts_formula = match at {
                0 => FORMULA_STARTS.contains(&byte),
                _ => column > 0 && self.may_split(text[at - 1]) && b"=+-@".contains(&byte),
            };
            if starts_formula {
                inert.push(b'\'');
            }
            inert.push(byte);
        }
        let length = inert.len();
        inert.resize(length + PADDING, 0);
        quote(&inert, length, out)
    }

    /// Copies in whole vectors, and tells whether the text can stand without quotes.
    #[inline(always)]
    fn copy_plain(&self, source: &[u8], length: usize, out: &mut [u8]) -> bool {
        let mut done = 0;
        while done < length {
            let bytes = copy_sixteen(source, out, done);
            let is = |byte| bytes.simd_eq(u8x16::splat(byte));
            let special = (is(self.delimiter) | is(b'"') | is(b'\n') | is(b'\r')).to_bitmask();
            let clean = (special | 1 << 16).trailing_zeros() as usize;
            if length - done <= clean {
                return true;
            }
            if clean < 16 {
                return false;
            }
            done += 16;
        }
        // Empty text is quoted, to tell it from NULL.
        false
    }
}

#[inline(always)]
fn copy_sixteen(source: &[u8], out: &mut [u8], at: usize) -> u8x16 {
    let bytes: [u8; 16] = source[at..at + 16].try_into().unwrap_or_default();
    out[at..at + 16].copy_from_slice(&bytes);
    u8x16::from_array(bytes)
}

fn quote(source: &[u8], length: usize, out: &mut [u8]) -> usize {
    out[0] = b'"';
    let (mut done, mut at) = (0, 1);
    while done < length {
        let quotes = copy_sixteen(&source[done..], &mut out[at..], 0)
            .simd_eq(u8x16::splat(b'"'))
            .to_bitmask();
        let taken = ((quotes | 1 << 15).trailing_zeros() as usize + 1).min(length - done);
        (done, at) = (done + taken, at + taken);
        if source[done - 1] == b'"' {
            out[at] = b'"';
            at += 1;
        }
    }
    out[at] = b'"';
    at + 1
}

impl TextFormat for Csv {
    fn header(&self, table: &Table) -> Vec<u8> {
        let (mut text, mut cells) = (Vec::new(), Vec::new());
        for column in &table.columns {
            cells.push(Span::new(text.len(), text.len() + column.name.len()));
            text.extend_from_slice(column.name.as_bytes());
        }
        text.extend_from_slice(&[0; PADDING]);
        let mut out = if self.for_excel { "\u{feff}".into() } else { Vec::new() };
        let start = out.len();
        let end = self.line(&text, &cells, |_| true, &mut out, start);
        out.truncate(end);
        out
    }

    fn rows(&self, table: &Table, batch: &Batch, out: &mut Vec<u8>) -> Result<usize> {
        let is_text = |column: usize| !table.columns[column].ty.is_numeric();
        let mut end = 0;
        for cells in batch.rows(table.index) {
            end = self.line(&batch.text, cells, is_text, out, end);
        }
        Ok(end)
    }
}
