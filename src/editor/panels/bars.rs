//! The menu bar, the status bar, and the notices under the toolbar.

use std::path::PathBuf;

use eframe::egui::{Button, Label, MenuBar, RichText, Ui};

use crate::base::words::counted;
use crate::editor::command::{Command, MENUS, State};
use crate::editor::context::Context;
use crate::editor::document::Document;
use crate::editor::intent::{Intent, Leaving};
use crate::editor::opening::Start;
use crate::editor::theme::palette;
use crate::editor::widgets::{at_right, banner, error_box, weak};

pub fn menus(ui: &mut Ui, state: State, recent: &[PathBuf], intents: &mut Vec<Intent>) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        for (name, groups) in MENUS {
            let menu = ui.menu_button(name, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.set_min_width(250.0);
                for (number, group) in groups.iter().enumerate() {
                    if number > 0 {
                        ui.separator();
                    }
                    for command in *group {
                        menu_item(ui, *command, state, intents);
                    }
                    if group.contains(&Command::Open) && !recent.is_empty() {
                        ui.menu_button("Open recent", |ui| {
                            let chosen = recent
                                .iter()
                                .filter(|file| ui.button(file.display().to_string()).clicked());
                            intents.extend(
                                chosen.map(|file| Intent::Start(Start::Paths(vec![file.clone()]))),
                            );
                        });
                    }
                }
            });
            menu.response.accessible_name(format!("{name} menu"));
        }
    });
}

fn menu_item(ui: &mut Ui, command: Command, state: State, intents: &mut Vec<Intent>) {
    let step = match command {
        Command::Undo => state.document.and_then(Document::undo_label),
        Command::Redo => state.document.and_then(Document::redo_label),
        _ => None,
    };
    let label = match step {
        Some(step) => format!("{} {}", command.label(), step.to_lowercase()),
        None => command.label().to_owned(),
    };
    let keys = command.shortcut().map_or_else(String::new, |keys| ui.ctx().format_shortcut(&keys));
    let button = Button::new(&label).shortcut_text(keys);
    if ui.add_enabled(command.is_enabled(state), button).accessible_name(label).clicked() {
        intents.push(Intent::Command(command));
    }
}

/// Tells whether the user asked to stop reading the sample.
pub fn status_bar(ui: &mut Ui, cx: &mut Context, message: Option<&str>) -> bool {
    let small = |ui: &mut Ui, text: &str| {
        ui.add(Label::new(RichText::new(text).small().color(palette(ui).weak)).truncate())
    };
    let state = match (&cx.document.file, cx.document.has_unsaved_edits()) {
        (_, true) => "unsaved changes",
        (None, _) => "not saved yet",
        _ => "saved",
    };
    let bar = ui.horizontal(|ui| {
        at_right(ui, |ui| {
            let progress = cx.sample.progress().filter(|(done, _)| *done > 4 << 20);
            let stop =
                progress.is_some() && ui.link(RichText::new("Stop reading").small()).clicked();
            small(
                ui,
                &progress.map_or_else(
                    || sample_state(cx),
                    |(done, total)| format!("Reading the sample · {}", of_total(done, total)),
                ),
            );
            cx.sample.is_reading().then(|| ui.ctx().request_repaint_after_secs(0.2));
            ui.with_layout(
                eframe::egui::Layout::left_to_right(eframe::egui::Align::Center),
                |ui| {
                    small(ui, &format!("{} · {state}", cx.document.name()));
                    message.map(|text| ui.add(Label::new(RichText::new(text).small()).truncate()));
                },
            );
            stop
        })
    });
    bar.inner
}

pub fn of_total(done: u64, total: Option<u64>) -> String {
    let size = indicatif::DecimalBytes;
    total.map_or(size(done).to_string(), |total| format!("{} of {}", size(done), size(total)))
}

fn sample_state(cx: &Context) -> String {
    let (Some(tried), Some(inputs)) = (&cx.sample.tried, cx.sample.inputs()) else {
        return String::new();
    };
    let extent = match (tried.dry_run.complete, inputs.is_partial()) {
        (false, _) if cx.sample.is_reading() => "Reading the sample",
        (false, _) => "Part of the sample read",
        (_, true) => "The start of the source read",
        _ => "Whole sample read",
    };
    let size = inputs
        .total_size()
        .map(|size| format!(" · {}", indicatif::DecimalBytes(size)))
        .unwrap_or_default();
    match tried.dry_run.left_behind.len() {
        0 => format!("{extent}{size}"),
        paths => format!("{extent}{size} · {} not mapped", counted(paths, "path")),
    }
}

pub fn has_notices(cx: &Context, changed_on_disk: bool) -> bool {
    changed_on_disk
        || cx.sample.awaits_consent
        || (cx.sample.scan_error.is_some() && !cx.placed.is_empty())
}

pub fn notices(ui: &mut Ui, cx: &mut Context, changed_on_disk: bool) {
    let mut notice = |text: &str, choices: Vec<(&str, Intent)>| {
        banner(ui, palette(ui).notice, |ui| {
            ui.horizontal(|ui| {
                at_right(ui, |ui| {
                    cx.intents.extend(
                        choices
                            .into_iter()
                            .rev()
                            .filter(|(label, _)| ui.button(*label).clicked())
                            .map(|(_, intent)| intent),
                    );
                    ui.with_layout(
                        eframe::egui::Layout::left_to_right(eframe::egui::Align::Center),
                        |ui| ui.add(Label::new(text).truncate()),
                    );
                });
            });
        });
    };
    if changed_on_disk {
        let reload =
            Intent::Leave(Leaving::For(Start::Paths(Vec::from_iter(cx.document.file.clone()))));
        let label =
            if cx.document.has_unsaved_edits() { "Reload and lose my edits" } else { "Reload" };
        notice(
            &format!("{} has changed on disk.", cx.document.name()),
            vec![(label, reload), ("Keep my version", Intent::KeepMyVersion)],
        );
    }
    let choices = |load| {
        vec![
            ("Check the source…", Intent::Command(Command::Source)),
            (load, Intent::Command(Command::Reload)),
        ]
    };
    if cx.sample.awaits_consent {
        notice(
            "This project's source sends requests or runs a script, so it has not been read.",
            choices("Load a sample"),
        );
    } else if let Some(error) = cx.sample.scan_error.as_ref().filter(|_| !cx.placed.is_empty()) {
        notice(&format!("The sample cannot be read: {error}"), choices("Try again"));
    }
}

/// What stands in for the panels until there is a mapping.
pub fn before_detection(ui: &mut Ui, cx: &mut Context) {
    ui.vertical_centered(|ui| {
        ui.set_max_width(760.0);
        ui.add_space(80.0);
        if cx.sample.is_reading() {
            ui.spinner();
            weak(ui, "Reading the sample…");
            return;
        }
        ui.heading("This sample cannot be read");
        ui.vertical(|ui| cx.sample.scan_error.iter().for_each(|error| error_box(ui, error)));
        ui.horizontal(|ui| {
            for (label, command) in [
                ("Try again", Command::Reload),
                ("Source…", Command::Source),
                ("Reading options…", Command::Reading),
                ("Close", Command::Close),
            ] {
                ui.button(label).clicked().then(|| cx.command(command));
            }
        });
    });
}
