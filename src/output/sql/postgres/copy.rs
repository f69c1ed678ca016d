//! Rows in the text format of COPY.

use super::column_type::integer_range;
use crate::engine::{Column, TableRows};
use crate::value::{Type, Typed};

/// How a column's cells are spelled.
#[derive(Clone, Copy, Debug)]
pub enum CopyAs {
    /// As in the source.
    Text,
    /// For a column of an integer type, which refuses `29.00`.
    Integer,
}

impl CopyAs {
    pub fn of(column: &Column, existing_type: Option<&str>) -> CopyAs {
        let is_integer = match existing_type {
            Some(sql_type) => integer_range(sql_type).is_some(),
            None => column.ty == Type::Integer,
        };
        if is_integer { CopyAs::Integer } else { CopyAs::Text }
    }

    #[inline]
    fn write(self, text: &[u8], out: &mut Vec<u8>) {
        if let CopyAs::Integer = self
            && let Some(Typed::Integer(number)) = Typed::parse(text, Type::Integer)
        {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        } else {
            escape(text, out);
        }
    }
}

/// `with_numbers` ends each row with the number of its item.
pub fn write_rows(rows: TableRows, columns: &[CopyAs], with_numbers: bool, out: &mut Vec<u8>) {
    for (row, cells) in rows.iter().enumerate() {
        for (cell, spelling) in cells.iter().zip(columns) {
            match cell.bytes() {
                Some(text) => spelling.write(text, out),
                None => out.extend_from_slice(b"\\N"),
            }
            out.push(b'\t');
        }
        if with_numbers {
            out.extend_from_slice(itoa::Buffer::new().format(rows.item_number(row)).as_bytes());
        } else {
            // No cell follows the last tab.
            out.pop();
        }
        out.push(b'\n');
    }
}

fn escape(mut text: &[u8], out: &mut Vec<u8>) {
    let is_special = |byte: &u8| matches!(byte, b'\\' | b'\t' | b'\n' | b'\r');
    while let Some(special) = text.iter().position(is_special) {
        let letter = match text[special] {
            b'\t' => b't',
            b'\n' => b'n',
            b'\r' => b'r',
            backslash => backslash,
        };
        out.extend_from_slice(&text[..special]);
        out.extend_from_slice(&[b'\\', letter]);
        text = &text[special + 1..];
    }
    out.extend_from_slice(text);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_cannot_be_taken_for_a_separator_or_for_null() {
        let cases = [
            (CopyAs::Text, "", ""),
            (CopyAs::Text, "29.00", "29.00"),
            (CopyAs::Text, "\\N", r"\\N"),
            (CopyAs::Text, "a\tb\r\n", r"a\tb\r\n"),
            (CopyAs::Integer, "29.00", "29"),
            (CopyAs::Integer, "-1e3", "-1000"),
        ];
        for (spelling, text, expected) in cases {
            let mut out = Vec::new();
            spelling.write(text.as_bytes(), &mut out);
            assert_eq!(out, expected.as_bytes(), "{text} as {spelling:?}");
        }
    }
}
