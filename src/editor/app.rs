//! The window: its frame, and the one place where intents take effect.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::{
    self, CentralPanel, Frame, Margin, Panel, ThemePreference, Ui, ViewportCommand, gui_zoom,
};

use super::command::{Command, State};
use super::dialogs::{self, Dialog, Message, Question};
use super::document::Document;
use super::home::Home;
use super::intent::{Intent, Leaving};
use super::opening::Start;
use super::pacing;
use super::panels::{self, StartScreen};
use super::task::Task;
use super::theme::{self, palette};
use super::workspace::Workspace;

/// How long after an edit the copy of unsaved work is written.
const RECOVERY_DELAY: f64 = 1.0;

pub struct Editor {
    home: Home,
    start: StartScreen,
    workspace: Option<Workspace>,
    opening: Option<Task<(Start, Document)>>,
    /// Work that the user waits for, and what to call it.
    work: Option<Task<Vec<Intent>>>,
    work_label: &'static str,
    dialogs: Vec<Box<dyn Dialog>>,
    intents: Vec<Intent>,
    /// The revision that the recovery file has, and since when it has been stale.
    recovery: (u64, Option<f64>),
    title: String,
    may_quit: bool,
    has_waiting_input: bool,
}

impl Editor {
    /// `home` is the folder for the recent list and for copies of unsaved work.
    pub fn new(context: &egui::Context, home: PathBuf, file: Option<PathBuf>) -> Editor {
        theme::install(context);
        pacing::install(context);
        let home = Home::new(home);
        let mut intents = Vec::from_iter(file.map(|file| Intent::Start(Start::Paths(vec![file]))));
        intents.extend(
            home.left_unsaved().map(|unsaved| Intent::Show(Box::new(Question::recover(unsaved)))),
        );
        Editor {
            home,
            start: StartScreen::default(),
            workspace: None,
            opening: None,
            work: None,
            work_label: "",
            dialogs: Vec::new(),
            intents,
            recovery: (0, None),
            title: String::new(),
            may_quit: false,
            has_waiting_input: false,
        }
    }

    /// Whether input, or work in the background, is yet to show.
    pub fn is_busy(&self) -> bool {
        let is_working = self.opening.is_some()
            || self.work.is_some()
            || self.dialogs.iter().any(|dialog| dialog.is_busy());
        is_working
            || self.has_waiting_input
            || !self.intents.is_empty()
            || self.workspace.as_ref().is_some_and(Workspace::is_busy)
    }

