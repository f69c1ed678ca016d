//! The line at the bottom of the window: whether the project is saved, and how far the sample is read.

use eframe::egui::{Label, RichText, Ui};
use indicatif::DecimalBytes;

use crate::base::words::counted;
use crate::editor::context::Context;
use crate::editor::theme::palette;
use crate::editor::widgets::{at_left, at_right};

/// Less is read so soon that its progress would only flicker.
const LEAST_BYTES_FOR_PROGRESS: u64 = 4 << 20;
const SECONDS_BETWEEN_UPDATES: f32 = 0.2;

/// Tells whether the user asked to stop reading the sample.
pub fn status_bar(ui: &mut Ui, cx: &mut Context, message: Option<&str>) -> bool {
    if cx.sample.is_reading() {
        ui.ctx().request_repaint_after_secs(SECONDS_BETWEEN_UPDATES);
    }
    let mut stops = false;
    ui.horizontal(|ui| {
        at_right(ui, |ui| {
            match cx.sample.progress() {
                Some((done, total)) if done > LEAST_BYTES_FOR_PROGRESS => {
                    stops = ui.link(RichText::new("Stop reading").small()).clicked();
                    note(ui, &format!("Reading the sample · {}", of_total(done, total)));
                }
                _ => note(ui, &sample_state(cx)),
            }
            at_left(ui, |ui| {
                note(ui, &format!("{} · {}", cx.document.name(), saving_state(cx)));
                if let Some(message) = message {
                    ui.add(Label::new(RichText::new(message).small()).truncate());
                }
            });
        });
    });
    stops
}

fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().color(palette(ui).weak)).truncate());
}

pub fn of_total(done: u64, total: Option<u64>) -> String {
    match total {
        Some(total) => format!("{} of {}", DecimalBytes(done), DecimalBytes(total)),
        None => DecimalBytes(done).to_string(),
    }
}

fn saving_state(cx: &Context) -> &'static str {
    if cx.document.has_unsaved_edits() {
        "unsaved changes"
    } else if cx.document.file.is_none() {
        "not saved yet"
    } else {
        "saved"
    }
}

fn sample_state(cx: &Context) -> String {
    let (Some(tried), Some(inputs)) = (&cx.sample.tried, cx.sample.inputs()) else {
        return String::new();
    };
    let extent = match (tried.dry_run.complete, inputs.is_partial()) {
        (false, _) if cx.sample.is_reading() => "Reading the sample",
        (false, _) => "Part of the sample read",
        (true, true) => "The start of the source read",
        (true, false) => "Whole sample read",
    };
    let mut parts = vec![extent.to_owned()];
    if let Some(size) = inputs.total_size() {
        parts.push(DecimalBytes(size).to_string());
    }
    let left_behind = &tried.dry_run.left_behind;
    if !left_behind.is_empty() {
        parts.push(format!("{} not mapped", counted(left_behind.len(), "path")));
    }
    parts.join(" · ")
}
