//! Goes through the rows that a project makes of its sample, and sums up each table.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::column::{ColumnSurvey, ends_in_word};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::drive::DryRun;
use crate::engine::{Cells, Column, Plan, Purpose, Table, TableRows};
use crate::path::Meta;
use crate::project::{Detection, Field, Placement, Project, Reading, Transaction};
use crate::source::Inputs;
use crate::value::{Recognizer, Type};

const KIND_WORDS: [&str; 10] = [
    "type", "kind", "typename", "event", "class", "category", "entity", "object", "action", "model",
];
const IDENTITY_WORDS: [&str; 13] = [
    "id", "uuid", "guid", "key", "sku", "code", "number", "no", "pk", "sid", "sha", "email", "url",
];
/// Each costs time or memory for every row.
const MOST_CANDIDATES: usize = 4;

pub struct TableSurvey<'a> {
    /// The one whose table it is. Children that repeat it have columns here too.
    pub transaction: &'a Transaction,
    pub is_top_level: bool,
    pub repeats: bool,
    pub rows: u64,
    /// One of each for every column.
    pub fields: Vec<&'a Field>,
    pub columns: Vec<ColumnSurvey>,
    pub parents: u64,
    /// The most rows that one parent has.
    pub longest: u64,
    /// The same in two tables if each parent has as many rows in both.
    pub rows_by_parent: u64,
    /// For each column that may tell kinds apart, and each of its values: which columns such rows fill.
    pub kinds: HashMap<usize, Vec<Vec<bool>>>,
    /// The last row's parent, and how many rows it has had.
    run: (Option<u64>, u64),
}

/// One for each table that is written.
pub fn survey<'a>(
    project: &'a Project,
    inputs: &Inputs,
    control: &Control,
) -> Result<Vec<TableSurvey<'a>>> {
    let (plan, placed) = (Plan::compile(project)?, project.placed());
    let recognizer = recognizer(project);
    let tables = plan.written_tables();
    let mut surveys: Vec<_> = tables.iter().map(|table| TableSurvey::new(table, &placed)).collect();
    DryRun::of_plan(&plan, Purpose::Study, inputs, 0, control, |progress| {
        for (table, survey) in tables.iter().zip(&mut surveys) {
            let rows = TableRows::of(table, progress.batch);
            for (row, cells) in rows.iter().enumerate() {
                survey.add(cells, rows.parent_number(row).unwrap_or(0), &recognizer);
            }
        }
        true
    })?;
    Ok(surveys)
}

/// For cells, which have been cleaned already. It tries every well-known spelling.
pub fn recognizer(project: &Project) -> Recognizer {
    let reading = Reading { trim: false, nulls: Vec::new(), ..project.reading.clone() };
    reading.recognizer(&Detection { parse_dates: true, ..Detection::default() })
}

impl<'a> TableSurvey<'a> {
    fn new(table: &Table, placed: &Placement<'a>) -> TableSurvey<'a> {
        let field_of =
            |it: &Column| &placed[it.field.transaction].transaction.fields[it.field.field];
        let fields: Vec<_> = table.columns.iter().map(field_of).collect();
        let is_top_level = table.parent.is_none();
        // Nearer the item's top, a key says more about the item as a whole.
        let candidates = |words: &[&str]| {
            let is_candidate = |field: &Field| {
                (field.reads_item() || field.is(Meta::Key))
                    && matches!(field.ty, Type::Text | Type::Integer)
                    && ends_in_word(field, words)
            };
            let mut numbers: Vec<_> =
                (0..fields.len()).filter(|it| is_candidate(fields[*it])).collect();
            numbers.sort_by_key(|number| fields[*number].path.steps.len());
            numbers.truncate(if table.repeats { 0 } else { MOST_CANDIDATES });
            numbers
        };
        let keys = if is_top_level { candidates(&IDENTITY_WORDS) } else { Vec::new() };
        let column =
            |(number, field): (usize, &&Field)| ColumnSurvey::new(field, keys.contains(&number));
        TableSurvey {
            transaction: placed[table.transaction].transaction,
            is_top_level,
            repeats: table.repeats,
            rows: 0,
            columns: fields.iter().enumerate().map(column).collect(),
            kinds: candidates(&KIND_WORDS).into_iter().map(|number| (number, Vec::new())).collect(),
            fields,
            parents: 0,
            longest: 0,
            rows_by_parent: 0,
            run: (None, 0),
        }
    }

    /// A parent's rows come together.
    fn add(&mut self, cells: Cells, parent: u64, recognizer: &Recognizer) {
        self.rows += 1;
        if self.run.0 != Some(parent) {
            self.run = (Some(parent), 0);
            self.parents += 1;
        }
        self.run.1 += 1;
        self.longest = self.longest.max(self.run.1);
        self.rows_by_parent =
            self.rows_by_parent.wrapping_add(FixedState::default().hash_one(parent));
        for (column, cell) in self.columns.iter_mut().zip(cells.iter()) {
            if let Some(text) = cell.bytes() {
                column.add(text, recognizer);
            }
        }
        self.kinds.retain(|&column, kinds| {
            let values = self.columns[column].values.as_ref();
            let Some(&kind) = cells.get(column).bytes().and_then(|text| values?.get(text)) else {
                return false;
            };
            kinds.resize(kinds.len().max(kind + 1), Vec::new());
            kinds[kind].resize(cells.len(), false);
            for (is_filled, cell) in kinds[kind].iter_mut().zip(cells.iter()) {
                *is_filled |= !cell.is_null();
            }
            true
        });
    }

    /// The columns that come from the document, as opposed to links and formulas.
    pub fn values(&self) -> impl Iterator<Item = (&'a Field, &ColumnSurvey)> {
        let columns = self.fields.iter().copied().zip(&self.columns);
        columns.filter(|(field, _)| field.effective_path().reads_document())
    }
}