    fn state(&self) -> State<'_> {
        self.workspace.as_ref().map(Workspace::state).unwrap_or_default()
    }

    fn take_results(&mut self, context: &egui::Context) {
        match Task::poll(&mut self.opening) {
            Some(Ok((start, document))) => self.opened(context, &start, document),
            Some(Err(error)) => self.dialogs.push(Box::new(Message::new("Cannot open it", error))),
            None => {}
        }
        match Task::poll(&mut self.work) {
            Some(Ok(intents)) => self.intents.extend(intents),
            Some(Err(error)) => self.dialogs.push(Box::new(Message::new(self.work_label, error))),
            None => {}
        }
        self.workspace.iter_mut().for_each(|workspace| workspace.take_results(context));
    }

    fn opened(&mut self, context: &egui::Context, start: &Start, document: Document) {
        self.home.forget_unsaved();
        self.recovery = (0, None);
        match start {
            Start::Paths(paths) if paths.len() == 1 && paths[0].exists() => {
                self.home.remember(&paths[0])
            }
            // The old copy goes only once this window has one of its own.
            Start::Recovered(unsaved) if self.home.keep_unsaved(&document).is_ok() => {
                unsaved.discard()
            }
            _ => {}
        }
        self.workspace = Some(Workspace::new(context, document));
    }

    /// Gives the command whose shortcut was pressed.
    fn take_input(&mut self, context: &egui::Context) -> Option<Command> {
        if context.input(|input| input.viewport().close_requested()) && !self.may_quit {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.intents.push(Intent::Command(Command::Quit));
        }
        if !self.dialogs.is_empty() || self.work.is_some() {
            return None;
        }
        let dropped: Vec<_> = context.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        self.intents.extend((!dropped.is_empty()).then(|| Intent::Start(Start::Paths(dropped))));
        let command = Command::pressed(context)?;
        if context.text_edit_focused()
            && matches!(command, Command::Save | Command::SaveAs | Command::Run)
        {
            // What is being typed is committed first, as if the field had been left.
            context.memory_mut(|memory| memory.stop_text_input());
        }
        Some(command)
    }

    fn apply(&mut self, context: &egui::Context) {
        let mut queue: VecDeque<_> = std::mem::take(&mut self.intents).into();
        while let Some(intent) = queue.pop_front() {
            pacing::hold(context);
            match intent {
                Intent::Command(command) if command.is_enabled(self.state()) => {
                    self.command(context, command)
                }
                Intent::Command(_) => {}
                Intent::Start(start) => self.ask_to_leave(Leaving::For(start)),
                Intent::Leave(leaving) => self.leave(context, leaving),
                Intent::Show(dialog) => self.dialogs.push(dialog),
                Intent::Work(label, work) => {
                    (self.work, self.work_label) =
                        (Some(Task::spawn(context, |control, _| work(control))), label)
                }
                Intent::SaveAs(file, then) => {
                    if let Some(workspace) = &self.workspace {
                        self.intents.push(dialogs::save_as(&workspace.document, file, then));
                    }
                }
                Intent::Save(file, then) => self.save(&file, then),
                intent => self
                    .workspace
                    .iter_mut()
                    .next()
                    .map_or((), |workspace| workspace.apply(context, intent)),
            }
            queue.extend(self.intents.drain(..));
        }
    }

    fn command(&mut self, context: &egui::Context, command: Command) {
        let document = self.workspace.as_ref().map(|workspace| &workspace.document);
        match command {
            Command::Open => self.intents.push(dialogs::pick_to_open()),
            Command::OpenTyped => self.dialogs.push(Box::new(dialogs::PathPrompt::to_open())),
            Command::Paste => self.dialogs.push(Box::new(dialogs::PasteJson::default())),
            Command::Connect => {
                self.dialogs.push(Box::new(dialogs::SettingsDialog::for_new_source()))
            }
            Command::Save => {
                self.intents.extend(document.map(|document| dialogs::save(document, None)))
            }
            Command::SaveAs => self.dialogs.extend(
                document
                    .map(|document| Box::new(dialogs::PathPrompt::to_save(document, None)) as _),
            ),
            Command::Close => self.ask_to_leave(Leaving::Close),
            Command::Quit => self.ask_to_leave(Leaving::Quit),
            Command::Palette => self.dialogs.push(Box::new(dialogs::Palette::new(self.state()))),
            Command::ZoomIn => gui_zoom::zoom_in(context),
            Command::ZoomOut => gui_zoom::zoom_out(context),
            Command::ZoomReset => context.set_zoom_factor(1.0),
            Command::SystemTheme => context.set_theme(ThemePreference::System),
            Command::LightTheme => context.set_theme(ThemePreference::Light),
            Command::DarkTheme => context.set_theme(ThemePreference::Dark),
            Command::Paths => self.dialogs.push(Box::new(dialogs::Help::Paths)),
            Command::About => self.dialogs.push(Box::new(dialogs::Help::About)),
            _ => self
                .workspace
                .iter_mut()
                .for_each(|workspace| workspace.command(context, command, &mut self.intents)),
        }
    }

    fn ask_to_leave(&mut self, leaving: Leaving) {
        match &self.workspace {
            Some(workspace) if workspace.state().is_running => {
                self.dialogs.push(Box::new(Question::still_running()))
            }
            Some(workspace) if workspace.document.has_unsaved_edits() => {
                self.dialogs.push(Box::new(dialogs::ask_to_save(&workspace.document, leaving)))
            }
            _ => self.intents.push(Intent::Leave(leaving)),
        }
    }

    fn leave(&mut self, context: &egui::Context, leaving: Leaving) {
        if let Leaving::For(start) = leaving {
            let home = self.home.folder.clone();
            self.opening = Some(Task::spawn(context, move |_, _| {
                start.document(&home).map(|document| (start, document))
            }));
            return;
        }
        self.home.forget_unsaved();
        self.workspace = None;
        self.may_quit = matches!(leaving, Leaving::Quit);
        self.may_quit.then(|| context.send_viewport_cmd(ViewportCommand::Close));
    }

    fn save(&mut self, file: &Path, then: Option<Leaving>) {
        let Some(workspace) = &mut self.workspace else { return };
        match workspace.document.save(file) {
            Ok(()) => {
                self.home.remember(file);
                self.intents.extend(then.map(Intent::Leave));
            }
            Err(error) => {
                self.dialogs.push(Box::new(Message::new("The project was not saved", error)))
            }
        }
    }

    /// Keeps the copy of unsaved work, and the window's title, up to date.
    fn follow_document(&mut self, context: &egui::Context) {
        let document = self.workspace.as_ref().map(|workspace| &workspace.document);
        let title = document.map_or("Rowsmith".to_owned(), |it| {
            format!("{}{} – Rowsmith", it.name(), if it.has_unsaved_edits() { " •" } else { "" })
        });
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let Some(document) = document.filter(|document| document.revision != self.recovery.0)
        else {
            return;
        };
        let now = context.input(|input| input.time);
        if !document.has_unsaved_edits() {
            self.recovery = (document.revision, None);
            self.home.forget_unsaved();
        } else if now - *self.recovery.1.get_or_insert(now) < RECOVERY_DELAY {
            context.request_repaint_after(Duration::from_secs_f64(RECOVERY_DELAY));
        } else {
            self.recovery = (document.revision, None);
            self.intents.extend(
                self.home
                    .keep_unsaved(document)
                    .err()
                    .map(|error| Intent::Say(format!("No copy of unsaved work is kept: {error}"))),
            );
        }
    }
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = &ui.ctx().clone();
        self.take_results(context);
        let shortcut = self.take_input(context);
        let bar = Frame::new().fill(palette(ui).bar).inner_margin(Margin {
            left: 6,
            right: 6,
            top: 3,
            bottom: 0,
        });
        let state = self.workspace.as_ref().map(Workspace::state).unwrap_or_default();
        Panel::top("menus")
            .frame(bar)
            .show_separator_line(self.workspace.is_none())
            .show(ui, |ui| panels::menus(ui, state, &self.home.recent, &mut self.intents));
        match &mut self.workspace {
            Some(workspace) => workspace.ui(ui, &mut self.intents),
            None => drop(
                CentralPanel::default()
                    .show(ui, |ui| self.start.ui(ui, &self.home.recent, &mut self.intents)),
            ),
        }
        let has_closed_dialog = dialogs::show_top(context, &mut self.dialogs, &mut self.intents);
        if self
            .work
            .as_ref()
            .is_some_and(|work| dialogs::waiting(context, self.work_label, &work.control))
        {
            self.work = None;
        }
        // After the frame's own edits, so that Ctrl+S saves what was just typed.
        self.intents.extend(shortcut.map(Intent::Command));
        if has_closed_dialog {
            // egui lets nothing under a dialog take the focus until a frame has passed without it.
            pacing::hold(context);
        } else {
            self.apply(context);
        }
        self.has_waiting_input = pacing::has_waiting_input(context);
        self.workspace.iter_mut().for_each(|workspace| workspace.sync(context));
        self.follow_document(context);
    }
}
