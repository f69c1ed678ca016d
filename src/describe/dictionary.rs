//! A line for each column that a project writes. It is made from the project alone.

use std::path::Path;

use jiff::Timestamp;

use crate::base::control::Control;
use crate::base::disk::write_atomically;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::engine::{Column, Plan, Table};
use crate::path::{self, Meta, Step};
use crate::project::{Field, Placement, Project, Transaction, steps_from_root};
use crate::run;
use crate::source::{Input, Inputs};
use crate::value::Type;

const HEADINGS: [&str; 6] = ["Column", "Type", "Role", "Source", "Links to", "Note"];

pub struct Dictionary(Vec<TableEntry>);

struct TableEntry {
    name: String,
    /// What its rows are, as a sentence.
    rows: String,
    note: String,
    /// One text for each of `HEADINGS`.
    columns: Vec<[String; 6]>,
}

impl Dictionary {
    pub fn of(project: &Project) -> Result<Dictionary> {
        let (plan, placed) = (Plan::compile(project)?, project.placed());
        let entry = |table: &Table| {
            let own = &placed[table.transaction];
            let mut rows =
                format!("A row for each item of {}", path::Path::absolute(own.steps.clone()));
            // The filter itself may hold values that were ticked in a sample.
            if own.transaction.filter.is_some() {
                rows += " that its filter keeps";
            }
            if table.repeats {
                rows += ", repeated for the items of its lists";
            }
            let line = |column| line(&plan, &placed, table, column);
            let columns = table.columns.iter().map(line).collect();
            TableEntry {
                name: table.name.clone(),
                rows,
                note: own.transaction.note.clone(),
                columns,
            }
        };
        Ok(Dictionary(plan.written_tables().iter().map(entry).collect()))
    }

    pub fn markdown(&self) -> String {
        let mut text = "# Data dictionary\n".to_owned();
        for table in &self.0 {
            text += &format!("\n## {}\n\n{}.\n\n", escaped(&table.name), escaped(&table.rows));
            if !table.note.is_empty() {
                text += &format!("{}\n\n", escaped(&table.note));
            }
            text += &format!("| {} |\n{}|\n", HEADINGS.join(" | "), "|---".repeat(HEADINGS.len()));
            for column in &table.columns {
                text +=
                    &format!("| {} |\n", column.each_ref().map(|cell| escaped(cell)).join(" | "));
            }
        }
        text
    }

    /// As Markdown or as a workbook, by the file's extension.
    pub fn write(&self, file: &Path, control: &Control) -> Result<()> {
        match file.extension().and_then(|it| it.to_str()).map(str::to_lowercase).as_deref() {
            Some("md") => write_atomically(file, self.markdown().as_bytes()),
            Some("xlsx") => self.write_workbook(file, control),
            _ => Err(Error::usage("the name of a data dictionary ends in `.md` or `.xlsx`")),
        }
    }

    /// An ordinary run makes it, in a place of its own, so that no name is taken for a template.
    fn write_workbook(&self, file: &Path, control: &Control) -> Result<()> {
        let mut sheet = Transaction::new("Data dictionary", path::Path::absolute(Vec::new()));
        for (position, name) in (1..).zip(["Table"].iter().chain(&HEADINGS)) {
            let path = path::Path::relative(vec![Step::Position(position)]);
            let nulls = vec![String::new()];
            sheet.fields.push(Field { nulls, ..Field::new(*name, path, Type::Text) });
        }
        let mut rows = Vec::new();
        for table in &self.0 {
            for column in &table.columns {
                rows.push([std::slice::from_ref(&table.name), column].concat());
            }
        }
        let folder = tempfile::tempdir()?;
        let mut project = Project { transactions: vec![sheet], ..Project::default() };
        project.folder = folder.path().to_owned();
        project.output.to = Some("dictionary.xlsx".to_owned());
        let json = serde_json::to_vec(&rows).expect("texts have a JSON form");
        let inputs = Inputs::listed(vec![Input::bytes("the dictionary", json)], &project.reading);
        run::run(&project, &inputs, Timestamp::now(), &Secrets::default(), control)?;
        write_atomically(file, &std::fs::read(folder.path().join("dictionary.xlsx"))?)
    }
}

fn line(plan: &Plan, placed: &Placement, table: &Table, column: &Column) -> [String; 6] {
    let field = &placed[column.field.transaction].transaction.fields[column.field.field];
    let ty = match (column.ty, column.digits) {
        (Type::Decimal, (precision, scale)) => format!("Decimal({precision}, {scale})"),
        (ty, _) => ty.to_string(),
    };
    let role = match (column.key, field.required) {
        (true, _) => "Key",
        (false, true) => "Required",
        (false, false) => "",
    };
    let path = field.effective_path().into_owned();
    let source = match steps_from_root(placed, column.field.transaction, &path) {
        Some(steps) => path::Path { end: path.end, ..path::Path::absolute(steps) }.to_string(),
        None => field.formula().map_or_else(|| path.to_string(), |formula| format!("= {formula}")),
    };
    let outer = match column.meta {
        Some(Meta::Parent) => table.parent.map(|it| (&plan.tables[it.table], it.transaction)),
        Some(Meta::Above) => Some((table, table.transaction)),
        _ => None,
    };
    let link = outer.and_then(|(outer, transaction)| {
        let mut columns = outer.columns.iter();
        let id = columns.find(|it| it.is_id && it.field.transaction == transaction)?;
        Some(format!("{}.{}", outer.name, id.name))
    });
    [column.name.clone(), ty, role.to_owned(), source, link.unwrap_or_default(), field.note.clone()]
}

/// In CommonMark a backslash makes any ASCII punctuation plain.
fn escaped(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|#&~$".contains(character) {
            plain.push('\\');
        }
        plain.push(if character.is_control() { ' ' } else { character });
    }
    plain
}
