//! An open document with its sample, its panels and its last run.

use eframe::egui::{self, CentralPanel, Frame, Margin, Panel, Ui};

use super::command::{Command, State};
use super::context::Context;
use super::dialogs::{self, SettingsDialog, Tab};
use super::document::Document;
use super::intent::Intent;
use super::panels::{
    self, Bottom, BottomTab, FieldGrid, LastRun, SamplePanel, Toolbar, Tree, transaction_actions,
};
use super::sample::Sample;
use super::selection::Selection;
use super::theme::palette;
use crate::project::{FieldId, TransactionId};

/// How long a message stays in the status bar.
const MESSAGE_SECONDS: f64 = 8.0;

pub struct Workspace {
    pub document: Document,
    sample: Sample,
    selection: Selection,
    panels: Panels,
    message: Option<(String, f64)>,
    /// Whether the file has changed, and when that was last looked at.
    disk: (bool, f64),
}

#[derive(Default)]
struct Panels {
    toolbar: Toolbar,
    tree: Tree,
    grid: FieldGrid,
    sample: SamplePanel,
    bottom: Bottom,
    run: LastRun,
}

impl Panels {
    fn command(&mut self, cx: &mut Context, command: Command) {
        let selected = cx.selection.transaction;
        match command {
            Command::Run => cx.intents.push(self.run.request(cx.project)),
            Command::Cancel => self.run.cancel(),
            Command::CopyAsShell => panels::copy_command(cx),
            Command::ShowPreview => self.bottom.tab = BottomTab::Preview,
            Command::ShowProblems => self.bottom.tab = BottomTab::Problems,
            Command::ShowLastRun => self.bottom.tab = BottomTab::LastRun,
            Command::Source => cx.show(SettingsDialog::new(cx, Tab::Source)),
            Command::Reading => cx.show(SettingsDialog::new(cx, Tab::Reading)),
            Command::Detection => cx.show(SettingsDialog::new(cx, Tab::Detection)),
            Command::Output => cx.show(SettingsDialog::new(cx, Tab::Output)),
            Command::RefreshOther => cx.show(dialogs::PathPrompt::to_refresh(cx.document)),
            Command::AddTransaction => transaction_actions::add(cx, selected),
            Command::EditTransaction => transaction_actions::edit(cx, selected),
            Command::DeleteTransaction => transaction_actions::delete(cx, selected),
            Command::Hoist => transaction_actions::hoist(cx, selected),
            Command::AddField => self.grid.add_field(cx),
            Command::DeleteFields => self.grid.delete_fields(cx),
            Command::Filter => FieldGrid::focus_filter(cx),
            Command::RenamePrefix => cx.show(dialogs::RenamePrefix::new(cx)),
            Command::FieldDetails => {
                if let Some(field) = cx.selection.field.or(cx.selection.fields.first().copied()) {
                    cx.show(dialogs::FieldDetails::new(cx, field));
                }
            }
            // The workspace and the window carry these out themselves.
            Command::Undo
            | Command::Redo
            | Command::Reload
            | Command::Refresh
            | Command::Open
            | Command::OpenTyped
            | Command::Paste
            | Command::Connect
            | Command::Save
            | Command::SaveAs
            | Command::Close
            | Command::Quit
            | Command::Palette
            | Command::ZoomIn
            | Command::ZoomOut
            | Command::ZoomReset
            | Command::SystemTheme
            | Command::LightTheme
            | Command::DarkTheme
            | Command::Paths
            | Command::About => {}
        }
    }
}

impl Workspace {
    pub fn new(context: &egui::Context, document: Document) -> Workspace {
        let mut sample = Sample::default();
        // Somebody else's project must not reach the network or run a script just by being opened.
        sample.awaits_consent =
            !document.project.transactions.is_empty() && !document.project.reads_only_files();
        sample.sync(context, &document.project, document.revision);
        Workspace {
            document,
            sample,
            selection: Selection::default(),
            panels: Panels::default(),
            message: None,
            disk: (false, 0.0),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.sample.is_reading() || self.panels.run.is_running() || self.panels.sample.is_loading()
    }

    pub fn state(&self) -> State<'_> {
        let mut top_level = self
            .document
            .project
            .transactions
            .iter()
            .scan(0, |at, it| Some(std::mem::replace(at, *at + it.family().len())));
        State {
            document: Some(&self.document),
            has_fields_selected: !self.selection.fields.is_empty(),
            has_child_selected: !top_level.any(|at| at == self.selection.transaction),
            is_running: self.panels.run.is_running(),
        }
    }

    pub fn take_results(&mut self, context: &egui::Context) {
        self.panels.run.poll();
        let revision = self.sample.revision;
        match self.sample.poll(context) {
            Some(detected) if self.document.is_as_detected() => {
                self.keeping_selection(|document| document.follow_detection(&detected));
            }
            Some(detected) if self.document.project.transactions.is_empty() => {
                self.document.edit("Detection", &detected);
            }
            _ => {}
        }
        self.sync(context);
        let now = context.input(|input| input.time);
        let regained_focus =
            context.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        if regained_focus || now - self.disk.1 > 1.0 {
            self.disk = (self.document.changed_on_disk(), now);
        }
        // Not on a timer, which would read a growing file over and over.
        let has_failed = self.sample.revision != revision && self.sample.dry_run_error.is_some();
        if (regained_focus || has_failed) && self.sample.is_stale() {
            self.reload_sample(context);
            let note = "The sample has changed on disk, and is read again.";
            self.apply(context, Intent::Say(note.to_owned()));
        }
        self.message.take_if(|(_, since)| now - *since >= MESSAGE_SECONDS);
    }

