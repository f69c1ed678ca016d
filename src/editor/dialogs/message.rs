//! A dialog that only tells what went wrong.

use eframe::egui::{Key, Ui};

use super::{Dialog, Flow};
use crate::base::error::Error;
use crate::editor::intent::Intent;
use crate::editor::widgets::{at_right, error_box, pressed, primary};

pub struct Message {
    title: String,
    error: Error,
}

impl Message {
    pub fn new(title: &str, error: Error) -> Message {
        Message { title: title.to_owned(), error }
    }
}

impl Dialog for Message {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn width(&self) -> f32 {
        if self.error.location().is_some() { 760.0 } else { 480.0 }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Vec<Intent>) -> Flow {
        error_box(ui, &self.error);
        ui.add_space(8.0);
        let is_clicked =
            ui.horizontal(|ui| at_right(ui, |ui| ui.add(primary(ui, "OK")).clicked())).inner;
        if is_clicked || pressed(ui, Key::Enter) { Flow::Close } else { Flow::Stay }
    }
}
