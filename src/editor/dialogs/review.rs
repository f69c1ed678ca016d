//! The review: nothing in it is applied until it is confirmed.

use std::sync::Arc;

use eframe::egui::{Align, Color32, DragValue, FontId, Role, Sense, Ui, WidgetInfo};

use super::{Dialog, Flow, buttons, form};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::secrets::Secrets;
use crate::base::words::{counted, grouped, shortened};
use crate::changes::{self, Action, Change, ChangeKind, Hoisting, Wording};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::theme::{Palette, Tint, palette, strong};
use crate::editor::widgets::{
    self, BODY, CODE, at_right, dropdown, paint_chip, paint_rule, paint_text, weak,
};
use crate::project::Project;
use crate::run::{Opening, open};
use crate::source::Inputs;

const LINE_HEIGHT: f32 = 38.0;

const COLUMNS: [(&str, Align); 6] = [
    ("Change", Align::Min),
    ("Transaction", Align::Min),
    ("Path", Align::Min),
    ("Example", Align::Min),
    ("Records", Align::Max),
    ("Action", Align::Min),
];

pub struct Review {
    subject: Subject,
    changes: Vec<Change>,
}

enum Subject {
    /// With what was compared, in words.
    Refresh(String),
    Hoist(Box<HoistForm>),
}

struct HoistForm {
    /// As it was when the sample was counted.
    project: Project,
    hoisting: Hoisting,
    count: usize,
    /// Why `count` gives no changes.
    refusal: Option<String>,
}

/// Reads the project's source afresh, or `inputs` in its place, and opens the review.
pub fn refresh(project: &Arc<Project>, inputs: Vec<String>, secrets: &Secrets) -> Intent {
    let secrets = secrets.clone();
    let project = project.clone();
    Intent::Work(
        "Refresh schema",
        Box::new(move |control| {
            compare(
                &project,
                &open(&project, &Opening { inputs, ..Opening::sample(&secrets) }, control)?,
                control,
            )
        }),
    )
}

/// Opens the review for the sample that is loaded.
pub fn review_sample(cx: &mut Context) {
    cx.with_sample("Refresh schema", compare);
}

