//! Starting from JSON that is pasted or typed.

use eframe::egui::{ScrollArea, TextEdit, Ui};

use super::{Dialog, Flow, buttons, focus_once};
use crate::editor::intent::Intent;
use crate::editor::opening::Start;
use crate::editor::theme::font;

/// Laying out megabytes of text would freeze the window.
const MOST_SHOWN_BYTES: usize = 100_000;

#[derive(Default)]
pub struct PasteJson {
    text: String,
    focused: bool,
}

impl Dialog for PasteJson {
    fn title(&self) -> String {
        "Paste JSON".to_owned()
    }

    fn width(&self) -> f32 {
        640.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        if self.text.len() > MOST_SHOWN_BYTES {
            ui.label(format!("{} of text.", indicatif::DecimalBytes(self.text.len() as u64)));
        } else {
            ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                let edit = TextEdit::multiline(&mut self.text)
                    .font(font::CODE)
                    .hint_text("One document, or JSON Lines")
                    .desired_rows(14)
                    .desired_width(f32::INFINITY);
                let input = ui.add(edit).accessible_name("JSON");
                focus_once(ui, &input, &mut self.focused);
            });
        }
        let hint = "It is kept as a file, and saved beside the project.";
        let flow = buttons(ui, hint, "Detect", !self.text.trim().is_empty());
        if flow == Flow::Confirm {
            intents.push(Intent::Start(Start::Pasted(std::mem::take(&mut self.text))));
        }
        flow
    }
}
