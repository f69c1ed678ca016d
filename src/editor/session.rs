//! All that a window has open, and the one place where intents and commands take effect.

use std::path::{Path, PathBuf};

use eframe::egui::{self, ThemePreference, ViewportCommand, gui_zoom};

use super::command::{Command, State};
use super::context::Context;
use super::dialogs::{
    self, Dialog, FieldDetails, FormulaForm, Help, Message, PasteJson, PathPrompt, Question,
    ReplaceInNames, SettingsDialog, SettingsTab,
};
use super::document::Document;
use super::exports::{self, Export};
use super::home::Home;
use super::intent::{Intent, Leaving};
use super::layout::Panels;
use super::opening::Start;
use super::pacing;
use super::panels::{self, BottomTab, FieldGrid, TransactionTree, transaction_actions};
use super::recovery::Recovery;
use super::task::Task;
use super::workspace::Workspace;
use crate::base::error::Error;
use crate::base::secrets::Secrets;
use crate::project::TransactionIndex;

pub struct Session {
    pub home: Home,
    pub workspace: Option<Workspace>,
    /// Only the last is shown.
    pub dialogs: Vec<Box<dyn Dialog>>,
    /// What has been asked for and is not applied yet, the earliest first.
    pub intents: Vec<Intent>,
    pub awaited: Option<AwaitedWork>,
    /// Nothing is left to ask about, so the window may close.
    pub may_quit: bool,
    /// The document that is to take the workspace's place.
    opening: Option<Task<(Start, Document)>>,
    /// Its copy, if it has one, is of the workspace's document.
    recovery: Recovery,
    /// They outlast each document, so that what was typed once serves until the window closes.
    secrets: Secrets,
    egui: egui::Context,
}

/// Work that the user waits for.
pub struct AwaitedWork {
    pub label: &'static str,
    pub task: Task<Vec<Intent>>,
}

