//! The review: nothing in it is applied until it is confirmed.

use std::sync::Arc;

use eframe::egui::Ui;

use super::hoist_form::HoistForm;
use super::{Dialog, Flow, buttons, change_table, form};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::secrets::Secrets;
use crate::base::words::{counted, shortened};
use crate::changes::{self, Action, Change, Hoisting};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::widgets::{at_right, dropdown, weak};
use crate::project::Project;
use crate::run::{Opening, open};
use crate::source::Inputs;

pub struct Review {
    occasion: Occasion,
    changes: Vec<Change>,
}

enum Occasion {
    /// With what was compared, in words.
    Refresh(String),
    Hoist(Box<HoistForm>),
}

/// Reads the project's source afresh, or `inputs` in its place, and opens the review.
pub fn refresh(project: &Arc<Project>, inputs: Vec<String>, secrets: &Secrets) -> Intent {
    let secrets = secrets.clone();
    let project = project.clone();
    let work = move |control: &Control| {
        let inputs = open(&project, &Opening { inputs, ..Opening::sample(&secrets) }, control)?;
        compare(&project, &inputs, control)
    };
    Intent::Work("Refresh schema", Box::new(work))
}

/// Opens the review for the sample that is loaded.
pub fn review_sample(cx: &mut Context) {
    cx.with_sample("Refresh schema", compare);
}

fn compare(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Intent>> {
    let changes = changes::refresh(project, inputs, control)?;
    let about = in_words(inputs);
    if changes.is_empty() {
        return Ok(vec![Intent::Say(format!("No changes in {about}."))]);
    }
    let count = counted(changes.len(), "change");
    let about = format!("{count} between {} and the mapping", shortened(&about, 70));
    Ok(vec![Intent::Show(Box::new(Review { occasion: Occasion::Refresh(about), changes }))])
}

fn in_words(inputs: &Inputs) -> String {
    let known = inputs.known();
    let [only] = &known[..] else { return counted(known.len(), "input") };
    match only.file.as_ref().and_then(|file| file.file_name()) {
        Some(name) => name.to_string_lossy().into_owned(),
        None => only.name.to_string(),
    }
}

impl Review {
    pub fn of_hoist(project: &Project, hoisting: Hoisting) -> Review {
        let mut form = HoistForm::new(project, hoisting);
        Review { changes: form.changes(), occasion: Occasion::Hoist(Box::new(form)) }
    }

    fn occasion(&mut self, ui: &mut Ui) {
        match &mut self.occasion {
            Occasion::Refresh(about) => {
                weak(ui, &*about);
            }
            Occasion::Hoist(form) => {
                if form.ui(ui) {
                    self.changes = form.changes();
                }
            }
        }
    }

    fn set_all(&mut self, ui: &mut Ui) {
        for action in [Action::Apply, Action::Skip, Action::Ignore, Action::Keep, Action::Remove] {
            let offers = |change: &Change| change.actions().any(|offered| offered == action);
            if self.changes.iter().any(offers) && ui.button(action.label()).clicked() {
                for change in self.changes.iter_mut().filter(|change| offers(change)) {
                    change.action = action;
                }
            }
        }
    }
}

impl Dialog for Review {
    fn title(&self) -> String {
        match &self.occasion {
            Occasion::Refresh(_) => "Schema changes".to_owned(),
            Occasion::Hoist(form) => form.title(),
        }
    }

    fn width(&self) -> f32 {
        1020.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        ui.horizontal(|ui| {
            self.occasion(ui);
            at_right(ui, |ui| dropdown(ui, "Set all", "Set all", |ui| self.set_all(ui)));
        });
        let has_examples = matches!(self.occasion, Occasion::Refresh(_));
        ui.scope(|ui| change_table::show(ui, &mut self.changes, has_examples));
        if let Occasion::Hoist(hoist) = &self.occasion
            && let Some(refusal) = &hoist.refusal
        {
            form::complaint(ui, refusal);
        }
        let count = self.changes.iter().filter(|change| change.is_effective()).count();
        let flow = buttons(
            ui,
            "Your names, types and order are kept. One undo reverses all of it.",
            &format!("Apply {}", counted(count, "change")),
            count > 0,
        );
        if flow == Flow::Confirm {
            let label = match self.occasion {
                Occasion::Refresh(_) => "Refresh",
                Occasion::Hoist(_) => "Hoist",
            };
            let edits = self.changes.iter().flat_map(Change::edits).cloned();
            intents.push(Intent::Edit(label, edits.collect()));
        }
        flow
    }
}