    fn reload_sample(&mut self, context: &egui::Context) {
        let project = &self.document.project;
        self.sample.reload(context, project, project.transactions.is_empty());
    }

    /// Brings the selection and the sample in line with the project.
    pub fn sync(&mut self, context: &egui::Context) {
        self.sample.sync(context, &self.document.project, self.document.revision);
        let all: Vec<_> =
            self.document.project.transactions.iter().flat_map(|it| it.family()).collect();
        if self.selection.transaction >= all.len().max(1) {
            self.selection.set(all.len().saturating_sub(1), None);
        }
        let fields = all.get(self.selection.transaction).map_or(0, |it| it.fields.len());
        self.selection.fields.split_off(&fields);
        self.selection.field.take_if(|field| *field >= fields);
    }

    pub fn apply(&mut self, context: &egui::Context, intent: Intent) {
        match intent {
            Intent::Edit(label, edits) => {
                self.keeping_selection(|document| document.edit(label, &edits));
            }
            Intent::Select(transaction, field) => self.select(transaction, field),
            Intent::RunReplacing(files) => {
                self.panels.run.start(context, &self.document.project, files);
                self.panels.bottom.tab = BottomTab::LastRun;
            }
            Intent::KeepMyVersion => {
                self.document.overrule_disk();
                self.disk.0 = false;
            }
            Intent::Say(text) => {
                self.message = Some((text, context.input(|input| input.time)));
                context.request_repaint_after_secs(MESSAGE_SECONDS as f32);
            }
            _ => {}
        }
        self.sync(context);
    }

    fn select(&mut self, id: TransactionId, field: Option<FieldId>) {
        let mut all = self.document.project.all_transactions().enumerate();
        if let Some((number, transaction)) = all.find(|(_, transaction)| transaction.id == id) {
            self.selection.set(number, field.and_then(|field| transaction.number_of(field)));
        }
    }

    fn keeping_selection(&mut self, change: impl FnOnce(&mut Document)) {
        let before = self.document.project.clone();
        change(&mut self.document);
        self.selection.follow(&before, &self.document.project);
    }

    pub fn command(&mut self, egui: &egui::Context, command: Command, intents: &mut Vec<Intent>) {
        match command {
            Command::Undo | Command::Redo => {
                self.keeping_selection(|document| document.step(command == Command::Redo));
            }
            Command::Reload => self.reload_sample(egui),
            Command::Refresh => {
                intents.push(dialogs::refresh(&self.document.project, Vec::new()));
                self.sample.reload(egui, &self.document.project, false);
            }
            _ => self.with_context(egui, intents, |panels, cx| panels.command(cx, command)),
        }
        self.sync(egui);
    }

    fn with_context(
        &mut self,
        egui: &egui::Context,
        intents: &mut Vec<Intent>,
        work: impl FnOnce(&mut Panels, &mut Context),
    ) {
        let (project, placed) = (&*self.document.project, &self.document.project.placed());
        work(
            &mut self.panels,
            &mut Context {
                document: &self.document,
                project,
                placed,
                sample: &self.sample,
                selection: &mut self.selection,
                intents,
                egui,
            },
        );
    }

    pub fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let (colours, size) = (palette(ui), ui.available_size());
        let bar = |y| Frame::new().fill(colours.bar).inner_margin(Margin::symmetric(14, y));
        let (message, changed_on_disk, mut stop) =
            (self.message.as_ref().map(|(text, _)| text.clone()), self.disk.0, false);
        self.with_context(&ui.ctx().clone(), intents, |panels, cx| {
            Panel::top("toolbar")
                .frame(bar(8))
                .show(ui, |ui| panels.toolbar.ui(ui, cx, &panels.run));
            Panel::bottom("status")
                .frame(bar(0))
                .show(ui, |ui| stop = panels::status_bar(ui, cx, message.as_deref()));
            if panels::has_notices(cx, changed_on_disk) {
                Panel::top("notices")
                    .frame(bar(8))
                    .show(ui, |ui| panels::notices(ui, cx, changed_on_disk));
            }
            if cx.placed.is_empty() {
                CentralPanel::default().show(ui, |ui| panels::before_detection(ui, cx));
                return;
            }
            let (page, side) = (Frame::new().fill(colours.page), Frame::new().fill(colours.side));
            let bottom = Panel::bottom("bottom")
                .frame(page)
                .resizable(true)
                .default_size(size.y * 0.33)
                .size_range(110.0..=(size.y - 420.0).max(size.y * 0.3));
            bottom.show(ui, |ui| panels.bottom.ui(ui, cx, &mut panels.run));
            // What the grid can spare, so that the side panels give way in a small window.
            let spare = size.x - 650.0;
            let left = Panel::left("transactions")
                .frame(side)
                .default_size((size.x * 0.17).max(180.0))
                .size_range(180.0..=(spare * 0.45).max(180.0));
            left.show(ui, |ui| panels.tree.ui(ui, cx));
            let right = Panel::right("sample")
                .frame(side)
                .default_size(size.x * 0.22)
                .size_range(190.0..=(spare * 0.55).max(190.0));
            right.show(ui, |ui| panels.sample.ui(ui, cx));
            CentralPanel::default().frame(page).show(ui, |ui| panels.grid.ui(ui, cx));
        });
        if stop {
            self.sample.cancel();
        }
    }
}
