//! The tabs under the grid: preview, problems and the last run.

use eframe::egui::{Align, Frame, Id, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::preview::Preview;
use super::{LastRun, heading};
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::dialogs;
use crate::editor::problems::{self, Cause, Problem};
use crate::editor::theme::{ROW_HEIGHT, icon, palette, strong};
use crate::editor::widgets::{BODY, at_right, paint_chip, paint_rule, paint_text, weak};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BottomTab {
    #[default]
    Preview,
    Problems,
    LastRun,
}

#[derive(Default)]
pub struct Bottom {
    pub tab: BottomTab,
    preview: Preview,
    problems: Vec<Problem>,
    gathered: (u64, u64),
}

impl Bottom {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context, run: &mut LastRun) {
        ui.take_available_space();
        // While a new dry run is under way the old list stays, so that the badge does not flicker.
        if (cx.sample.is_current || !cx.sample.is_reading())
            && std::mem::replace(&mut self.gathered, cx.revision()) != cx.revision()
        {
            self.problems = problems::gather(cx);
        }
        heading(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 22.0;
            self.tab(ui, BottomTab::Preview, "Preview");
            self.tab(ui, BottomTab::Problems, "Problems");
            self.tab(ui, BottomTab::LastRun, "Last run");
            (self.tab == BottomTab::Preview)
                .then(|| at_right(ui, |ui| weak(ui, Preview::extent(cx))));
        });
        match self.tab {
            BottomTab::Preview => self.preview.ui(ui, cx),
            BottomTab::Problems => self.list(ui, cx),
            BottomTab::LastRun => drop(
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| Frame::new().inner_margin(14).show(ui, |ui| run.ui(ui, cx))),
            ),
        }
    }

    fn tab(&mut self, ui: &mut Ui, tab: BottomTab, label: &str) {
        let (colours, is_active) = (palette(ui), self.tab == tab);
        let count = if tab == BottomTab::Problems { self.problems.len() } else { 0 };
        let text_width =
            ui.painter().layout_no_wrap(label.to_owned(), strong(13.0), colours.text).size().x
                + 1.0;
        let badge_width = if count > 0 { 20.0 + 7.5 * count.to_string().len() as f32 } else { 0.0 };
        let (rect, response) =
            ui.allocate_exact_size(vec2(text_width + badge_width, 28.0), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_active, label));
        paint_text(
            ui,
            rect,
            Align::Min,
            label,
            if is_active { strong(13.0) } else { BODY },
            if is_active || response.hovered() { colours.text } else { colours.weak },
        );
        let tint = if self.problems.iter().any(|problem| problem.is_error) {
            colours.bad
        } else {
            colours.notice
        };
        (count > 0).then(|| {
            paint_chip(
                ui,
                rect.with_min_x(rect.left() + text_width + 5.0),
                &count.to_string(),
                tint,
            )
        });
        (is_active || response.has_focus()).then(|| {
            ui.painter().hline(
                rect.x_range(),
                rect.bottom() + 2.0,
                Stroke::new(2.0, if is_active { colours.accent } else { colours.faint }),
            )
        });
        response.clicked().then(|| self.tab = tab);
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Context) {
        if self.problems.is_empty() {
            return heading(ui, |ui| drop(weak(ui, "No problems.")));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.problems.len(),
            |ui, visible| {
                for (at, problem) in visible.clone().zip(&self.problems[visible]) {
                    let (row, colours) =
                        (ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1, palette(ui));
                    let response = ui
                        .interact(row, Id::unique(("problem", at)), Sense::click())
                        .on_hover_text(&problem.text);
                    response.widget_info(|| {
                        WidgetInfo::labeled(
                            Role::Button,
                            true,
                            format!("Problem in {}: {}", problem.place, problem.text),
                        )
                    });
                    (response.hovered() || response.has_focus())
                        .then(|| ui.painter().rect_filled(row, 0.0, colours.hover));
                    paint_rule(ui, row.x_range().into(), row.bottom());
                    let inner = row.shrink2(vec2(14.0, 0.0));
                    let (place, text) = inner
                        .with_min_x(inner.left() + 24.0)
                        .split_left_right_at_x(inner.left() + 220.0);
                    paint_text(
                        ui,
                        inner,
                        Align::Min,
                        icon::WARNING,
                        BODY,
                        if problem.is_error { colours.bad.text } else { colours.notice.text },
                    );
                    paint_text(
                        ui,
                        place.shrink2(vec2(2.0, 0.0)),
                        Align::Min,
                        &problem.place,
                        strong(13.0),
                        colours.text,
                    );
                    paint_text(ui, text, Align::Min, &problem.text, BODY, colours.text);
                    match problem.cause {
                        _ if !response.clicked() || self.gathered.0 != cx.document.revision => {}
                        Cause::Mapping(transaction, field) => cx.selection.set(transaction, field),
                        Cause::Source => cx.command(Command::Source),
                        Cause::Unmapped => dialogs::review_sample(cx),
                    }
                }
            },
        );
    }
}
