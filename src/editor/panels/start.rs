//! What the window shows while nothing is open.

use std::path::PathBuf;

use eframe::egui::{
    Event, Rangef, Rect, RichText, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder,
    WidgetInfo, vec2,
};

use crate::editor::command::Command;
use crate::editor::examples::EXAMPLES;
use crate::editor::intent::Intent;
use crate::editor::opening::Start;
use crate::editor::theme::{font, palette, size};
use crate::editor::widgets::{Pen, primary, submitted, text_input, title, weak};

const WIDTH: f32 = 760.0;
/// About how high the content is. It stands a little above the middle of the window.
const HEIGHT: f32 = 520.0;
const CARD_HEIGHT: f32 = 52.0;
const MOST_RECENT_FILES: usize = 5;

#[derive(Default)]
pub struct StartScreen {
    typed: String,
}

impl StartScreen {
    pub fn ui(&mut self, ui: &mut Ui, recent: &[PathBuf], intents: &mut Vec<Intent>) {
        let room = ui.available_rect_before_wrap();
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            paint_drop_target(ui, room);
        }
        let x = Rangef::point(room.center().x).expand(WIDTH / 2.0);
        let column = Rect::from_x_y_ranges(x, room.y_range());
        ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                ui.add_space(((room.height() - HEIGHT) * 0.35).max(16.0));
                self.ways_in(ui, intents);
                ui.add_space(26.0);
                ui.columns_const(|[left, right]| {
                    examples(left, intents);
                    recent_files(right, recent, intents);
                });
            });
        });
        if !ui.ctx().text_edit_focused()
            && let Some(text) = pasted_text(ui)
        {
            let is_json = text.trim_start().starts_with(['{', '[']);
            let start = if is_json { Start::Pasted(text) } else { Start::typed(&text) };
            intents.push(Intent::Start(start));
        }
    }

    fn ways_in(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        ui.label(RichText::new("Rowsmith").font(font::product_name()));
        weak(
            ui,
            "Turn nested JSON into tables. Open a sample or a project, drop one here, or paste JSON.",
        );
        ui.add_space(14.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(14.0, 8.0);
            if ui.add(primary(ui, "Open a file…")).clicked() {
                intents.push(Intent::Command(Command::Open));
            }
            for command in [Command::Paste, Command::Connect] {
                if ui.button(command.label()).clicked() {
                    intents.push(Intent::Command(command));
                }
            }
        });
        ui.add_space(6.0);
        let hint = "Or type a file, folder, glob or URL, and press Enter";
        let input = text_input(ui, "Path or URL", &mut self.typed, hint);
        if submitted(&input) && !self.typed.trim().is_empty() {
            intents.push(Intent::Start(Start::typed(&self.typed)));
        }
    }
}

fn paint_drop_target(ui: &Ui, room: Rect) {
    let colours = palette(ui);
    let border = Stroke::new(size::MARKER, colours.accent);
    let rect = room.shrink(size::ROW_INSET);
    ui.painter().rect(rect, size::WINDOW_CORNER, colours.related, border, StrokeKind::Inside);
}

fn pasted_text(ui: &Ui) -> Option<String> {
    ui.input(|input| {
        input.events.iter().find_map(|event| match event {
            Event::Paste(text) => Some(text.clone()),
            _ => None,
        })
    })
}

fn examples(ui: &mut Ui, intents: &mut Vec<Intent>) {
    title(ui, "Examples");
    for example in &EXAMPLES {
        if card(ui, example.title, example.about) {
            intents.push(Intent::Start(Start::Example(example)));
        }
    }
}

fn recent_files(ui: &mut Ui, recent: &[PathBuf], intents: &mut Vec<Intent>) {
    title(ui, "Recent");
    if recent.is_empty() {
        weak(ui, "The files that you open will be listed here.");
    }
    for file in recent.iter().take(MOST_RECENT_FILES) {
        // A root folder has neither a name nor a parent.
        let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
        let folder = file.parent().unwrap_or(file).to_string_lossy();
        if card(ui, &name, &folder) {
            intents.push(Intent::Start(Start::Paths(vec![file.clone()])));
        }
    }
}

/// Tells whether it was clicked.
fn card(ui: &mut Ui, name: &str, about: &str) -> bool {
    let colours = palette(ui);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - 4.0, CARD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let (fill, border) = if response.hovered() || response.has_focus() {
        (colours.related, colours.accent)
    } else {
        (colours.side, colours.line)
    };
    let border = Stroke::new(size::HAIRLINE, border);
    ui.painter().rect(rect, size::CARD_CORNER, fill, border, StrokeKind::Inside);
    let (top, bottom) = rect.shrink2(vec2(12.0, 7.0)).split_top_bottom_at_fraction(0.5);
    Pen::new(font::emphasis(), colours.text).write(ui, top, name);
    Pen::new(font::SMALL, colours.weak).write(ui, bottom, about);
    response.clicked()
}
