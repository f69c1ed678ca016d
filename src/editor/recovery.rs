//! Keeps a copy of unsaved work, and finds the copies of windows that have died.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui;
use serde::{Deserialize, Serialize};

use super::document::Document;
use crate::base::disk::write_atomically;
use crate::base::error::{ErrorContext, Result};

/// How long after an edit the copy is written, so that a burst of edits costs one write.
const DELAY: Duration = Duration::from_secs(1);

pub struct Recovery {
    folder: PathBuf,
    /// `None` while there is nothing to recover.
    copy: Option<LockedCopy>,
    /// The document's revision that was last dealt with. `None` before the first.
    followed: Option<u64>,
    /// When a later revision was first seen, by egui's clock.
    stale_since: Option<f64>,
}

struct LockedCopy {
    file: PathBuf,
    /// The system lets go of it when the process ends, which is how others know.
    _lock: File,
}

/// Work that a window which has died had not saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unsaved {
    pub file: Option<PathBuf>,
    pub folder: PathBuf,
    pub text: String,
    /// The file that this is kept in.
    #[serde(skip)]
    copy: PathBuf,
}

impl Recovery {
    pub fn new(home: &Path) -> Recovery {
        Recovery { folder: home.join("unsaved"), copy: None, followed: None, stale_since: None }
    }

    /// To be called in every frame. A copy that fails is not tried again until the next edit.
    pub fn follow(&mut self, egui: &egui::Context, document: &Document) -> Result<()> {
        if self.followed == Some(document.revision) {
            return Ok(());
        }
        if !document.has_unsaved_edits() {
            self.forget();
            self.followed = Some(document.revision);
            return Ok(());
        }
        let now = egui.input(|input| input.time);
        if now - *self.stale_since.get_or_insert(now) < DELAY.as_secs_f64() {
            egui.request_repaint_after(DELAY);
            return Ok(());
        }
        self.followed = Some(document.revision);
        self.stale_since = None;
        self.keep(document)
    }

    pub fn keep(&mut self, document: &Document) -> Result<()> {
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => LockedCopy::create(&self.folder).cannot("write to", &self.folder)?,
        };
        let copy = &self.copy.insert(copy).file;
        // The window that recovers it may start in another folder.
        let absolute =
            |path: &Path| std::path::absolute(Path::new(".").join(path)).cannot("find", path);
        let unsaved = Unsaved {
            file: document.file.as_deref().map(absolute).transpose()?,
            folder: absolute(&document.project.folder)?,
            text: document.project.to_string(),
            copy: copy.clone(),
        };
        write_atomically(copy, &serde_json::to_vec(&unsaved).cannot("write", copy)?)
    }

    /// Removes the copy, and is ready for another document.
    pub fn forget(&mut self) {
        if let Some(copy) = self.copy.take() {
            remove(&copy.file);
        }
        self.followed = None;
        self.stale_since = None;
    }

    pub fn left_by_another_window(&self) -> Option<Unsaved> {
        let files = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        files.filter(|file| is_orphan(file)).find_map(Unsaved::read)
    }
}

impl LockedCopy {
    fn create(folder: &Path) -> io::Result<LockedCopy> {
        fs::create_dir_all(folder)?;
        let unique = tempfile::Builder::new().prefix("").suffix(".lock").tempfile_in(folder)?;
        let (lock, lock_file) = unique.keep()?;
        lock.lock()?;
        Ok(LockedCopy { file: lock_file.with_extension("json"), _lock: lock })
    }
}

impl Unsaved {
    fn read(copy: PathBuf) -> Option<Unsaved> {
        let stored = serde_json::from_slice(&fs::read(&copy).ok()?).ok()?;
        Some(Unsaved { copy, ..stored })
    }

    pub fn discard(&self) {
        remove(&self.copy);
    }
}

/// Whether `file` is a copy whose lock nobody holds.
fn is_orphan(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
        && File::open(file.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_ok())
}

fn remove(copy: &Path) {
    // At worst, a copy that stays is offered once more.
    _ = fs::remove_file(copy);
    _ = fs::remove_file(copy.with_extension("lock"));
}
