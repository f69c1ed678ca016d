//! Tries a source out, and shows what was sent and received.

use eframe::egui::{self, CollapsingHeader, Label, RichText, Ui};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::secrets::Secrets;
use crate::base::sync::lock;
use crate::base::words::{counted, shortened};
use crate::editor::task::Task;
use crate::editor::theme::palette;
use crate::editor::widgets::{error_box, title, weak};
use crate::profile::Profile;
use crate::project::Project;
use crate::run::{Opening, open};
use crate::source::Log;

const MOST_EXCHANGES: usize = 100;

/// The default has not been started, and shows nothing.
#[derive(Default)]
pub struct SourceTest {
    task: Option<Task<String>>,
    /// `None` until the task has ended.
    outcome: Option<Result<String>>,
    /// The task adds to it as it goes.
    log: Log,
}

impl SourceTest {
    pub fn start(context: &egui::Context, project: Project, secrets: &Secrets) -> SourceTest {
        let log = Log::default();
        let opening = Opening { log: Some(log.clone()), ..Opening::sample(secrets) };
        let task = Task::spawn(context, move |control, _| read(&project, &opening, control));
        SourceTest { task: Some(task), outcome: None, log }
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let was_running = self.is_running();
        if let Some(outcome) = Task::poll(&mut self.task) {
            self.outcome = Some(outcome);
        }
        match &self.outcome {
            Some(Ok(summary)) => {
                ui.label(RichText::new(summary).color(palette(ui).good.text));
            }
            Some(Err(error)) => error_box(ui, error),
            None => {}
        }
        for (number, exchange) in lock(&self.log).iter().enumerate().take(MOST_EXCHANGES) {
            let summary = RichText::new(shortened(&exchange.summary, 84)).monospace();
            CollapsingHeader::new(summary).id_salt(number).show(ui, |ui| {
                logged(ui, "Request", &exchange.request);
                logged(ui, "Response", &exchange.response);
            });
        }
        if was_running {
            // The log grows, and the form's button changes its label at the end.
            ui.ctx().request_repaint_after_secs(0.2);
            if !self.is_running() {
                ui.scroll_to_cursor(None);
            }
        }
    }
}

fn read(project: &Project, opening: &Opening, control: &Control) -> Result<String> {
    let inputs = open(project, opening, control)?;
    let documents = Profile::scan(&inputs, project, control, |_| {})?.documents();
    Ok(format!(
        "Read {} from {}{}.",
        counted(documents, "document"),
        counted(inputs.known().len(), "input"),
        if inputs.is_partial() { ", and stopped there" } else { "" }
    ))
}

fn logged(ui: &mut Ui, heading: &str, text: &str) {
    title(ui, heading);
    if text.trim().is_empty() {
        weak(ui, "No headers of the source's own, and no body.");
    } else {
        ui.add(Label::new(RichText::new(text.trim()).monospace()).selectable(true).wrap());
    }
}
