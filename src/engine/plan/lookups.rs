//! Reads a project's tables of codes.

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::disk::read_text;
use crate::base::error::{Error, Result};
use crate::base::words::{nearest, shortened};
use crate::formula::Codes;
use crate::project::{CodeList, Lookup};

/// `folder` is the project's.
pub fn load(lookup: &Lookup, folder: &Path) -> Result<Codes> {
    let refuse = |cause| Error::new(format!("the lookup `{}`: {cause}", lookup.name));
    let mut codes = Codes::new(&lookup.name, lookup.ty, &lookup.missing).map_err(refuse)?;
    for (code, value) in lookup.codes.iter().flat_map(|list| &list.0) {
        codes.add(code, Some(value)).map_err(refuse)?;
    }
    let Some(file) = lookup.file.as_ref().map(|file| folder.join(file)) else { return Ok(codes) };
    let text = read_text(&file).map_err(|error| refuse(error.message().to_owned()))?;
    let has_extension = |wanted| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let read = if has_extension("json") {
        add_json(&mut codes, lookup, &text)
    } else {
        let usual = if has_extension("tsv") { '\t' } else { delimiter_of_header(&text) };
        add_csv(&mut codes, lookup, &text, lookup.delimiter.unwrap_or(usual))
    };
    read.map_err(|cause| refuse(format!("{}: {cause}", file.display())))?;
    Ok(codes)
}

/// Spreadsheets in many countries save with another than the comma.
fn delimiter_of_header(text: &str) -> char {
    let header = text.trim_start().lines().next().unwrap_or_default();
    let found: Vec<_> = [',', ';', '\t'].into_iter().filter(|it| header.contains(*it)).collect();
    if let [only] = found[..] { only } else { ',' }
}

/// Which of `names` are the columns of the codes and of the values.
fn columns(lookup: &Lookup, names: &[&str]) -> Result<[usize; 2], String> {
    let listed = shortened(&names.join(", "), 200);
    let (Some(code), Some(value)) = (&lookup.code, &lookup.value) else {
        return match names.len() {
            2 => Ok([0, 1]),
            _ => Err(format!("say which of its columns are `code` and `value`; it has {listed}")),
        };
    };
    let column = |wanted: &str| {
        let mut found =
            (0..names.len()).filter(|it| names[*it].to_lowercase() == wanted.to_lowercase());
        match (found.next(), found.next(), nearest(wanted, names)) {
            (Some(column), None, _) => Ok(column),
            (Some(_), Some(_), _) => Err(format!("it has two columns `{wanted}`")),
            (None, _, Some(near)) => {
                Err(format!("it has no column `{wanted}`; did you mean `{near}`?"))
            }
            (None, _, None) => Err(format!("it has no column `{wanted}`, only {listed}")),
        }
    };
    Ok([column(code)?, column(value)?])
}

fn add_csv(codes: &mut Codes, lookup: &Lookup, text: &str, delimiter: char) -> Result<(), String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter as u8).trim(csv::Trim::All).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    let mut names: Vec<_> = header.iter().collect();
    // A spreadsheet saves the columns that were once used too.
    while names.pop_if(|name| name.is_empty()).is_some() {}
    if names.len() < 2 {
        let found = shortened(&names.concat(), 60);
        return Err(format!(
            "its first line, `{found}`, must be a header of two columns or more; set `delimiter` if \
             it has another, such as '|'"
        ));
    }
    let [code, value] = columns(lookup, &names)?;
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).map_err(|error| error.to_string())? {
        let start = record.position().expect("it was read from a file");
        let line = start.line();
        // The reader lets an open quote take all the lines after it.
        let raw = &text.as_bytes()[start.byte() as usize..reader.position().byte() as usize];
        let has_open_quote = bytecount::count(raw, b'"') % 2 == 1
            && record.iter().any(|cell| cell.contains(['\n', '\r']));
        let added = match (record.get(code), record.get(value)) {
            _ if has_open_quote => Err("it has a quote that is not closed".into()),
            _ if record.iter().all(str::is_empty) => Ok(()),
            _ if record.iter().skip(names.len()).any(|extra| !extra.is_empty()) => {
                Err("it has more columns than the header; put a text with the delimiter in quotes"
                    .into())
            }
            (Some(code), Some(value)) => codes.add(code, Some(value).filter(|it| !it.is_empty())),
            _ => Err("it has fewer columns than the header".into()),
        };
        added.map_err(|cause| format!("line {line}: {cause}"))?;
    }
    Ok(())
}

/// An object with a member for each code, or an array with an object for each.
fn add_json(codes: &mut Codes, lookup: &Lookup, text: &str) -> Result<(), String> {
    if !text.trim_start().starts_with('[') {
        let members: CodeList<Value> = serde_json::from_str(text).map_err(|it| it.to_string())?;
        for (code, value) in members.0 {
            codes.add(&code, plain(&value)?.as_deref())?;
        }
        return Ok(());
    }
    let items: Vec<Map<String, Value>> = serde_json::from_str(text).map_err(|it| it.to_string())?;
    let Some(first) = items.first() else { return Ok(()) };
    let names: Vec<_> = first.keys().map(String::as_str).collect();
    let [code, value] = columns(lookup, &names)?.map(|column| names[column]);
    for (number, item) in (1..).zip(&items) {
        let text_of = |key| item.get(key).map_or(Ok(None), plain);
        let added = text_of(code).and_then(|found| match found {
            Some(found) => codes.add(&found, text_of(value)?.as_deref()),
            None => Err(format!("it has no `{code}`")),
        });
        added.map_err(|cause| format!("item {number}: {cause}"))?;
    }
    Ok(())
}

fn plain(value: &Value) -> Result<Option<String>, String> {
    match value {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.clone())),
        Value::Bool(_) | Value::Number(_) => Ok(Some(value.to_string())),
        Value::Array(_) | Value::Object(_) => {
            Err("a code and its value must be plain, as in {\"NO\": \"Norway\"}".to_owned())
        }
    }
}
