//! Source, entry point, refresh, output and Run.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Id, PopupCloseBehavior, RichText, ScrollArea, Stroke, Ui};

use super::LastRun;
use super::transaction_actions::set_entry;
use crate::base::error::Error;
use crate::base::secrets::ShownUrl;
use crate::base::words::{counted, grouped, shortened};
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::dialogs;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::theme::{icon, palette};
use crate::editor::widgets::{at_right, primary, submitted, text_edit, weak};
use crate::path::Path;

#[derive(Default)]
pub struct Toolbar {
    typed_entry: String,
    /// The lists to complete from, while the entry point's menu is open.
    known: Option<KnownPaths>,
}

impl Toolbar {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context, run: &LastRun) {
        let room = if ui.available_width() > 1200.0 { 28 } else { 19 };
        ui.horizontal(|ui| {
            ui.spacing_mut().interact_size.y = 28.0;
            weak(ui, "Source");
            setting(
                ui,
                cx,
                "Source settings",
                &cx.project.source.as_ref().map_or("None".to_owned(), ToString::to_string),
                room,
                Command::Source,
            );
            if cx.placed.is_empty() {
                return;
            }
            weak(ui, "Entry point");
            self.entry_point(ui, cx, room);
            ui.button("Refresh schema")
                .on_hover_text("Read the source again and compare it with the mapping")
                .clicked()
                .then(|| cx.command(Command::Refresh));
            change_count(ui, cx);
            at_right(ui, |ui| {
                if run.is_running() {
                    ui.button("Cancel")
                        .accessible_name("Cancel the run")
                        .clicked()
                        .then(|| cx.command(Command::Cancel));
                } else {
                    ui.add(primary(ui, format!("{} Run", icon::PLAY)))
                        .accessible_name("Run")
                        .clicked()
                        .then(|| cx.command(Command::Run));
                }
                let output = &cx.project.output;
                let to =
                    output.to.as_deref().map_or("None".to_owned(), |to| ShownUrl(to).to_string());
                let is_folder = output.to.is_some() && !to.contains(['.', ':']);
                setting(
                    ui,
                    cx,
                    "Output settings",
                    &if is_folder {
                        format!(
                            "{to}/ · {}",
                            output.format.unwrap_or_default().extension().to_uppercase()
                        )
                    } else {
                        to
                    },
                    room,
                    Command::Output,
                );
                weak(ui, "Output");
            });
        });
    }

    fn entry_point(&mut self, ui: &mut Ui, cx: &mut Context, room: usize) {
        let current = &cx.placed[0].transaction.path;
        let button = Button::new(RichText::new(shortened(&current.to_string(), room)).monospace())
            .right_text(RichText::new(icon::DOWN).size(11.0));
        let menu = MenuButton::from_button(button)
            .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside));
        let (response, shown) = menu.ui(ui, |ui| {
            ui.set_min_width(340.0);
            let Some(scanned) = &cx.sample.scanned else {
                return drop(weak(ui, "The sample is not loaded."));
            };
            let mut chosen = ui.button("Automatic: map everything").clicked().then_some(Ok(None));
            if ui
                .add(Button::new(RichText::new("/").monospace()).right_text("each document"))
                .accessible_name("Entry point /")
                .clicked()
            {
                chosen = Some(Ok(Some(Path::absolute(Vec::new()))));
            }
            ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                for candidate in scanned.candidates.iter().take(200) {
                    let path = Path::absolute(candidate.steps.clone());
                    let item =
                        Button::new(RichText::new(shortened(&path.to_string(), 60)).monospace())
                            .right_text(counted(candidate.records, "record"));
                    if ui
                        .add(item.selected(path == *current))
                        .accessible_name(format!(
                            "Entry point {path}, {} records",
                            grouped(candidate.records)
                        ))
                        .clicked()
                    {
                        chosen = Some(Ok(Some(path)));
                    }
                }
            });
            ui.separator();
            let known = self.known.get_or_insert_with(|| KnownPaths::new(cx, None, Wanted::Lists));
            let typed = known.input(
                ui,
                Id::unique("entry point"),
                text_edit(&mut self.typed_entry, "Type a path, such as $.data.records")
                    .desired_width(330.0),
            );
            if submitted(&typed.accessible_name("Typed entry point")) {
                chosen = Some(
                    scanned
                        .profile
                        .read_entry(&self.typed_entry)
                        .map(Some)
                        .map_err(|error| Error::new(error.to_string())),
                );
            }
            if let Some(entry) = chosen {
                match entry {
                    Ok(entry) => set_entry(cx, entry),
                    Err(error) => cx.refuse("Set the entry point", error),
                }
                ui.close();
            }
        });
        response.accessible_name("Entry point");
        self.known.take_if(|_| shown.is_none());
    }
}

/// A button that shows a setting and opens its form.
fn setting(ui: &mut Ui, cx: &mut Context, name: &str, text: &str, room: usize, command: Command) {
    // The end of a path says more than its start.
    let skipped = text.chars().count().saturating_sub(room);
    let shown = if skipped > 0 {
        format!("…{}", text.chars().skip(skipped + 1).collect::<String>())
    } else {
        text.to_owned()
    };
    if ui.button(shown).accessible_name(name).on_hover_text(text).clicked() {
        cx.command(command);
    }
}

fn change_count(ui: &mut Ui, cx: &mut Context) {
    // While the next count is under way the last one stays, so that the toolbar does not flicker.
    let is_shown = cx.sample.is_compared || cx.sample.is_reading();
    let Some(comparison) = cx.sample.comparison.as_ref().filter(|_| is_shown) else { return };
    if comparison.listed == 0 {
        weak(ui, "Up to date");
        return;
    }
    let tint = if comparison.has_effect { palette(ui).notice } else { palette(ui).neutral };
    let label = format!("Review {}…", counted(comparison.listed, "change"));
    let button = Button::new(RichText::new(label).color(tint.text))
        .fill(tint.ground)
        .stroke(Stroke::new(1.0, tint.text.gamma_multiply(0.35)));
    if ui.add_enabled(cx.sample.is_compared, button).clicked() {
        dialogs::review_sample(cx);
    }
}
