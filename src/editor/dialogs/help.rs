//! The path language and the keys at a glance.

use eframe::egui::{Grid, RichText, ScrollArea, Ui};

use super::{Dialog, Flow};
use crate::editor::intent::Intent;
use crate::editor::widgets::{at_right, primary, title, weak};

pub enum Help {
    Paths,
    About,
}

const PATHS: [(&str, &str); 18] = [
    ("customer/city", "A nested property"),
    ("\"in/out\"/total", "A key with special characters"),
    ("lines[]", "Each item; in a field, the first"),
    ("events{}", "Each member of an object that is keyed by ids"),
    ("charges[2]/amount", "By position, from 1"),
    ("calls[-1]/port", "By position, from the end"),
    ("../rain[#index]", "At the row's own position"),
    ("/people[id=$author]/name", "The item that matches a field of the row"),
    ("tags/split('; ')[]", "The parts of a text, as a list"),
    ("#above/name", "In a tree, a value of the item above"),
    ("attrs[name='hue']/value", "The items that match; in a field, the first"),
    ("method|methodName", "The first that is present"),
    (".", "The item itself"),
    ("../orderId", "A value of the parent's item"),
    ("payload/json()/id", "Inside JSON that is held in a string"),
    ("tags[]/join(', ')  tags[]/count()", "All items in one cell; their number"),
    ("#id  #parent  #index  #key", "The row's number, its parent's, its position, its key"),
    ("#document  #source", "The document's number; its file, URL or message"),
];

const KEYS: [(&str, &str); 7] = [
    ("=", "Write a formula in the place of a path"),
    ("Arrows, with Shift", "Move in the grid; select many"),
    ("Enter, F2, or just type", "Edit the cell"),
    ("Tab", "Take the suggested path"),
    ("Space", "Tick Relative or Key"),
    ("Alt+Up, Alt+Down", "Move the selected fields"),
    ("Delete", "Delete the selected fields or transaction"),
];

/// What the dialog's title, button and margins take of the window.
const HEIGHT_AROUND: f32 = 190.0;

impl Dialog for Help {
    fn title(&self) -> String {
        match self {
            Help::Paths => "Paths and keys".to_owned(),
            Help::About => "About Rowsmith".to_owned(),
        }
    }

    fn width(&self) -> f32 {
        match self {
            Help::Paths => 640.0,
            Help::About => 440.0,
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Vec<Intent>) -> Flow {
        match self {
            Help::Paths => paths_and_keys(ui),
            Help::About => about(ui),
        }
        let close = ui.horizontal(|ui| at_right(ui, |ui| ui.add(primary(ui, "Close")))).inner;
        if close.clicked() { Flow::Close } else { Flow::Stay }
    }
}

fn about(ui: &mut Ui) {
    ui.label(concat!("Version ", env!("CARGO_PKG_VERSION"), ", under the MIT licence."));
    weak(ui, "Set in Inter and JetBrains Mono (SIL Open Font License), with Phosphor icons (MIT).");
}

fn paths_and_keys(ui: &mut Ui) {
    let height = ui.ctx().content_rect().height() - HEIGHT_AROUND;
    ScrollArea::vertical().auto_shrink([false, true]).max_height(height).show(ui, |ui| {
        // The rows have only text, and need not be as high as a control.
        ui.spacing_mut().interact_size.y = 16.0;
        section(ui, "Paths", &PATHS);
        section(ui, "Keys", &KEYS);
    });
}

fn section(ui: &mut Ui, heading: &str, rows: &[(&str, &str)]) {
    title(ui, heading);
    Grid::new(heading).min_col_width(260.0).show(ui, |ui| {
        for &(typed, meaning) in rows {
            ui.label(RichText::new(typed).monospace());
            weak(ui, meaning);
            ui.end_row();
        }
    });
}