fn compare(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Intent>> {
    let changes = changes::refresh(project, inputs, control)?;
    let about = match &inputs.known()[..] {
        [only] => only
            .file
            .as_ref()
            .and_then(|file| file.file_name())
            .map_or(only.name.to_string(), |name| name.to_string_lossy().into_owned()),
        all => counted(all.len(), "input"),
    };
    if changes.is_empty() {
        return Ok(vec![Intent::Say(format!("No changes in {about}."))]);
    }
    let count = counted(changes.len(), "change");
    let about = format!("{count} between {} and the mapping", shortened(&about, 70));
    Ok(vec![Intent::Show(Box::new(Review { subject: Subject::Refresh(about), changes }))])
}

impl HoistForm {
    fn changes(&mut self) -> Vec<Change> {
        match self.hoisting.changes(&self.project, self.count) {
            Ok(changes) => {
                self.refusal = None;
                changes
            }
            Err(error) => {
                self.refusal = Some(error.to_string());
                Vec::new()
            }
        }
    }

    /// Tells whether the count has changed.
    fn ui(&mut self, ui: &mut Ui) -> bool {
        ui.label("Sets of columns");
        let count = DragValue::new(&mut self.count).range(1..=limits::FIELDS).speed(0.05);
        let has_changed = ui.add(count).accessible_name("Sets of columns").changed();
        let dropped = self.hoisting.dropped(self.count);
        if dropped == 0 {
            let most = counted(self.hoisting.most(), "item");
            weak(
                ui,
                format!("The sample has up to {most}. A run stops at an item beyond this count."),
            );
        } else {
            let dropped = counted(dropped, "item");
            let text =
                format!("This drops {dropped} of the sample, and every run will drop the extras.");
            form::complaint(ui, &text);
        }
        has_changed
    }
}

impl Review {
    pub fn of_hoist(project: &Project, hoisting: Hoisting) -> Review {
        let count = hoisting.most();
        let mut form = HoistForm { project: project.clone(), hoisting, count, refusal: None };
        Review { changes: form.changes(), subject: Subject::Hoist(Box::new(form)) }
    }

    fn subject(&mut self, ui: &mut Ui) {
        match &mut self.subject {
            Subject::Refresh(about) => {
                weak(ui, &*about);
            }
            Subject::Hoist(form) => {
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

    fn table(&mut self, ui: &mut Ui) {
        let x = ui.available_rect_before_wrap().x_range();
        let rest = x.span() - 150.0 - 76.0 - 200.0;
        let example = if matches!(self.subject, Subject::Hoist(_)) { 0.0 } else { 0.25 };
        let widths = [150.0, rest * 0.22, rest * (0.78 - example), rest * example, 76.0, 200.0];
        let height = (ui.ctx().content_rect().height() - 270.0).max(120.0);
        let table = widgets::table(ui, &widths)
            .max_scroll_height(height)
            .min_scrolled_height(height)
            .header(28.0, |mut row| {
                for (label, align) in COLUMNS {
                    row.col(|ui| text(ui, align, label, strong(12.0), palette(ui).weak));
                }
            });
        table.body(|body| {
            body.rows(LINE_HEIGHT, self.changes.len(), |mut row| {
                let index = row.index();
                let change = &mut self.changes[index];
                let wording = Wording::of(change);
                row.col(|ui| {
                    paint_rule(ui, x.into(), ui.max_rect().top() + 0.5);
                    let tint = tint(palette(ui), change.kind);
                    paint_chip(ui, ui.max_rect(), change.kind.label(), tint);
                });
                row.col(|ui| text(ui, Align::Min, &wording.transaction, BODY, palette(ui).text));
                row.col(|ui| {
                    text(ui, Align::Min, &wording.path_and_detail(), CODE, palette(ui).text);
                });
                row.col(|ui| text(ui, Align::Min, &wording.example, BODY, palette(ui).weak));
                row.col(|ui| {
                    text(ui, Align::Max, &grouped(change.records), BODY, palette(ui).text);
                });
                row.col(|ui| action(ui, index, change, &wording));
            });
        });
    }
}

fn text(ui: &Ui, align: Align, text: &str, font: FontId, colour: Color32) {
    let rect = ui.max_rect().with_max_x(ui.max_rect().right() - 14.0);
    let is_cut = rect.width() > 0.0 && paint_text(ui, rect, align, text, font, colour).1;
    let response = ui.interact(rect, ui.unique_id().with("text"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    if is_cut {
        response.on_hover_text(text);
    }
}

fn action(ui: &mut Ui, index: usize, change: &mut Change, wording: &Wording) {
    ui.set_max_width(186.0);
    if change.action == Action::Force {
        paint_chip(ui, ui.max_rect(), Action::Force.label(), palette(ui).bad);
        return;
    }
    let options: Vec<_> = change.actions().map(|action| (action, action.label())).collect();
    let name = format!("Action for {}", wording.path);
    ui.push_id(index, |ui| widgets::choice(ui, &name, &mut change.action, &options));
}

fn tint(colours: &Palette, kind: ChangeKind) -> Tint {
    match kind {
        ChangeKind::NewField | ChangeKind::NewTransaction | ChangeKind::FirstValues => colours.good,
        ChangeKind::TypeTooNarrow | ChangeKind::MoreThanHoisted | ChangeKind::ShapeChanged => {
            colours.notice
        }
        ChangeKind::ProbablyRenamed => colours.special,
        ChangeKind::NotInSample => colours.neutral,
        ChangeKind::NoRow => colours.notice,
        ChangeKind::DeleteTransaction => colours.bad,
    }
}

impl Dialog for Review {
    fn title(&self) -> String {
        match &self.subject {
            Subject::Refresh(_) => "Schema changes".to_owned(),
            Subject::Hoist(form) => {
                format!("Hoist {} into {}", form.hoisting.child.name, form.hoisting.parent.name)
            }
        }
    }

    fn width(&self) -> f32 {
        1020.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        ui.horizontal(|ui| {
            self.subject(ui);
            at_right(ui, |ui| dropdown(ui, "Set all", "Set all", |ui| self.set_all(ui)));
        });
        ui.scope(|ui| self.table(ui));
        if let Subject::Hoist(hoist) = &self.subject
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
            let label = match self.subject {
                Subject::Refresh(_) => "Refresh",
                Subject::Hoist(_) => "Hoist",
            };
            let edits = self.changes.iter().flat_map(Change::edits).cloned();
            intents.push(Intent::Edit(label, edits.collect()));
        }
        flow
    }
}
