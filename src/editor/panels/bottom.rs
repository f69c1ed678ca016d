//! The tabs under the grid: preview, problems, the last run and the diagram.

use eframe::egui::{Frame, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::diagram::DiagramView;
use super::last_run::LastRun;
use super::preview::Preview;
use super::problem_list::ProblemList;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::theme::{Tint, font, palette, size};
use crate::editor::widgets::{Pen, at_right, heading, paint_chip, weak};

const TAB_GAP: f32 = 22.0;
/// The room for a badge, apart from its digits.
const BADGE_WIDTH: f32 = 20.0;
const DIGIT_WIDTH: f32 = 7.5;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BottomTab {
    #[default]
    Preview,
    Problems,
    LastRun,
    Diagram,
}

#[derive(Default)]
pub struct Bottom {
    pub tab: BottomTab,
    preview: Preview,
    problems: ProblemList,
    diagram: DiagramView,
}

impl Bottom {
    pub fn is_busy(&self) -> bool {
        self.preview.is_busy()
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context, run: &mut LastRun) {
        ui.take_available_space();
        self.problems.update(cx);
        self.preview.update(cx);
        heading(ui, |ui| {
            ui.spacing_mut().item_spacing.x = TAB_GAP;
            self.tab(ui, BottomTab::Preview, "Preview", None);
            self.tab(ui, BottomTab::Problems, "Problems", self.problems.badge(ui));
            self.tab(ui, BottomTab::LastRun, "Last run", None);
            self.tab(ui, BottomTab::Diagram, "Diagram", None);
            ui.spacing_mut().item_spacing.x = size::BUTTON_GAP;
            at_right(ui, |ui| self.tools(ui, cx));
        });
        match self.tab {
            BottomTab::Preview => self.preview.ui(ui, cx),
            BottomTab::Problems => self.problems.ui(ui, cx),
            BottomTab::Diagram => self.diagram.ui(ui, cx),
            BottomTab::LastRun => {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    Frame::new().inner_margin(size::PANEL_MARGIN).show(ui, |ui| run.ui(ui, cx));
                });
            }
        }
    }

    /// From right to left.
    fn tools(&self, ui: &mut Ui, cx: &mut Context) {
        let commands: &[Command] = match self.tab {
            BottomTab::Preview => &[Command::OpenInSpreadsheet],
            BottomTab::Diagram => &[Command::ExportDiagram, Command::ExportDictionary],
            BottomTab::Problems | BottomTab::LastRun => &[],
        };
        for &command in commands {
            if ui.button(command.label()).clicked() {
                cx.command(command);
            }
        }
        if self.tab == BottomTab::Preview {
            weak(ui, self.preview.extent(cx));
        }
    }

    pub fn focus_preview(&mut self, cx: &Context) {
        self.tab = BottomTab::Preview;
        Preview::focus(cx);
    }

    fn tab(&mut self, ui: &mut Ui, tab: BottomTab, label: &str, badge: Option<(String, Tint)>) {
        let colours = palette(ui);
        let is_active = self.tab == tab;
        // Measured as if active, so that the tabs do not move when one is chosen.
        let galley = ui.painter().layout_no_wrap(label.to_owned(), font::emphasis(), colours.text);
        let text_width = galley.size().x + 1.0;
        let badge_width = match &badge {
            Some((digits, _)) => BADGE_WIDTH + DIGIT_WIDTH * digits.len() as f32,
            None => 0.0,
        };
        let (rect, response) =
            ui.allocate_exact_size(vec2(text_width + badge_width, size::ROW), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_active, label));
        let font = if is_active { font::emphasis() } else { font::BODY };
        let colour = if is_active || response.hovered() { colours.text } else { colours.weak };
        Pen::new(font, colour).write(ui, rect, label);
        if let Some((digits, tint)) = badge {
            paint_chip(ui, rect.with_min_x(rect.left() + text_width + 5.0), &digits, tint);
        }
        if is_active || response.has_focus() {
            let colour = if is_active { colours.accent } else { colours.faint };
            let y = rect.bottom() + size::MARKER;
            ui.painter().hline(rect.x_range(), y, Stroke::new(size::MARKER, colour));
        }
        if response.clicked() {
            self.tab = tab;
        }
    }
}
