//! What a formula gives for the first rows of the sample, while it is typed.

use eframe::egui::{Grid, RichText, Ui};

use super::form;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::words::{counted, grouped, shortened};
use crate::changes;
use crate::drive::{DryRun, FirstRows};
use crate::editor::sample::PREVIEW_ROWS;
use crate::editor::theme::{font, palette};
use crate::editor::widgets::weak;
use crate::project::{Computed, Edit, FieldEdit, FieldIndex, Formulas, Project};
use crate::source::Inputs;

const SHOWN_ROWS: usize = 5;
const MOST_INPUTS: usize = 3;
const MOST_INPUT_CHARACTERS: usize = 18;
const MOST_RESULT_CHARACTERS: usize = 44;

pub struct Trial {
    /// The names of the fields that it reads from its own row.
    inputs: Vec<String>,
    /// Their values, and last the result. `None` for NULL.
    rows: Vec<Vec<Option<String>>>,
    /// How many rows were looked at, and whether those are all.
    tried: usize,
    is_whole: bool,
    /// How many of those give true, and how many give anything but NULL.
    trues: usize,
    filled: usize,
    first_failure: Option<Error>,
}

impl Trial {
    /// `result` has the formula.
    pub fn read(
        project: &Project,
        result: FieldIndex,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Trial> {
        let placed = project.placed();
        let mut fields = Vec::new();
        for input in Formulas::of(project, &placed).inputs_of(Computed::Field(result)) {
            if let Computed::Field(input) = input
                && input.transaction == result.transaction
                && !fields.contains(&input)
                && fields.len() < MOST_INPUTS
            {
                fields.push(input);
            }
        }
        let own = placed[result.transaction].transaction;
        let names = fields.iter().map(|input| own.fields[input.field].name.clone()).collect();
        fields.push(result);

        // What is hidden has no column to read its values from.
        let mut edits = Vec::new();
        for outer in placed.lineage(result.transaction) {
            edits.extend(changes::set_hidden(placed[outer].transaction, false));
        }
        for index in &fields {
            edits.push(Edit::Field(own.fields[index.field].id, FieldEdit::Hidden(false)));
        }
        let has_result = |rows: &FirstRows| rows.column_of(result).is_some();
        let dry_run =
            DryRun::take(&project.edited(&edits), inputs, PREVIEW_ROWS, control, |progress| {
                !progress.tables.iter().any(|rows| rows.is_full && has_result(rows))
            })?;
        let table = dry_run.tables.iter().find(|rows| has_result(rows)).expect("it is shown");
        let columns: Vec<_> = fields.iter().filter_map(|field| table.column_of(*field)).collect();
        let tried = table.links.len();
        let last = columns[columns.len() - 1];
        let cells =
            |row| columns.iter().map(|it| table.cell(row, *it).map(str::to_owned)).collect();
        let has_result = |row: &usize| table.cell(*row, last).is_some();
        let mut shown: Vec<_> = (0..tried.min(SHOWN_ROWS)).collect();
        // Nothing but NULL would look like a fault.
        if !shown.iter().any(has_result)
            && let Some(row) = (0..tried).find(has_result)
        {
            shown[SHOWN_ROWS - 1] = row;
        }
        Ok(Trial {
            filled: (0..tried).filter(has_result).count(),
            inputs: names,
            rows: shown.into_iter().map(cells).collect(),
            tried,
            is_whole: !table.is_full,
            trues: (0..tried).filter(|row| table.cell(*row, last) == Some("true")).count(),
            first_failure: dry_run.fields[result.transaction][result.field].first_misfit.clone(),
        })
    }

    pub fn ui(&self, ui: &mut Ui, is_condition: bool) {
        if self.rows.is_empty() {
            weak(ui, "The sample has no row to try it on.");
            return;
        }
        ui.spacing_mut().interact_size.y = 16.0;
        Grid::new("formula trial").min_col_width(70.0).spacing([18.0, 4.0]).show(ui, |ui| {
            for name in self.inputs.iter().map(String::as_str).chain(["Result"]) {
                let name = RichText::new(shortened(name, MOST_INPUT_CHARACTERS));
                ui.label(name.font(font::column_heading()).color(palette(ui).weak));
            }
            ui.end_row();
            for row in &self.rows {
                for (column, value) in row.iter().enumerate() {
                    cell(ui, value.as_deref(), column == self.inputs.len());
                }
                ui.end_row();
            }
        });
        if let Some(error) = &self.first_failure {
            form::complaint(ui, error.message());
        } else {
            let (what, count) =
                if is_condition { ("True", self.trues) } else { ("A result", self.filled) };
            let first = if self.is_whole { "" } else { "the first " };
            let rows = counted(self.tried, "row");
            weak(ui, format!("{what} for {} of {first}{rows}", grouped(count as u64)));
        }
    }
}

fn cell(ui: &mut Ui, value: Option<&str>, is_result: bool) {
    let colours = palette(ui);
    let (text, colour) = match value {
        None => ("null".to_owned(), colours.faint),
        Some(text) if is_result => (shortened(text, MOST_RESULT_CHARACTERS), colours.text),
        Some(text) => (shortened(text, MOST_INPUT_CHARACTERS), colours.weak),
    };
    ui.label(RichText::new(text).color(colour));
}
