//! Source, entry point, refresh, output and Run.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Id, PopupCloseBehavior, RichText, ScrollArea, Stroke, Ui};

use super::LastRun;
use super::transaction_actions::set_entry;
use crate::base::error::Error;
use crate::base::place::Place;
use crate::base::secrets::ShownUrl;
use crate::base::words::{counted, end_of, grouped, shortened};
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::dialogs;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::sample::Scanned;
use crate::editor::theme::{font, icon, palette};
use crate::editor::widgets::{at_right, primary, submitted, text_edit, weak};
use crate::path::Path;
use crate::project::{OutputSettings, TransactionIndex};

/// How many lists the entry point's menu offers. Any other can be typed.
const MOST_CANDIDATES: usize = 200;

#[derive(Default)]
pub struct Toolbar {
    typed_entry: String,
    /// The lists to complete from, while the entry point's menu is open.
    known: Option<KnownPaths>,
}

/// What was picked in the entry point's menu.
enum EntryChoice {
    Automatic,
    Path(Path),
    Refused(Error),
}

impl Toolbar {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context, run: &LastRun) {
        // In characters, for each of the three settings.
        let room = if ui.available_width() > 1200.0 { 28 } else { 19 };
        ui.horizontal(|ui| {
            ui.spacing_mut().interact_size.y = 28.0;
            weak(ui, "Source");
            let source = cx.project.source.as_ref().map_or("None".to_owned(), ToString::to_string);
            if setting_clicked(ui, "Source settings", &cx.secrets.scrubbed(&source), room) {
                cx.command(Command::Source);
            }
            if cx.placed.is_empty() {
                return;
            }
            weak(ui, "Entry point");
            self.entry_point(ui, cx, room);
            let meaning = "Read the source again and compare it with the mapping";
            if ui.button("Refresh schema").on_hover_text(meaning).clicked() {
                cx.command(Command::Refresh);
            }
            change_count(ui, cx);
            at_right(ui, |ui| {
                run_button(ui, cx, run.is_running());
                let target = cx.secrets.scrubbed(&shown_target(&cx.project.output));
                if setting_clicked(ui, "Output settings", &target, room) {
                    cx.command(Command::Output);
                }
                weak(ui, "Output");
            });
        });
    }

    fn entry_point(&mut self, ui: &mut Ui, cx: &mut Context, room: usize) {
        let current = &cx.placed[TransactionIndex::FIRST].transaction.path;
        let button = Button::new(RichText::new(shortened(&current.to_string(), room)).monospace())
            .right_text(RichText::new(icon::DOWN).font(font::SMALL_ICON));
        // It has a text box, which a click must not close.
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu = MenuButton::from_button(button).config(config);
        let (response, shown) = menu.ui(ui, |ui| self.entry_menu(ui, cx, current));
        response.accessible_name("Entry point");
        if shown.is_none() {
            self.known = None;
        }
    }

    fn entry_menu(&mut self, ui: &mut Ui, cx: &mut Context, current: &Path) {
        ui.set_min_width(340.0);
        let Some(scanned) = &cx.sample.scanned else {
            weak(ui, "The sample is not loaded.");
            return;
        };
        let listed = listed_entry(ui, scanned, current);
        ui.separator();
        let Some(choice) = self.typed_entry(ui, cx, scanned).or(listed) else { return };
        match choice {
            EntryChoice::Automatic => set_entry(cx, None),
            EntryChoice::Path(path) => set_entry(cx, Some(path)),
            EntryChoice::Refused(error) => cx.refuse("Set the entry point", error),
        }
        ui.close();
    }

    fn typed_entry(&mut self, ui: &mut Ui, cx: &Context, scanned: &Scanned) -> Option<EntryChoice> {
        let known = self.known.get_or_insert_with(|| KnownPaths::new(cx, None, Wanted::Lists));
        let edit = text_edit(&mut self.typed_entry, "Type a path, such as $.data.records");
        let input = known.input(ui, Id::unique("entry point"), edit.desired_width(330.0));
        if !submitted(&input.accessible_name("Typed entry point")) {
            return None;
        }
        Some(match scanned.profile.read_entry(&self.typed_entry) {
            Ok(path) => EntryChoice::Path(path),
            Err(error) => EntryChoice::Refused(Error::new(error.to_string())),
        })
    }
}

fn listed_entry(ui: &mut Ui, scanned: &Scanned, current: &Path) -> Option<EntryChoice> {
    let mut choice = None;
    if ui.button("Automatic: map everything").clicked() {
        choice = Some(EntryChoice::Automatic);
    }
    let root = Button::new(RichText::new("/").monospace()).right_text("each document");
    if ui.add(root).accessible_name("Entry point /").clicked() {
        choice = Some(EntryChoice::Path(Path::absolute(Vec::new())));
    }
    ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
        for candidate in scanned.candidates.iter().take(MOST_CANDIDATES) {
            let path = Path::absolute(candidate.steps.clone());
            let item = Button::new(RichText::new(shortened(&path.to_string(), 60)).monospace())
                .right_text(counted(candidate.records, "record"))
                .selected(path == *current);
            let name = format!("Entry point {path}, {} records", grouped(candidate.records));
            if ui.add(item).accessible_name(name).clicked() {
                choice = Some(EntryChoice::Path(path));
            }
        }
    });
    choice
}

fn run_button(ui: &mut Ui, cx: &mut Context, is_running: bool) {
    if is_running {
        if ui.button("Cancel").accessible_name("Cancel the run").clicked() {
            cx.command(Command::Cancel);
        }
    } else if ui.add(primary(ui, format!("{} Run", icon::PLAY))).accessible_name("Run").clicked() {
        cx.command(Command::Run);
    }
}

/// A folder's name does not tell its format, so that is added. The disk is not asked, since this
/// is drawn in every frame.
fn shown_target(output: &OutputSettings) -> String {
    let Some(to) = &output.to else { return "None".to_owned() };
    if Place::parse(to).is_path() && std::path::Path::new(to).extension().is_none() {
        let format = output.format.unwrap_or_default().extension().to_uppercase();
        return format!("{}/ · {format}", to.trim_end_matches('/'));
    }
    ShownUrl(to).to_string()
}

/// A button that shows a setting in `room` characters.
fn setting_clicked(ui: &mut Ui, name: &str, text: &str, room: usize) -> bool {
    ui.button(end_of(text, room)).accessible_name(name).on_hover_text(text).clicked()
}

fn change_count(ui: &mut Ui, cx: &mut Context) {
    // While the next count is under way the last one stays, so that the toolbar does not flicker.
    if !cx.sample.is_compared && !cx.sample.is_reading() {
        return;
    }
    let Some(comparison) = &cx.sample.comparison else { return };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_is_shown_with_its_format() {
        for (to, expected) in [
            ("out", "out/ · CSV"),
            ("../out/", "../out/ · CSV"),
            ("out/a.xlsx", "out/a.xlsx"),
            ("-", "-"),
            ("${TARGET}", "${TARGET}"),
            ("postgres://me:word@db/shop", "postgres://me:***@db/shop"),
        ] {
            let output = OutputSettings { to: Some(to.to_owned()), ..OutputSettings::default() };
            assert_eq!(shown_target(&output), expected);
        }
    }

    #[test]
    fn a_long_setting_keeps_its_end() {
        for (text, expected) in [("", ""), ("äbcd", "äbcd"), ("äbcde", "…cde")] {
            assert_eq!(end_of(text, 4), expected);
        }
    }
}
