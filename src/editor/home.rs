//! The editor's own folder: recent files, pasted samples, and copies of unsaved work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document::Document;
use crate::base::disk::write_atomically;
use crate::base::error::{Context, Result};

const MOST_RECENT: usize = 8;

pub struct Home {
    pub folder: PathBuf,
    pub recent: Vec<PathBuf>,
    /// This window's copy of unsaved work, and the lock which shows that the window lives.
    recovery: Option<(PathBuf, File)>,
}

/// Work that a window which has died had not saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unsaved {
    pub file: Option<PathBuf>,
    pub folder: PathBuf,
    pub text: String,
    #[serde(skip)]
    copy: PathBuf,
}

impl Home {
    pub fn new(folder: PathBuf) -> Home {
        let recent = fs::read(folder.join("recent.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Home { recent: recent.unwrap_or_default(), folder, recovery: None }
    }

    pub fn remember(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or(file.to_owned());
        self.recent.retain(|known| *known != file);
        self.recent.insert(0, file);
        self.recent.truncate(MOST_RECENT);
        // The list is a convenience; a folder that cannot be written must not stop the work.
        let _ = write_atomically(
            &self.folder.join("recent.json"),
            &serde_json::to_vec(&self.recent).unwrap_or_default(),
        );
    }

    pub fn keep_unsaved(&mut self, document: &Document) -> Result<()> {
        let folder = self.folder.join("unsaved");
        let create = || {
            fs::create_dir_all(&folder)?;
            let (lock, path) =
                tempfile::Builder::new().prefix("").suffix(".lock").tempfile_in(&folder)?.keep()?;
            lock.lock().map(|()| (path.with_extension("json"), lock))
        };
        let recovery =
            self.recovery.take().map_or_else(|| create().cannot("write to", &folder), Ok)?;
        let (copy, _) = self.recovery.insert(recovery);
        let absolute =
            |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
        let Document { file, project, .. } = document;
        let unsaved = Unsaved {
            file: file.as_deref().map(absolute),
            folder: absolute(&project.folder),
            text: project.to_string(),
            copy: PathBuf::new(),
        };
        write_atomically(copy, &serde_json::to_vec(&unsaved).cannot("write", copy)?)
    }

    pub fn forget_unsaved(&mut self) {
        self.recovery.take().inspect(|(copy, _)| remove(copy));
    }

    pub fn left_unsaved(&self) -> Option<Unsaved> {
        let copies =
            fs::read_dir(self.folder.join("unsaved")).ok()?.flatten().map(|entry| entry.path());
        let is_orphan = |copy: &PathBuf| {
            File::open(copy.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_ok())
        };
        let mut orphans =
            copies.filter(|copy| copy.extension().is_some_and(|it| it == "json")).filter(is_orphan);
        orphans.find_map(|copy| {
            Some(Unsaved {
                copy: copy.clone(),
                ..serde_json::from_slice(&fs::read(&copy).ok()?).ok()?
            })
        })
    }
}

impl Unsaved {
    pub fn discard(&self) {
        remove(&self.copy);
    }
}

fn remove(copy: &Path) {
    let _ = (fs::remove_file(copy), fs::remove_file(copy.with_extension("lock")));
}
