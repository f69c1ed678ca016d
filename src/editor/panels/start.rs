//! What the window shows while nothing is open.

use std::path::PathBuf;

use eframe::egui::{
    Align, Event, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, WidgetInfo,
    vec2,
};

use crate::editor::command::Command;
use crate::editor::examples::EXAMPLES;
use crate::editor::intent::Intent;
use crate::editor::opening::Start;
use crate::editor::theme::{palette, strong};
use crate::editor::widgets::{SMALL, paint_text, primary, submitted, text_input, title, weak};

#[derive(Default)]
pub struct StartScreen {
    typed: String,
}

impl StartScreen {
    pub fn ui(&mut self, ui: &mut Ui, recent: &[PathBuf], intents: &mut Vec<Intent>) {
        let room = ui.available_rect_before_wrap();
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            ui.painter().rect(
                room.shrink(8.0),
                12.0,
                palette(ui).related,
                Stroke::new(2.0, palette(ui).accent),
                StrokeKind::Inside,
            );
        }
        let column = Rect::from_x_y_ranges(
            room.center().x - 380.0..=room.center().x + 380.0,
            room.y_range(),
        );
        ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                ui.add_space(((room.height() - 520.0) * 0.35).max(16.0));
                self.ways_in(ui, intents);
                ui.add_space(26.0);
                ui.columns_const(|[left, right]| {
                    title(left, "Examples");
                    let examples =
                        EXAMPLES.iter().filter(|example| card(left, example.title, example.about));
                    intents.extend(examples.map(|example| Intent::Start(Start::Example(example))));
                    title(right, "Recent");
                    recent
                        .is_empty()
                        .then(|| weak(right, "The files that you open will be listed here."));
                    let chosen = recent.iter().take(5).filter(|file| {
                        card(
                            right,
                            &file.file_name().unwrap_or_default().to_string_lossy(),
                            &file.parent().unwrap_or(file).to_string_lossy(),
                        )
                    });
                    intents
                        .extend(chosen.map(|file| Intent::Start(Start::Paths(vec![file.clone()]))));
                });
            });
        });
        let pasted = ui.input(|input| {
            input.events.iter().find_map(|event| {
                if let Event::Paste(text) = event { Some(text.clone()) } else { None }
            })
        });
        if let Some(text) = pasted.filter(|_| !ui.ctx().text_edit_focused()) {
            intents.push(Intent::Start(if text.trim_start().starts_with(['{', '[']) {
                Start::Pasted(text)
            } else {
                Start::typed(&text)
            }));
        }
    }

    fn ways_in(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        ui.label(eframe::egui::RichText::new("Rowsmith").font(strong(30.0)));
        weak(
            ui,
            "Turn nested JSON into tables. Open a sample or a project, drop one here, or paste JSON.",
        );
        ui.add_space(14.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(14.0, 8.0);
            intents.extend(
                ui.add(primary(ui, "Open a file…"))
                    .clicked()
                    .then_some(Intent::Command(Command::Open)),
            );
            intents.extend(
                [Command::Paste, Command::Connect]
                    .into_iter()
                    .filter(|command| ui.button(command.label()).clicked())
                    .map(Intent::Command),
            );
        });
        ui.add_space(6.0);
        let input = text_input(
            ui,
            "Path or URL",
            &mut self.typed,
            "Or type a file, folder, glob or URL, and press Enter",
        );
        intents.extend(
            (submitted(&input) && !self.typed.trim().is_empty())
                .then(|| Intent::Start(Start::typed(&self.typed))),
        );
    }
}

/// Tells whether it was clicked.
fn card(ui: &mut Ui, name: &str, about: &str) -> bool {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - 4.0, 52.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let colours = palette(ui);
    let (fill, border) = if response.hovered() || response.has_focus() {
        (colours.related, colours.accent)
    } else {
        (colours.side, colours.line)
    };
    ui.painter().rect(rect, 8.0, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    let (top, bottom) = rect.shrink2(vec2(12.0, 7.0)).split_top_bottom_at_fraction(0.5);
    paint_text(ui, top, Align::Min, name, strong(13.0), colours.text);
    paint_text(ui, bottom, Align::Min, about, SMALL, colours.weak);
    response.clicked()
}
