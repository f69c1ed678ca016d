//! The system's dialog for files. It may be missing, so a path can always be typed instead.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{Button, Ui};
use rfd::FileDialog;

use crate::editor::command::Command;
use crate::editor::intent::Intent;
use crate::editor::opening::Start;
use crate::editor::task::Task;

/// Nobody cancels a dialog sooner than this.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

/// A button that asks for a path, without blocking the window.
#[derive(Default)]
pub struct Browse {
    /// While the system's dialog is open.
    asking: Option<Task<Option<PathBuf>>>,
}

impl Browse {
    /// What to leave free for the button, beside a text box.
    pub const WIDTH: f32 = 96.0;

    /// Gives the path in the frame in which it arrives.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        pick: impl FnOnce(FileDialog) -> Option<PathBuf> + Send + 'static,
    ) -> Option<String> {
        if ui.add_enabled(self.asking.is_none(), Button::new("Browse…")).clicked() {
            self.asking = Some(Task::spawn(ui.ctx(), |_, _| Ok(pick(FileDialog::new()))));
        }
        let Some(Ok(Some(path))) = Task::poll(&mut self.asking) else { return None };
        Some(path.display().to_string())
    }
}

pub fn pick_to_open() -> Intent {
    let pick = |_: &_| {
        let asked = Instant::now();
        Ok(match FileDialog::new().set_title("Open a sample or a project").pick_files() {
            Some(files) => vec![Intent::Start(Start::Paths(files))],
            // There was no dialog to show.
            None if asked.elapsed() < QUICKEST_CANCEL => vec![Intent::Command(Command::OpenTyped)],
            None => Vec::new(),
        })
    };
    Intent::Work("Choose a file", Box::new(pick))
}