impl Session {
    pub fn new(egui: &egui::Context, home: PathBuf, file: Option<PathBuf>) -> Session {
        let recovery = Recovery::new(&home);
        let mut intents = Vec::new();
        if let Some(file) = file {
            intents.push(Intent::Start(Start::Paths(vec![file])));
        }
        if let Some(unsaved) = recovery.left_by_another_window() {
            intents.push(Intent::Show(Box::new(Question::recover(unsaved))));
        }
        Session {
            home: Home::new(home),
            workspace: None,
            dialogs: Vec::new(),
            intents,
            awaited: None,
            may_quit: false,
            opening: None,
            recovery,
            secrets: Secrets::default(),
            egui: egui.clone(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.opening.is_some()
            || self.awaited.is_some()
            || !self.intents.is_empty()
            || self.dialogs.iter().any(|dialog| dialog.is_busy())
            || self.workspace.as_ref().is_some_and(Workspace::is_busy)
    }

    /// Takes what the work in the background has come up with since the last frame.
    pub fn take_results(&mut self) {
        match Task::poll(&mut self.opening) {
            Some(Ok((start, document))) => self.opened(&start, document),
            Some(Err(error)) => self.show(Message::new("Cannot open it", error)),
            None => {}
        }
        if let Some(AwaitedWork { label, task }) = self.awaited.take() {
            let mut running = Some(task);
            match Task::poll(&mut running) {
                Some(Ok(intents)) => self.intents.extend(intents),
                Some(Err(error)) => self.show(Message::new(label, error)),
                None => {}
            }
            self.awaited = running.map(|task| AwaitedWork { label, task });
        }
        if let Some(workspace) = &mut self.workspace {
            workspace.take_results();
        }
    }

    fn opened(&mut self, start: &Start, document: Document) {
        self.recovery.forget();
        if let Start::Paths(paths) = start
            && let [only] = &paths[..]
            && only.exists()
        {
            self.home.remember(only);
        }
        // The old copy goes only once this window has one of its own.
        if let Start::Recovered(unsaved) = start
            && self.recovery.keep(&document).is_ok()
        {
            unsaved.discard();
        }
        // egui keeps scroll positions by panel, and they would carry over.
        self.egui.data_mut(|data| data.remove_by_type::<egui::scroll_area::State>());
        self.workspace = Some(Workspace::new(&self.egui, &self.secrets, document));
    }

    /// Keeps the copy of unsaved work up to date.
    pub fn follow_document(&mut self) {
        let Some(workspace) = &mut self.workspace else { return };
        workspace.sync();
        if let Err(error) = self.recovery.follow(&self.egui, &workspace.document) {
            self.intents.push(Intent::Say(format!("No copy of unsaved work is kept: {error}")));
        }
    }

    /// Also those that they give rise to.
    pub fn apply_intents(&mut self) {
        while !self.intents.is_empty() {
            for intent in std::mem::take(&mut self.intents) {
                pacing::hold(&self.egui);
                self.apply(intent);
                // The next intent must find a selection that fits the project.
                self.if_open(Workspace::sync);
            }
        }
    }

    fn apply(&mut self, intent: Intent) {
        match intent {
            Intent::Command(command) => {
                if command.is_enabled(self.state()) {
                    self.carry_out(command);
                }
            }
            Intent::Start(start) => self.ask_to_leave(Leaving::For(start)),
            Intent::Leave(leaving) => self.leave(leaving),
            Intent::Show(dialog) => self.dialogs.push(dialog),
            Intent::Work(label, work) => {
                let task = Task::spawn(&self.egui, |control, _| work(control));
                self.awaited = Some(AwaitedWork { label, task });
            }
            Intent::SaveAs(file, then) => {
                if let Some(workspace) = &self.workspace {
                    self.intents.push(dialogs::save_as(&workspace.document, file, then));
                }
            }
            Intent::Save(file, then) => self.save(&file, then),
            Intent::Edit(label, edits) => self.if_open(|open| open.edit(label, &edits)),
            Intent::Reshape(label, choice) => {
                if Command::EditTransaction.is_enabled(self.state()) {
                    self.in_panels(|_, cx| {
                        transaction_actions::choose(cx, cx.selection.transaction, label, choice);
                    });
                }
            }
            Intent::Select(id, field) => self.if_open(|open| open.select(id, field)),
            Intent::RunReplacing(files) => self.if_open(|open| open.run(files)),
            Intent::KeepMyVersion => self.if_open(Workspace::keep_my_version),
            Intent::Say(text) => self.if_open(|open| open.say(text)),
        }
    }

    /// `command` must be enabled.
    fn carry_out(&mut self, command: Command) {
        match command {
            Command::Open => self.intents.push(dialogs::pick_to_open()),
            Command::OpenTyped => self.show(PathPrompt::to_open()),
            Command::Paste => self.show(PasteJson::default()),
            Command::Connect => self.show(SettingsDialog::for_new_source(&self.secrets)),
            Command::Save => self.ask(|cx| dialogs::save(cx.document, None)),
            Command::SaveAs => self.show_for(|cx| PathPrompt::to_save(cx.document, None)),
            Command::Close => self.ask_to_leave(Leaving::Close),
            Command::Quit => self.ask_to_leave(Leaving::Quit),

            Command::Undo => self.if_open(Workspace::undo),
            Command::Redo => self.if_open(Workspace::redo),
            Command::BuildTable => self.in_panels(|_, cx| dialogs::BuildTable::open(cx, true)),
            Command::ChooseFields => self.in_panels(|_, cx| dialogs::BuildTable::open(cx, false)),
            Command::AddField => self.in_panels(|panels, cx| panels.grid.add_field(cx)),
            Command::AddFormula => self.show_for(FormulaForm::to_add),
            Command::AddCondition => self.show_for(FormulaForm::to_add_condition),
            Command::HideFields => self.in_panels(|_, cx| FieldGrid::toggle_hidden(cx)),
            Command::DeleteFields => self.in_panels(|panels, cx| panels.grid.delete_fields(cx)),
            Command::FieldDetails => self.in_panels(|_, cx| show_field_details(cx)),
            Command::RenamePrefix => self.show_for(ReplaceInNames::at_the_start),
            Command::Filter => self.in_panels(|_, cx| FieldGrid::focus_filter(cx)),
            Command::AddTransaction => self.on_transaction(transaction_actions::add),
            Command::EditTransaction => self.on_transaction(transaction_actions::edit),
            Command::DeleteTransaction => self.in_context(transaction_actions::delete_selected),
            Command::KeepOnly => self.in_context(transaction_actions::keep_only_selected),
            Command::Fold => self.in_context(transaction_actions::fold_selected),
            Command::RemoveEmpty => self.in_context(transaction_actions::remove_empty_fields),
            Command::ReplaceInNames => self.show_for(ReplaceInNames::anywhere),
            Command::FindTransaction => self.in_context(|cx| TransactionTree::focus_search(cx)),
            Command::CollapseTree => {
                self.in_panels(|panels, cx| panels.tree.collapse_or_expand(cx));
            }
            Command::NextPanel => self.in_panels(Panels::focus_next),
            Command::ShowDiagram => self.show_at_bottom(BottomTab::Diagram),
            Command::ExportDiagram => self.in_context(export_diagram),
            Command::ExportDictionary => self.show_for(|cx| {
                PathPrompt::to_export(cx.document, Export::Dictionary(cx.document.project.clone()))
            }),
            Command::OpenInSpreadsheet => {
                let home = self.home.folder.clone();
                self.in_context(|cx| exports::open_in_spreadsheet(cx, &home));
            }
            Command::HideTransaction => self.on_transaction(transaction_actions::toggle_hidden),
            Command::Hoist => self.on_transaction(transaction_actions::hoist),

            Command::Palette => self.show_palette(),
            Command::ShowPreview => self.show_at_bottom(BottomTab::Preview),
            Command::ShowProblems => self.show_at_bottom(BottomTab::Problems),
            Command::ShowLastRun => self.show_at_bottom(BottomTab::LastRun),
            Command::ZoomIn => gui_zoom::zoom_in(&self.egui),
            Command::ZoomOut => gui_zoom::zoom_out(&self.egui),
            Command::ZoomReset => self.egui.set_zoom_factor(1.0),
            Command::SystemTheme => self.egui.set_theme(ThemePreference::System),
            Command::LightTheme => self.egui.set_theme(ThemePreference::Light),
            Command::DarkTheme => self.egui.set_theme(ThemePreference::Dark),

            Command::Source => self.show_settings(SettingsTab::Source),
            Command::Reading => self.show_settings(SettingsTab::Reading),
            Command::Detection => self.show_settings(SettingsTab::Detection),
            Command::Lookups => self.show_settings(SettingsTab::Lookups),
            Command::Output => self.show_settings(SettingsTab::Output),
            Command::Reload => self.if_open(Workspace::reload_sample),
            Command::Refresh => {
                self.ask(|cx| dialogs::refresh(&cx.document.project, Vec::new(), cx.secrets));
                self.if_open(Workspace::reload_sample);
            }
            Command::RefreshOther => self.show_for(PathPrompt::to_refresh),
            Command::Run => self.in_panels(|panels, cx| panels.run.request(cx)),
            Command::Cancel => self.in_panels(|panels, _| panels.run.cancel()),
            Command::CopyAsShell => self.in_panels(|_, cx| panels::copy_command(cx)),

            Command::Paths => self.show(Help::Paths),
            Command::About => self.show(Help::About),
        }
    }

    fn state(&self) -> State<'_> {
        self.workspace.as_ref().map(Workspace::state).unwrap_or_default()
    }

    /// An intent can outlive the document that it was for, and then does nothing.
    fn if_open(&mut self, act: impl FnOnce(&mut Workspace)) {
        if let Some(workspace) = &mut self.workspace {
            act(workspace);
        }
    }

    fn in_panels(&mut self, act: impl FnOnce(&mut Panels, &mut Context)) {
        let workspace = self.workspace.as_mut().expect("the command is enabled only in a project");
        workspace.with_context(&mut self.intents, act);
    }

    fn in_context(&mut self, act: impl FnOnce(&mut Context)) {
        self.in_panels(|_, cx| act(cx));
    }

    fn show_palette(&mut self) {
        let palette = dialogs::Palette::new(self.state());
        if Command::EditTransaction.is_enabled(self.state()) {
            self.show_for(|cx| palette.with_shapes(&cx.selected().name, panels::choices(cx)));
        } else {
            self.show(palette);
        }
    }

    fn ask(&mut self, intent: impl FnOnce(&Context) -> Intent) {
        self.in_panels(|_, cx| cx.intents.push(intent(cx)));
    }

    fn on_transaction(&mut self, act: fn(&mut Context, TransactionIndex)) {
        self.in_panels(|_, cx| act(cx, cx.selection.transaction));
    }

    fn show(&mut self, dialog: impl Dialog + 'static) {
        self.dialogs.push(Box::new(dialog));
    }

    fn show_for<D: Dialog + 'static>(&mut self, dialog: impl FnOnce(&Context) -> D) {
        self.in_panels(|_, cx| cx.show(dialog(cx)));
    }

