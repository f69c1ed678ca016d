//! Asks what to replace in a column, or where to split it.

use std::sync::Arc;

use eframe::egui::{DragValue, Ui};

use super::{Dialog, Flow, focus_once, form};
use crate::base::error::Error;
use crate::base::words::shortened;
use crate::changes::Cleaning;
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::project::{FieldIndex, Project};

const MOST_COLUMNS: usize = 20;

pub struct CleaningForm {
    /// As it was when the dialog opened.
    project: Arc<Project>,
    field: FieldIndex,
    cleaning: Cleaning,
    example: Option<String>,
    refusal: Option<Error>,
    focused: bool,
}

impl CleaningForm {
    pub fn to_replace(cx: &Context, field: FieldIndex) -> CleaningForm {
        CleaningForm {
            project: cx.document.project.clone(),
            field,
            cleaning: Cleaning::Replace { old: String::new(), new: String::new() },
            example: None,
            refusal: None,
            focused: false,
        }
    }

    pub fn to_split(cx: &Context, field: FieldIndex, example: Option<&str>) -> CleaningForm {
        let cleaning = Cleaning::Split { separator: String::new(), columns: 2 };
        let example = example.map(|text| shortened(text, 60));
        CleaningForm { cleaning, example, ..CleaningForm::to_replace(cx, field) }
    }
}

impl Dialog for CleaningForm {
    fn title(&self) -> String {
        let owner = self.project.at(self.field.transaction).expect("it was shown");
        let name = shortened(&owner.fields[self.field.field].name, 40);
        match self.cleaning {
            Cleaning::Split { .. } => format!("Split {name}"),
            _ => format!("Replace text in {name}"),
        }
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        let sought = match &mut self.cleaning {
            Cleaning::Split { separator, columns } => {
                let input = form::text(ui, "At each", separator, "A space, a comma or other text");
                focus_once(ui, &input, &mut self.focused);
                let count = DragValue::new(columns).range(2..=MOST_COLUMNS).speed(0.05);
                form::row(ui, "Columns", |ui| ui.add(count).accessible_name("Columns"));
                let example =
                    self.example.as_ref().map(|text| format!(" The first value is {text}"));
                form::hint(
                    ui,
                    &format!("The last column has the rest.{}", example.unwrap_or_default()),
                );
                separator
            }
            Cleaning::Replace { old, new } => {
                let input = form::text(ui, "Find", old, "");
                focus_once(ui, &input, &mut self.focused);
                form::text(ui, "Replace with", new, "Nothing");
                old
            }
            _ => unreachable!("the others need no dialog"),
        };
        let is_empty = sought.is_empty();
        form::confirmed(ui, ("It becomes a formula.", "OK"), &mut self.refusal, intents, || {
            if is_empty {
                return Err(Error::new("type the text to look for"));
            }
            let owner = self.project.at(self.field.transaction).expect("it was shown");
            let edits = self.cleaning.edits(&self.project, owner, &owner.fields[self.field.field]);
            Ok(vec![Intent::checked_edit("Clean up", edits, &self.project)?])
        })
    }
}
