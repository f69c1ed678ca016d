//! A row as a JSON object.

use crate::base::error::Result;
use crate::base::words::quoted;
use crate::engine::{Batch, Table};
use crate::json::Span;
use crate::output::unconverted;
use crate::value::{Number, Type};

/// For each column, what stands before its value: `{"name":` or `,"name":`.
pub fn keys(table: &Table) -> Vec<String> {
    let opener = |at| if at == 0 { '{' } else { ',' };
    table
        .columns
        .iter()
        .enumerate()
        .map(|(at, column)| format!("{}{}:", opener(at), quoted(&column.name)))
        .collect()
}

/// Writes a row as an object, all but its closing brace.
pub fn members(
    table: &Table,
    keys: &[String],
    batch: &Batch,
    cells: &[Span],
    out: &mut Vec<u8>,
) -> Result<()> {
    for ((column, key), cell) in table.columns.iter().zip(keys).zip(cells) {
        out.extend_from_slice(key.as_bytes());
        let Some(text) = batch.cell(*cell) else {
            out.extend_from_slice(b"null");
            continue;
        };
        let number = if column.ty.is_numeric() { Number::parse(text) } else { None };
        match (column.ty, number) {
            (Type::Boolean, _) => out.extend_from_slice(text),
            (Type::Json, _) => strict_json(text, out),
            (_, Some(number)) if number.is_spelled_as_json() => out.extend_from_slice(text),
            (_, Some(number)) => out.extend_from_slice(number.plain().as_bytes()),
            // JSON has no NaN or Infinity, so those become strings too.
            (_, None) => {
                let text = simdutf8::basic::from_utf8(text).map_err(|_| unconverted(column))?;
                serde_json::to_writer(&mut *out, text).map_err(std::io::Error::from)?;
            }
        }
    }
    Ok(())
}

/// Copies compact JSON, with quotes around the words for numbers that JSON does not have.
fn strict_json(mut json: &[u8], out: &mut Vec<u8>) {
    if memchr::memchr2(b'N', b'I', json).is_none() {
        return out.extend_from_slice(json);
    }
    let mut in_string = false;
    while let Some(&first) = json.first() {
        let word = ["NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| !in_string && json.starts_with(word.as_bytes()));
        let length = word.map_or(if first == b'\\' { 2 } else { 1 }, str::len);
        match word {
            Some(word) => out.extend_from_slice(quoted(word).as_bytes()),
            None => out.extend_from_slice(&json[..length]),
        }
        in_string ^= first == b'"';
        json = &json[length..];
    }
}
