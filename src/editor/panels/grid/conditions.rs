//! The line above the field grid that says which rows are kept.

use eframe::egui::{Button, CornerRadius, Frame, Margin, RichText, Ui};

use crate::base::words::{counted, shortened};
use crate::changes;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::dialogs::FormulaForm;
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::{at_left, at_right, weak};
use crate::engine::Tally;

const MOST_CHARACTERS: usize = 40;

pub fn line(ui: &mut Ui, cx: &mut Context) {
    let margin = Margin { left: size::PANEL_MARGIN as i8, right: 10, top: 0, bottom: 0 };
    Frame::new().inner_margin(margin).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = size::SMALL_CONTROL;
        ui.horizontal_top(|ui| {
            ui.set_max_height(size::SMALL_CONTROL);
            at_right(ui, |ui| {
                left_out(ui, cx);
                at_left(ui, |ui| ui.horizontal_wrapped(|ui| chips(ui, cx)));
            });
        });
    });
}

fn left_out(ui: &mut Ui, cx: &Context) {
    let Some(dry_run) = cx.sample.current() else { return };
    let count = dry_run.findings().tally(Tally::Filtered(cx.selection.transaction));
    if count > 0 {
        weak(ui, format!("{} left out", counted(count, "row")));
    }
}

fn chips(ui: &mut Ui, cx: &mut Context) {
    weak(ui, "Keep rows where");
    let colours = palette(ui);
    let round = size::SMALL_CONTROL as u8 / 2;
    let left = CornerRadius { nw: round, sw: round, ne: 0, se: 0 };
    let right = CornerRadius { nw: 0, sw: 0, ne: round, se: round };
    let chip = |text: RichText| {
        Button::new(text.color(colours.accent))
            .fill(colours.selected)
            .stroke((0.0, colours.selected))
    };
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 0.0);
    for (number, condition) in changes::conditions(cx.selected()).into_iter().enumerate() {
        let text =
            ui.add(chip(RichText::new(shortened(condition, MOST_CHARACTERS))).corner_radius(left));
        if text.accessible_name(format!("Condition {condition}")).on_hover_text(condition).clicked()
        {
            cx.show(FormulaForm::for_condition(cx, number));
        }
        let cross =
            ui.add(chip(RichText::new(icon::CLOSE).font(font::SMALL_ICON)).corner_radius(right));
        if cross.accessible_name(format!("Remove {condition}")).clicked() {
            cx.edit("Remove condition", vec![changes::set_condition(cx.selected(), number, None)]);
        }
        ui.add_space(gap);
    }
    let add = Button::new(RichText::new("Add…").color(colours.accent)).frame_when_inactive(false);
    if ui.add(add).accessible_name("Add condition").clicked() {
        cx.command(Command::AddCondition);
    }
}
