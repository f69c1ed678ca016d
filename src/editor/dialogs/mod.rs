//! Modal dialogs. Each works on its own copy, and gives edits for what differs when it is confirmed.

mod field;
mod form;
mod help;
mod message;
mod output_form;
mod palette;
mod path_prompt;
mod question;
mod review;
mod settings;
mod source_form;
mod transaction;
mod web_form;

pub use super::intent::{Dialog, Flow};
pub use field::{FieldDetails, RenamePrefix};
pub use help::Help;
pub use message::Message;
pub use palette::Palette;
pub use path_prompt::{PasteJson, PathPrompt, ask_to_save, pick_to_open, save, save_as};
pub use question::Question;
pub use review::{Review, refresh, review_sample};
pub use settings::{SettingsDialog, Tab};
pub use transaction::TransactionForm;

use eframe::egui::{self, Frame, Id, Key, Modal, Order, Popup, Ui};

use super::intent::Intent;
use super::widgets::{at_right, pressed, primary, weak};
use crate::base::control::Control;

/// Tells whether the dialog has closed.
pub fn show_top(
    context: &egui::Context,
    dialogs: &mut Vec<Box<dyn Dialog>>,
    intents: &mut Vec<Intent>,
) -> bool {
    let Some(dialog) = dialogs.last_mut() else { return false };
    // Escape first closes a menu that is open inside it.
    let may_escape = !Popup::is_any_open(context);
    let flow = modal(context, &dialog.title(), dialog.width(), |ui| match dialog.ui(ui, intents) {
        Flow::Stay if may_escape && pressed(ui, Key::Escape) => Flow::Close,
        flow => flow,
    });
    if flow != Flow::Stay {
        dialogs.pop();
    }
    flow != Flow::Stay
}

fn modal<R>(
    context: &egui::Context,
    title: &str,
    width: f32,
    content: impl FnOnce(&mut Ui) -> R,
) -> R {
    let frame = Frame::window(&context.global_style()).inner_margin(20);
    let id = Id::unique(("dialog", title));
    // In the order of menus, a click on the dialog would raise it above its own drop-down lists.
    let area = Modal::default_area(id).order(Order::Middle);
    let shown = Modal::new(id).area(area).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 80.0));
        ui.heading(title);
        ui.add_space(4.0);
        content(ui)
    });
    shown.inner
}

/// Shown while the user waits for work that takes more than a moment. Tells whether it was cancelled.
pub fn waiting(context: &egui::Context, label: &str, control: &Control) -> bool {
    context.request_repaint_after_secs(0.1);
    modal(context, label, 340.0, |ui| {
        let (done, total) = control.progress();
        let bar = egui::ProgressBar::new(total.map_or(0.0, |total| done as f32 / total as f32));
        ui.add(bar.desired_height(8.0).fill(super::theme::palette(ui).accent));
        ui.horizontal(|ui| at_right(ui, |ui| ui.button("Cancel").clicked())).inner
            || pressed(ui, Key::Escape)
    })
}

/// The row of buttons at the bottom. Enter confirms, unless it belongs to the focused control.
fn buttons(ui: &mut Ui, hint: &str, confirm: &str, can_confirm: bool) -> Flow {
    ui.add_space(10.0);
    let row = ui.horizontal(|ui| {
        weak(ui, hint);
        at_right(ui, |ui| {
            let is_free =
                ui.memory(|memory| memory.focused().is_none()) && !ui.ctx().any_popup_open();
            if ui.add_enabled(can_confirm, primary(ui, confirm)).clicked()
                || (can_confirm && is_free && pressed(ui, Key::Enter))
            {
                Flow::Confirm
            } else if ui.button("Cancel").clicked() {
                Flow::Close
            } else {
                Flow::Stay
            }
        })
    });
    row.inner
}

/// Gives `response` the keyboard when its dialog first shows.
fn focus_once(ui: &Ui, response: &egui::Response, done: &mut bool) {
    if !*done && !ui.is_sizing_pass() {
        response.request_focus();
        *done = true;
    }
}
