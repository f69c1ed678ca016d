//! A row as a JSON object.

use crate::base::error::Result;
use crate::base::words::quoted;
use crate::engine::{Cells, Table};
use crate::value::{Type, Typed, as_text};

/// For each column, what stands before its value: `{"name":` or `,"name":`.
pub fn keys(table: &Table) -> Vec<String> {
    let mut keys = Vec::new();
    for column in &table.columns {
        let opener = if keys.is_empty() { '{' } else { ',' };
        keys.push(format!("{opener}{}:", quoted(&column.name)));
    }
    keys
}

/// Writes a row as an object, all but its closing brace.
pub fn members(table: &Table, keys: &[String], cells: Cells, out: &mut Vec<u8>) -> Result<()> {
    for ((column, key), cell) in table.columns.iter().zip(keys).zip(cells.iter()) {
        out.extend_from_slice(key.as_bytes());
        match cell.bytes() {
            Some(text) => write_value(text, column.ty, out)?,
            None => out.extend_from_slice(b"null"),
        }
    }
    Ok(())
}

#[inline]
fn write_value(text: &[u8], ty: Type, out: &mut Vec<u8>) -> Result<()> {
    match ty {
        Type::Boolean => out.extend_from_slice(text),
        Type::Json => strict_json(text, out),
        // As a Decimal, any number shows how it is spelled.
        Type::Integer | Type::Decimal | Type::Float => match Typed::parse(text, Type::Decimal) {
            Some(Typed::Decimal(number)) if number.is_spelled_as_json() => {
                out.extend_from_slice(text);
            }
            Some(Typed::Decimal(number)) => out.extend_from_slice(number.plain().as_bytes()),
            // JSON has no NaN or Infinity.
            _ => write_string(text, out)?,
        },
        Type::Text | Type::Date | Type::Time | Type::DateTime | Type::Timestamp => {
            write_string(text, out)?;
        }
    }
    Ok(())
}

#[inline]
fn write_string(text: &[u8], out: &mut Vec<u8>) -> std::io::Result<()> {
    Ok(serde_json::to_writer(out, as_text(text))?)
}

/// Copies compact JSON, with quotes around the words for numbers that JSON does not have.
fn strict_json(mut json: &[u8], out: &mut Vec<u8>) {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if memchr::memchr2(b'N', b'I', json).is_none() {
        out.extend_from_slice(json);
        return;
    }
    let mut in_string = false;
    while let Some(&first) = json.first() {
        if !in_string
            && let Some(word) = WORDS.iter().find(|word| json.starts_with(word.as_bytes()))
        {
            out.extend_from_slice(quoted(word).as_bytes());
            json = &json[word.len()..];
            continue;
        }
        if first == b'"' {
            in_string = !in_string;
        }
        // An escaped quote does not end its string.
        let (copied, rest) = json.split_at(if first == b'\\' { 2 } else { 1 });
        out.extend_from_slice(copied);
        json = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_becomes_strict_json() {
        let cases = [
            (Type::Text, "1\"", r#""1\"""#),
            (Type::Boolean, "true", "true"),
            (Type::Decimal, "1.50", "1.50"),
            (Type::Decimal, ".50", "0.5"),
            (Type::Float, "NaN", r#""NaN""#),
            (Type::Json, r#"[-Infinity,"\"NaN",NaN]"#, r#"["-Infinity","\"NaN","NaN"]"#),
        ];
        for (ty, text, expected) in cases {
            let mut out = Vec::new();
            write_value(text.as_bytes(), ty, &mut out).unwrap();
            assert_eq!(as_text(&out), expected);
        }
    }
}
