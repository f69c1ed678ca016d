//! An open document with its sample, its selection and its panels, kept in line with each other.

use std::path::PathBuf;

use eframe::egui::{self, Event, Ui};

use super::command::State;
use super::context::Context;
use super::document::Document;
use super::intent::Intent;
use super::layout::Panels;
use super::panels::BottomTab;
use super::sample::Sample;
use super::selection::Selection;
use crate::base::secrets::Secrets;
use crate::project::{Edit, FieldId, TransactionId};

/// How long a message stays in the status bar.
const MESSAGE_SECONDS: f64 = 8.0;
/// How often the project's file is looked at.
const DISK_CHECK_SECONDS: f64 = 1.0;

/// Times are by egui's clock.
pub struct Workspace {
    pub document: Document,
    sample: Sample,
    /// After `sync`, all its numbers are in the document's project.
    selection: Selection,
    panels: Panels,
    message: Option<StatusMessage>,
    /// What `Document::changed_on_disk` said at `disk_checked`.
    changed_on_disk: bool,
    disk_checked: f64,
    secrets: Secrets,
    egui: egui::Context,
}

struct StatusMessage {
    text: String,
    since: f64,
}

impl Workspace {
    pub fn new(egui: &egui::Context, secrets: &Secrets, document: Document) -> Workspace {
        let mut sample = Sample::new(egui, secrets);
        // Somebody else's project must not reach the network or run a script just by being opened.
        sample.awaits_consent =
            !document.project.transactions.is_empty() && !document.project.reads_only_files();
        sample.sync(&document.project, document.revision);
        Workspace {
            document,
            sample,
            selection: Selection::default(),
            panels: Panels::default(),
            message: None,
            changed_on_disk: false,
            disk_checked: egui.input(|input| input.time),
            secrets: secrets.clone(),
            egui: egui.clone(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.sample.is_reading()
            || self.sample.is_suggesting()
            || self.panels.run.is_running()
            || self.panels.sample.is_loading()
            || self.panels.bottom.is_busy()
    }

    pub fn state(&self) -> State<'_> {
        let project = &self.document.project;
        let selected = project.at(self.selection.transaction);
        let is_top_level = |id| project.transactions.iter().any(|top| top.id == id);
        State {
            document: Some(&self.document),
            has_fields_selected: !self.selection.fields.is_empty(),
            has_child_selected: selected.is_some_and(|selected| !is_top_level(selected.id)),
            is_running: self.panels.run.is_running(),
        }
    }

    fn now(&self) -> f64 {
        self.egui.input(|input| input.time)
    }

    pub fn take_results(&mut self) {
        self.panels.run.poll();
        let revision = self.sample.revision;
        if let Some(detected) = self.sample.poll() {
            self.take_detection(&detected);
        }
        self.sync();

        let now = self.now();
        let regained_focus =
            self.egui.input(|input| input.events.contains(&Event::WindowFocused(true)));
        if regained_focus || now - self.disk_checked > DISK_CHECK_SECONDS {
            self.changed_on_disk = self.document.changed_on_disk();
            self.disk_checked = now;
        }
        // Not on a timer, which would read a growing file over and over.
        let has_failed = self.sample.revision != revision && self.sample.dry_run_error.is_some();
        if (regained_focus || has_failed) && self.sample.is_stale() {
            self.reload_sample();
            self.say("The sample has changed on disk, and is read again.".to_owned());
        }
        if self.message.as_ref().is_some_and(|message| now - message.since >= MESSAGE_SECONDS) {
            self.message = None;
        }
    }

    /// A mapping that the user has edited stays as it is.
    fn take_detection(&mut self, detected: &[Edit]) {
        if self.document.is_as_detected() {
            self.keeping_selection(|document| document.follow_detection(detected));
        } else if self.document.project.transactions.is_empty() {
            self.document.edit("Detection", detected);
        }
    }

    /// Brings the selection and the sample in line with the project.
    pub fn sync(&mut self) {
        self.sample.sync(&self.document.project, self.document.revision);
        self.selection.keep_within(&self.document.project);
    }

    pub fn reload_sample(&mut self) {
        self.sample.reload(&self.document.project);
    }

    pub fn edit(&mut self, label: &'static str, edits: &[Edit]) {
        self.keeping_selection(|document| document.edit(label, edits));
    }

    pub fn undo(&mut self) {
        self.keeping_selection(Document::undo);
    }

    pub fn redo(&mut self) {
        self.keeping_selection(Document::redo);
    }

    fn keeping_selection(&mut self, change: impl FnOnce(&mut Document)) {
        let before = self.document.project.clone();
        change(&mut self.document);
        self.selection.follow(&before, &self.document.project);
    }

    pub fn select(&mut self, id: TransactionId, field: Option<FieldId>) {
        let mut all = self.document.project.indexed_transactions();
        if let Some((number, transaction)) = all.find(|(_, transaction)| transaction.id == id) {
            self.selection.set(number, field.and_then(|field| transaction.number_of(field)));
        }
    }

    /// The user has agreed to lose what `files` hold.
    pub fn run(&mut self, files: Vec<PathBuf>) {
        self.with_context(&mut Vec::new(), |panels, cx| panels.run.start(cx, files));
        self.panels.bottom.tab = BottomTab::LastRun;
    }

    pub fn keep_my_version(&mut self) {
        self.document.overrule_disk();
        self.changed_on_disk = false;
    }

    pub fn say(&mut self, text: String) {
        self.message = Some(StatusMessage { text, since: self.now() });
        self.egui.request_repaint_after_secs(MESSAGE_SECONDS as f32);
    }

    pub fn with_context<R>(
        &mut self,
        intents: &mut Vec<Intent>,
        act: impl FnOnce(&mut Panels, &mut Context) -> R,
    ) -> R {
        let mut cx = Context {
            document: &self.document,
            project: &self.document.project,
            placed: &self.document.project.placed(),
            sample: &self.sample,
            selection: &mut self.selection,
            intents,
            secrets: &self.secrets,
            egui: &self.egui,
        };
        act(&mut self.panels, &mut cx)
    }

    pub fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let message = self.message.as_ref().map(|message| message.text.clone());
        let changed_on_disk = self.changed_on_disk;
        let stops_reading = self.with_context(intents, |panels, cx| {
            panels.ui(ui, cx, message.as_deref(), changed_on_disk)
        });
        if stops_reading {
            self.sample.cancel();
        }
    }
}
