//! Labelled rows for the dialogs.

use eframe::egui::{Align, Id, Label, Layout, Response, RichText, TextEdit, Ui, vec2};

use super::{Flow, buttons};
use crate::base::error::{Error, Result};
use crate::editor::intent::Intent;
use crate::editor::theme::{icon, palette};
use crate::editor::widgets::{self, CODE, icon_button, sentence, text_edit, text_input};

const LABEL_WIDTH: f32 = 150.0;

pub fn row<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(LABEL_WIDTH, 26.0),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.label(label);
            },
        );
        ui.vertical(content).inner
    });
    row.inner
}

pub fn text(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> Response {
    row(ui, label, |ui| text_input(ui, label, text, hint))
}

/// Blank means `None`.
pub fn optional(ui: &mut Ui, label: &str, value: &mut Option<String>, hint: &str) {
    let mut typed = value.take().unwrap_or_default();
    text(ui, label, &mut typed, hint);
    *value = Some(typed).filter(|typed| !typed.is_empty());
}

pub fn lines(ui: &mut Ui, label: &str, text: &mut String, hint: &str, rows: usize) -> Response {
    let edit = TextEdit::multiline(text)
        .hint_text(hint)
        .font(CODE)
        .desired_rows(rows)
        .desired_width(f32::INFINITY);
    row(ui, label, |ui| ui.add(edit).accessible_name(label))
}

pub fn optional_lines(ui: &mut Ui, label: &str, value: &mut Option<String>, hint: &str) {
    let mut typed = value.take().unwrap_or_default();
    lines(ui, label, &mut typed, hint, 2);
    *value = Some(typed).filter(|typed| !typed.is_empty());
}

pub fn tick(ui: &mut Ui, label: &str, value: &mut bool) {
    row(ui, "", |ui| ui.checkbox(value, label));
}

pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, label: &str, value: &mut T, options: &[(T, &str)]) {
    row(ui, label, |ui| widgets::choice(ui, label, value, options));
}

/// Blank means `None`; what is not a number is not taken.
pub fn optional_number<T: std::str::FromStr + ToString + Copy>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    hint: &str,
) {
    let mut typed = value.map(|value| value.to_string());
    optional(ui, label, &mut typed, hint);
    *value = typed.and_then(|typed| typed.parse().ok().or(*value));
}

pub fn secret(ui: &mut Ui, label: &str, text: &mut String) {
    let is_hidden = !text.starts_with('$');
    row(ui, label, |ui| {
        ui.add(
            text_edit(text, "${NAME} of an environment variable, or the secret itself")
                .password(is_hidden),
        )
        .accessible_name(label)
    });
    (is_hidden && !text.is_empty()).then(|| {
        hint(ui, "It is kept in memory only; the project will name an environment variable for it.")
    });
}

/// A list that rows can be added to and removed from.
pub fn list<T: Default>(
    ui: &mut Ui,
    label: &str,
    items: &mut Vec<T>,
    mut item: impl FnMut(&mut Ui, &str, &mut T),
) {
    row(ui, label, |ui| {
        let mut numbers = 1..;
        items.retain_mut(|value| {
            let name = format!("{label} {}", numbers.next().unwrap_or(0));
            let line = ui.push_id(Id::unique(&name), |ui| {
                ui.horizontal(|ui| {
                    ui.allocate_ui(vec2(ui.available_width() - 44.0, 26.0), |ui| {
                        item(ui, &name, value)
                    });
                    !icon_button(ui, icon::CLOSE, &format!("Remove {name}")).clicked()
                })
            });
            line.inner.inner
        });
        ui.button(format!("{} Add", icon::PLUS))
            .accessible_name(format!("Add to {label}"))
            .clicked()
            .then(|| items.push(T::default()));
    });
}

pub fn texts(ui: &mut Ui, label: &str, items: &mut Vec<String>, hint: &str) {
    list(ui, label, items, |ui, name, item| drop(text_input(ui, name, item, hint)));
}

pub fn pairs(ui: &mut Ui, label: &str, items: &mut Vec<(String, String)>) {
    list(ui, label, items, |ui, name, (key, value)| {
        ui.add(text_edit(key, "Name").desired_width(130.0)).accessible_name(format!("{name} name"));
        text_input(ui, &format!("{name} value"), value, "Value");
    });
}

pub fn hint(ui: &mut Ui, text: &str) {
    row(ui, "", |ui| {
        ui.add(Label::new(RichText::new(text).small().color(palette(ui).weak)).wrap())
    });
}

pub fn complaint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(sentence(text)).color(palette(ui).bad.text)).wrap());
}

pub fn most_height(ui: &Ui) -> f32 {
    (ui.ctx().content_rect().height() - 230.0).min(480.0)
}

/// Scrolls where the window is too low for the form.
pub fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height = most_height(ui);
    eframe::egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width() - 12.0);
            content(ui);
        },
    );
}

/// The dialog's buttons. If `result` refuses, the dialog stays open and says why.
pub fn confirmed(
    ui: &mut Ui,
    (hint, confirm): (&str, &str),
    refusal: &mut Option<Error>,
    intents: &mut Vec<Intent>,
    result: impl FnOnce() -> Result<Vec<Intent>>,
) -> Flow {
    refusal.iter().for_each(|error| complaint(ui, &error.to_string()));
    let flow = buttons(ui, hint, confirm, true);
    if flow == Flow::Confirm {
        *refusal = result().map(|new| intents.extend(new)).err();
    }
    if flow == Flow::Confirm && refusal.is_some() { Flow::Stay } else { flow }
}
