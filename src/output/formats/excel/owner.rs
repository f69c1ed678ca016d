//! A workbook says in its properties which job wrote it. A run replaces no other.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rust_xlsxwriter::{DocProperties, ExcelDateTime};

use super::names::{sheet_names, without_number};
use crate::base::error::{Error, Result};
use crate::output::{Job, Request};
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

/// The job that is about to write a workbook.
pub struct WorkbookOwner {
    file: PathBuf,
    job: Job,
    options: OutputSettings,
}

impl WorkbookOwner {
    pub fn new(file: &Path, request: &Request) -> WorkbookOwner {
        WorkbookOwner {
            file: file.to_owned(),
            job: request.job.clone(),
            options: request.options.clone(),
        }
    }

    pub fn properties(&self) -> Result<DocProperties> {
        let mut short = self.job.clone();
        short.tables.truncate(MOST_TABLES);
        let json = serde_json::to_vec(&short).expect("a job has only text and numbers");
        let text = STANDARD.encode(zstd::bulk::compress(&json, 0)?);
        let created = ExcelDateTime::parse_from_str(FIXED_DATE)?;
        let mut properties = DocProperties::new().set_creation_datetime(&created);
        for (number, piece) in (1..).zip(text.as_bytes().chunks(PROPERTY_LENGTH)) {
            let piece = str::from_utf8(piece).expect("Base64 is ASCII");
            properties = properties.set_custom_property(format!("{PROPERTY}{number:05}"), piece);
        }
        Ok(properties)
    }

    /// Refuses to replace the file unless it has only this job's tables.
    pub fn check(&self) -> Result<()> {
        let has_content = self.file.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if !has_content {
            return Ok(());
        }
        let shown = self.file.display().to_string();
        let Some(old) = OldWorkbook::read(&self.file).filter(|old| old.is_ours) else {
            return Err(Error::new(format!("{shown} exists, and Rowsmith did not write it"))
                .with_help(ELSEWHERE));
        };
        let sheets = sheet_names(self.job.tables.iter().map(|table| (&table.name, 1)));
        if let Some(earlier) = &old.job {
            if !self.job.continues(earlier, &self.options) {
                return Err(earlier.owns(&shown, &self.job, ELSEWHERE));
            }
            if !self.options.allow_empty && self.job.lacks_records_of(earlier) {
                return Err(earlier.without_records(shown));
            }
        } else {
            // From before jobs were recorded, only the first sheet tells whose it is.
            let first = old.sheets.first().map_or("", String::as_str);
            let mut tables = self.job.tables.iter().zip(&sheets);
            if !tables.any(|(table, sheet)| sheet == first && table.may_come_first(&self.options)) {
                return Err(Job::of_table(first).owns(&shown, &self.job, ELSEWHERE));
            }
        }
        let is_table =
            |old: &str| sheets.iter().any(|new| new == old || new == without_number(old));
        if old.was_edited
            && let Some(sheet) = old.sheets.iter().find(|sheet| !is_table(sheet))
        {
            return Err(Error::new(format!(
                "{shown} was saved by another program, and has a sheet `{sheet}` that this run would lose"
            ))
            .with_help(ELSEWHERE));
        }
        Ok(())
    }
}

/// The file that a run would replace.
struct OldWorkbook {
    /// Whether Rowsmith wrote it at first.
    is_ours: bool,
    /// Whether another program has saved it since.
    was_edited: bool,
    sheets: Vec<String>,
    job: Option<Job>,
}

impl OldWorkbook {
    /// `None` if it is no workbook, or one without the properties that Rowsmith writes.
    fn read(file: &Path) -> Option<OldWorkbook> {
        let mut archive = zip::ZipArchive::new(File::open(file).ok()?).ok()?;
        let mut elements_of = |part: &str| {
            let mut text = String::new();
            archive.by_name(part).ok()?.take(MOST_PART_BYTES).read_to_string(&mut text).ok()?;
            Some(elements(&text))
        };
        let dates = elements_of("docProps/core.xml")?;
        let is_fixed = |tag: &str| {
            dates.iter().any(|element| element.tag == tag && element.text.starts_with(FIXED_DATE))
        };
        let mut sheets = elements_of("xl/workbook.xml")?;
        sheets.retain(|element| element.tag == "sheet");
        // A workbook without properties of its own has no such part.
        let mut pieces = elements_of("docProps/custom.xml").unwrap_or_default();
        pieces.retain(|element| element.name.starts_with(PROPERTY));
        pieces.sort_by(|one, other| one.name.cmp(&other.name));
        let packed_job: String = pieces.into_iter().map(|piece| piece.text).collect();
        Some(OldWorkbook {
            is_ours: is_fixed("created"),
            was_edited: !is_fixed("modified"),
            sheets: sheets.into_iter().map(|sheet| sheet.name).collect(),
            job: job_in(&packed_job),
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
    /// Its attribute `name`; empty if it has none.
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
            .filter_map(|inner| inner.text())
            .map(str::trim)
            .collect(),
    };
    document.descendants().filter(roxmltree::Node::is_element).map(element).collect()
}
