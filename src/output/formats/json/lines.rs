//! JSON Lines, a file for each table.

use super::object::{keys, members};
use crate::base::error::Result;
use crate::engine::{Table, TableRows};
use crate::output::formats::text::TextFormat;

pub struct JsonLines;

impl TextFormat for JsonLines {
    fn header(&self, _: &Table) -> Vec<u8> {
        Vec::new()
    }

    fn rows(&self, table: &Table, rows: TableRows, out: &mut Vec<u8>) -> Result<usize> {
        out.clear();
        let keys = keys(table);
        for cells in rows.iter() {
            members(table, &keys, cells, out)?;
            out.extend_from_slice(b"}\n");
        }
        Ok(out.len())
    }
}
