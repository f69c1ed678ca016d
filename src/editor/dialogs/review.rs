//! The review: nothing in it is applied until it is confirmed.

use std::sync::Arc;

use eframe::egui::{Align, DragValue, Role, Sense, Ui, WidgetInfo};

use super::{Dialog, Flow, buttons, form};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::words::{counted, grouped, shortened};
use crate::changes::{self, Action, Change, ChangeKind, Hoisting};
use crate::editor::intent::{Context, Intent};
use crate::editor::theme::{Palette, Tint, palette, strong};
use crate::editor::widgets::{
    self, BODY, CODE, at_right, dropdown, paint_chip, paint_rule, paint_text, weak,
};
use crate::project::Project;
use crate::run::{Opening, open};
use crate::source::Inputs;

const LINE_HEIGHT: f32 = 38.0;

pub struct Review {
    project: Project,
    about: String,
    changes: Vec<Change>,
    hoist: Option<(Hoisting, usize)>,
    refusal: Option<String>,
}

/// Reads the project's source afresh, or `inputs` in its place, and opens the review.
pub fn refresh(project: &Arc<Project>, inputs: Vec<String>) -> Intent {
    let project = project.clone();
    Intent::Work(
        "Refresh schema",
        Box::new(move |control| {
            compare(
                &project,
                &open(&project, &Opening { inputs, ..Opening::sample() }, control)?,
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
    Ok(vec![match changes.is_empty() {
        true => Intent::Say(format!("No changes in {about}.")),
        false => Intent::Show(Box::new(Review {
            project: project.clone(),
            about: format!(
                "{} between {} and the mapping",
                counted(changes.len(), "change"),
                shortened(&about, 70)
            ),
            changes,
            hoist: None,
            refusal: None,
        })),
    }])
}

impl Review {
    pub fn of_hoist(project: &Project, hoisting: Hoisting) -> Review {
        let count = hoisting.most();
        let mut review = Review {
            project: project.clone(),
            about: String::new(),
            changes: Vec::new(),
            hoist: Some((hoisting, count)),
            refusal: None,
        };
        review.recount();
        review
    }

    fn recount(&mut self) {
        let Some((hoisting, count)) = &self.hoist else { return };
        let changes = hoisting.changes(&self.project, *count);
        self.refusal = changes.as_ref().err().map(ToString::to_string);
        self.changes = changes.unwrap_or_default();
    }

    fn count(&mut self, ui: &mut Ui) {
        let Some((hoisting, count)) = &mut self.hoist else { return drop(weak(ui, &self.about)) };
        ui.label("Sets of columns");
        let has_changed = ui
            .add(DragValue::new(count).range(1..=crate::base::limits::FIELDS).speed(0.05))
            .accessible_name("Sets of columns")
            .changed();
        match hoisting.dropped(*count) {
            0 => drop(weak(
                ui,
                format!(
                    "The sample has up to {}. A run stops at an item beyond this count.",
                    counted(hoisting.most(), "item")
                ),
            )),
            dropped => form::complaint(
                ui,
                &format!(
                    "This drops {} of the sample, and every run will drop the extras.",
                    counted(dropped, "item")
                ),
            ),
        }
        has_changed.then(|| self.recount());
    }

    fn table(&mut self, ui: &mut Ui) {
        let x = ui.available_rect_before_wrap().x_range();
        let rest = x.span() - 150.0 - 76.0 - 200.0;
        let example = if self.hoist.is_some() { 0.0 } else { 0.25 };
        let widths = [150.0, rest * 0.22, rest * (0.78 - example), rest * example, 76.0, 200.0];
        let height = (ui.ctx().content_rect().height() - 270.0).max(120.0);
        let text = |ui: &Ui, align, text: &str, font, colour| {
            let rect = ui.max_rect().with_max_x(ui.max_rect().right() - 14.0);
            let is_cut = rect.width() > 0.0 && paint_text(ui, rect, align, text, font, colour).1;
            let response = ui.interact(rect, ui.unique_id().with("text"), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
            is_cut.then(|| response.on_hover_text(text));
        };
        let table = widgets::table(ui, &widths)
            .max_scroll_height(height)
            .min_scrolled_height(height)
            .header(28.0, |mut row| {
                for label in ["Change", "Transaction", "Path", "Example", "Records", "Action"] {
                    row.col(|ui| {
                        text(
                            ui,
                            if label == "Records" { Align::Max } else { Align::Min },
                            label,
                            strong(12.0),
                            palette(ui).weak,
                        )
                    });
                }
            });
        table.body(|body| {
            body.rows(LINE_HEIGHT, self.changes.len(), |mut row| {
                let (at, change) = (row.index(), &mut self.changes[row.index()]);
                row.col(|ui| {
                    paint_rule(ui, x.into(), ui.max_rect().top() + 0.5);
                    paint_chip(
                        ui,
                        ui.max_rect(),
                        change.kind.label(),
                        tint(palette(ui), change.kind),
                    );
                });
                row.col(|ui| text(ui, Align::Min, &change.transaction, BODY, palette(ui).text));
                row.col(|ui| {
                    text(
                        ui,
                        Align::Min,
                        format!("{}  {}", change.path, change.detail).trim_end(),
                        CODE,
                        palette(ui).text,
                    )
                });
                row.col(|ui| text(ui, Align::Min, &change.example, BODY, palette(ui).weak));
                row.col(|ui| {
                    text(ui, Align::Max, &grouped(change.records), BODY, palette(ui).text)
                });
                row.col(|ui| {
                    ui.set_max_width(186.0);
                    let options: Vec<_> =
                        change.actions().map(|action| (action, action.label())).collect();
                    match change.action {
                        Action::Force => drop(paint_chip(
                            ui,
                            ui.max_rect(),
                            Action::Force.label(),
                            palette(ui).bad,
                        )),
                        _ => drop(ui.push_id(at, |ui| {
                            widgets::choice(
                                ui,
                                &format!("Action for {}", change.path),
                                &mut change.action,
                                &options,
                            )
                        })),
                    }
                });
            });
        });
    }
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
        self.hoist.as_ref().map_or("Schema changes".to_owned(), |(it, _)| {
            format!("Hoist {} into {}", it.child.name, it.parent)
        })
    }

    fn width(&self) -> f32 {
        1020.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        ui.horizontal(|ui| {
            self.count(ui);
            at_right(ui, |ui| {
                dropdown(ui, "Set all", "Set all", |ui| {
                    for action in
                        [Action::Apply, Action::Skip, Action::Ignore, Action::Keep, Action::Remove]
                    {
                        let mut offering = self
                            .changes
                            .iter_mut()
                            .filter(|change| change.actions().any(|it| it == action))
                            .peekable();
                        (offering.peek().is_some() && ui.button(action.label()).clicked())
                            .then(|| offering.for_each(|change| change.action = action));
                    }
                });
            });
        });
        ui.scope(|ui| self.table(ui));
        self.refusal.iter().for_each(|refusal| form::complaint(ui, refusal));
        let count = self.changes.iter().filter(|change| change.is_effective()).count();
        let flow = buttons(
            ui,
            "Your names, types and order are kept. One undo reverses all of it.",
            &format!("Apply {}", counted(count, "change")),
            count > 0,
        );
        let label = if self.hoist.is_some() { "Hoist" } else { "Refresh" };
        intents.extend((flow == Flow::Confirm).then(|| {
            Intent::Replace(
                label.to_owned(),
                Box::new(changes::applied(&self.project, &self.changes)),
            )
        }));
        flow
    }
}
