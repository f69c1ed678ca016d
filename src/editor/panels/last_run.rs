//! Running the project: progress, and what came of it.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, Grid, Label, ProgressBar, RichText, Ui};
use foldhash::HashSet;

use super::bars::of_total;
use crate::base::error::{Error, Result};
use crate::base::words::grouped;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::dialogs::Question;
use crate::editor::intent::Intent;
use crate::editor::targets::files_replaced_by;
use crate::editor::task::Task;
use crate::editor::theme::{palette, strong};
use crate::editor::widgets::{at_right, error_box, weak};
use crate::project::Project;
use crate::run::Report;

#[derive(Default)]
pub struct LastRun {
    task: Option<Task<Report>>,
    outcome: Option<Result<Report>>,
    /// The project as it stood when the latest run began.
    project: Option<Arc<Project>>,
    /// The files that the latest run was started to write.
    writing: Vec<PathBuf>,
    /// The files that a run in this window has written, which the next may replace unasked.
    written: HashSet<PathBuf>,
}

impl LastRun {
    /// A run; or a question, if it would replace files that this window has not written.
    pub fn request(&self, project: &Project) -> Intent {
        // A project whose files cannot be named cannot run either, and the run says why.
        let files = files_replaced_by(project).unwrap_or_default();
        let at_risk: Vec<_> = files
            .iter()
            .filter(|it| it.is_file() && !self.written.contains(*it))
            .cloned()
            .collect();
        let run = Intent::RunReplacing(files);
        if at_risk.is_empty() {
            return run;
        }
        Intent::Show(Box::new(Question::run_over(&at_risk, run)))
    }

    pub fn start(&mut self, context: &egui::Context, project: &Arc<Project>, files: Vec<PathBuf>) {
        self.writing = files;
        self.project = Some(project.clone());
        self.spawn(context, project.clone());
    }

    /// Tries the refused run again, taking the target's tables and columns for this job's.
    fn adopt(&mut self, context: &egui::Context, project: &Project) {
        let mut once = project.clone();
        once.output.adopt = true;
        self.spawn(context, Arc::new(once));
    }

    fn spawn(&mut self, context: &egui::Context, project: Arc<Project>) {
        self.task = Some(Task::spawn(context, move |control, _| {
            project.check_secrets()?;
            project.run(control)
        }));
    }

    /// The task is kept until it says whether it had committed already.
    pub fn cancel(&self) {
        self.task.iter().for_each(|task| task.control.cancel());
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn poll(&mut self) {
        let Some(outcome) = Task::poll(&mut self.task) else { return };
        if outcome.is_ok() {
            self.written.extend(self.writing.drain(..));
        }
        self.outcome = Some(outcome);
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        if let Some(task) = &self.task {
            let (done, total) = task.control.progress();
            ui.label(format!("Running · {}", of_total(done, total)));
            ui.add(
                ProgressBar::new(total.map_or(0.0, |total| done as f32 / total as f32))
                    .desired_height(8.0)
                    .fill(palette(ui).accent),
            );
            return ui.ctx().request_repaint_after_secs(0.1);
        }
        match &self.outcome {
            None => drop(weak(ui, "The project has not been run in this window.")),
            Some(Err(error)) => {
                // After an edit the button would adopt something that the message is not about.
                let is_current = self.project.as_ref() == Some(&cx.document.project);
                if failure(ui, error, is_current && error.offers("--adopt")) {
                    self.adopt(cx.egui, &cx.document.project);
                }
            }
            Some(Ok(report)) => summary(ui, cx, report),
        }
    }
}

/// Tells whether the user has chosen to adopt.
fn failure(ui: &mut Ui, error: &Error, may_adopt: bool) -> bool {
    const MEANING: &str = "Run once with the target's tables and columns taken for this job's";
    let heading = ui.horizontal(|ui| {
        ui.label(RichText::new("The run failed, and the target is as it was").font(strong(13.0)));
        may_adopt && ui.button("Adopt and run").on_hover_text(MEANING).clicked()
    });
    error_box(ui, error);
    heading.inner
}

fn summary(ui: &mut Ui, cx: &mut Context, report: &Report) {
    let colours = palette(ui);
    ui.horizontal(|ui| {
        let (verdict, tint) = if report.needs_a_look() {
            ("Done, but needs a look", colours.notice)
        } else {
            ("Done", colours.good)
        };
        ui.label(RichText::new(verdict).font(strong(13.0)).color(tint.text));
        let target = PathBuf::from(&report.target);
        if target.exists() && ui.button("Show output").clicked() {
            let folder = if target.is_dir() { &target } else { target.parent().unwrap_or(&target) };
            if let Err(error) = open::that_detached(std::path::Path::new(".").join(folder)) {
                cx.refuse(
                    "Show output",
                    Error::new(format!("cannot open {}: {error}", folder.display())),
                );
            }
        }
        ui.button("Copy command").clicked().then(|| cx.command(Command::CopyAsShell));
        ui.add(
            Label::new(
                RichText::new(format!("Wrote {} in {:.2} s", report.target, report.seconds))
                    .color(colours.weak),
            )
            .truncate(),
        );
    });
    ui.horizontal_top(|ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        Grid::new("audit").spacing([24.0, 4.0]).min_col_width(70.0).max_col_width(240.0).show(
            ui,
            |ui| {
                let mut row = |name: RichText, counts: [RichText; 3]| {
                    ui.label(name);
                    counts.into_iter().for_each(|count| {
                        drop(ui.allocate_ui(egui::vec2(76.0, 18.0), |ui| {
                            at_right(ui, |ui| ui.label(count))
                        }))
                    });
                    ui.end_row();
                };
                let head = |text| RichText::new(text).font(strong(12.0)).color(colours.weak);
                row(head("Transaction"), ["Processed", "Inserted", "Rejected"].map(head));
                report.transactions.iter().for_each(|it| {
                    row(
                        (&it.name).into(),
                        [it.processed, it.inserted, it.rejected].map(|count| grouped(count).into()),
                    )
                });
            },
        );
        ui.add_space(24.0);
        ui.vertical(|ui| {
            report
                .remarks()
                .iter()
                .for_each(|line| drop(ui.add(Label::new(line).selectable(true).wrap())))
        });
    });
}

pub fn copy_command(cx: &mut Context) {
    let Some(file) = &cx.document.file else {
        return cx.refuse(
            "Copy command",
            Error::new("save the project first, since the command runs its file"),
        );
    };
    let file = std::path::absolute(file).unwrap_or(file.clone()).display().to_string();
    let quoted = if cfg!(windows) {
        format!("\"{file}\"")
    } else {
        shlex::try_quote(&file).map_or(file.clone(), Into::into)
    };
    cx.egui.copy_text(format!("rowsmith run {quoted}"));
    let caution = if cx.document.has_unsaved_edits() {
        " It runs the saved file, so save your changes."
    } else {
        ""
    };
    cx.intents.push(Intent::Say(format!("Copied the command.{caution}")));
}
