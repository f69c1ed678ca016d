//! A workbook says in its properties which job wrote it. A run replaces no other.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rust_xlsxwriter::{DocProperties, ExcelDateTime};

use crate::base::error::{Error, Result};
use crate::output::job::Job;
use crate::project::OutputSettings;

/// Every workbook has been written with this date, so that the same tables give the same bytes.
/// A program that saves it again changes the date of its last change.
const FIXED_DATE: &str = "2000-01-01";
const PROPERTY: &str = "Rowsmith ";
/// Excel keeps 255 characters of a property.
const PROPERTY_LENGTH: usize = 252;
/// Enough to know a job by.
const MOST_TABLES: usize = 3;
/// Of the parts that are read, which are small in any workbook.
const MOST_PART_BYTES: u64 = 16 << 20;

const ELSEWHERE: &str = "name another file, or move that one away";

pub fn properties(job: &Job) -> Result<DocProperties> {
    let mut short = job.clone();
    short.tables.truncate(MOST_TABLES);
    let json = serde_json::to_vec(&short).expect("a job has only text and numbers");
    let text = STANDARD.encode(zstd::bulk::compress(&json, 0)?);
    let mut properties =
        DocProperties::new().set_creation_datetime(&ExcelDateTime::parse_from_str(FIXED_DATE)?);
    for (number, start) in (1..).zip((0..text.len()).step_by(PROPERTY_LENGTH)) {
        let piece = &text[start..text.len().min(start + PROPERTY_LENGTH)];
        properties = properties.set_custom_property(format!("{PROPERTY}{number:05}"), piece);
    }
    Ok(properties)
}

/// Refuses to replace `file` unless it has only this job's tables. `sheets` has a name for each of
/// the job's tables.
pub fn check(file: &Path, job: &Job, sheets: &[String], options: &OutputSettings) -> Result<()> {
    if !file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
        return Ok(());
    }
    let Some(old) = Workbook::read(file).filter(|old| old.is_ours) else {
        return Err(Error::new(format!(
            "{} exists, and Rowsmith did not write it",
            file.display()
        ))
        .with_help(ELSEWHERE));
    };
    let is_table = |sheet: &String| {
        // A long table goes on in sheets such as `lines (2)`.
        let first = sheet.rsplit_once(" (").map_or(&sheet[..], |(first, _)| first);
        sheets.iter().any(|own| own == sheet || own == first)
    };
    let shown = file.display().to_string();
    let mut tables = job.tables.iter().zip(sheets);
    let begins_alike = tables
        .any(|(table, sheet)| Some(sheet) == old.sheets.first() && table.may_come_first(options));
    match &old.job {
        Some(other) if !job.continues(other, options) => {
            return Err(other.owns(&shown, job, ELSEWHERE));
        }
        Some(other) if !options.allow_empty && job.lacks_records_of(other) => {
            return Err(other.without_records(shown));
        }
        None if !begins_alike => {
            return Err(Job::of_table(old.sheets.first().map_or("", String::as_str))
                .owns(&shown, job, ELSEWHERE));
        }
        _ => {}
    }
    match old.sheets.iter().find(|sheet| old.was_edited && !is_table(sheet)) {
        Some(sheet) => Err(Error::new(format!(
            "{shown} was saved by another program, and has a sheet `{sheet}` that this run would lose"
        ))
        .with_help(ELSEWHERE)),
        None => Ok(()),
    }
}

struct Workbook {
    is_ours: bool,
    was_edited: bool,
    sheets: Vec<String>,
    job: Option<Job>,
}

impl Workbook {
    /// `None` if it is no workbook, or one without the properties that Rowsmith writes.
    fn read(file: &Path) -> Option<Workbook> {
        let mut archive = zip::ZipArchive::new(File::open(file).ok()?).ok()?;
        let mut part = |name: &str| {
            let mut text = String::new();
            archive.by_name(name).ok()?.take(MOST_PART_BYTES).read_to_string(&mut text).ok()?;
            Some(text)
        };
        let dates = elements(&part("docProps/core.xml")?);
        let is_fixed =
            |tag: &str| dates.iter().any(|it| it.tag == tag && it.text.starts_with(FIXED_DATE));
        let sheets = elements(&part("xl/workbook.xml")?).into_iter().filter(|it| it.tag == "sheet");
        let mut pieces = elements(&part("docProps/custom.xml").unwrap_or_default());
        pieces.retain(|it| it.name.starts_with(PROPERTY));
        pieces.sort_by(|one, other| one.name.cmp(&other.name));
        Some(Workbook {
            is_ours: is_fixed("created"),
            was_edited: !is_fixed("modified"),
            sheets: sheets.map(|sheet| sheet.name).collect(),
            job: job_in(&pieces.into_iter().map(|it| it.text).collect::<String>()),
        })
    }
}

fn job_in(properties: &str) -> Option<Job> {
    let packed = STANDARD.decode(properties).ok()?;
    let json = zstd::bulk::decompress(&packed, MOST_PART_BYTES as usize).ok()?;
    serde_json::from_slice(&json).ok()
}

struct Element {
    tag: String,
    /// Its attribute `name`.
    name: String,
    /// All the text in it.
    text: String,
}

fn elements(xml: &str) -> Vec<Element> {
    let Ok(document) = roxmltree::Document::parse(xml) else { return Vec::new() };
    let element = |node: roxmltree::Node| Element {
        tag: node.tag_name().name().to_owned(),
        name: node.attribute("name").unwrap_or_default().to_owned(),
        text: node
            .descendants()
            .filter(roxmltree::Node::is_text)
            .filter_map(|it| it.text())
            .map(str::trim)
            .collect(),
    };
    document.descendants().filter(roxmltree::Node::is_element).map(element).collect()
}