    fn show_settings(&mut self, tab: SettingsTab) {
        self.show_for(|cx| SettingsDialog::new(cx, tab));
    }

    fn show_at_bottom(&mut self, tab: BottomTab) {
        self.in_panels(|panels, _| panels.bottom.tab = tab);
    }

    fn ask_to_leave(&mut self, leaving: Leaving) {
        match &self.workspace {
            Some(workspace) if workspace.state().is_running => self.show(Question::still_running()),
            Some(workspace) if workspace.document.has_unsaved_edits() => {
                self.show(dialogs::ask_to_save(&workspace.document, leaving));
            }
            _ => self.intents.push(Intent::Leave(leaving)),
        }
    }

    fn leave(&mut self, leaving: Leaving) {
        match leaving {
            // The workspace stays until the new document has opened, which may fail.
            Leaving::For(start) => {
                let home = self.home.folder.clone();
                let secrets = self.secrets.clone();
                self.opening = Some(Task::spawn(&self.egui, move |_, _| {
                    let document = start.document(&home, &secrets)?;
                    Ok((start, document))
                }));
            }
            Leaving::Close => self.close(),
            Leaving::Quit => {
                self.close();
                self.may_quit = true;
                self.egui.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    fn close(&mut self) {
        self.recovery.forget();
        self.workspace = None;
    }

    fn save(&mut self, file: &Path, then: Option<Leaving>) {
        let Some(workspace) = &mut self.workspace else { return };
        if let Err(error) = workspace.document.save(file) {
            self.show(Message::new("The project was not saved", error));
            return;
        }
        self.home.remember(file);
        if let Some(leaving) = then {
            self.intents.push(Intent::Leave(leaving));
        }
    }
}

fn export_diagram(cx: &mut Context) {
    match exports::diagram(cx) {
        Some(diagram) if !cx.sample.is_reading() => {
            cx.show(PathPrompt::to_export(cx.document, Export::Diagram(diagram.svg())));
        }
        _ => {
            cx.refuse("Export the diagram", Error::new("its rows have not all been counted yet"));
        }
    }
}

fn show_field_details(cx: &mut Context) {
    if let Some(field) = cx.selection.field.or(cx.selection.fields.first().copied()) {
        cx.show(FieldDetails::new(cx, field));
    }
}
