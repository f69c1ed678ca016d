//! The editor's own folder, and the list of recent files in it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::disk::write_atomically;

const RECENT_FILE: &str = "recent.json";
const MOST_RECENT: usize = 8;

pub struct Home {
    pub folder: PathBuf,
    /// The latest first, and each once.
    pub recent: Vec<PathBuf>,
}

impl Home {
    pub fn new(folder: PathBuf) -> Home {
        // A list that is missing or broken starts again.
        let stored = fs::read(folder.join(RECENT_FILE)).unwrap_or_default();
        Home { recent: serde_json::from_slice(&stored).unwrap_or_default(), folder }
    }

    pub fn remember(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or(file.to_owned());
        self.recent.retain(|known| *known != file);
        self.recent.insert(0, file);
        self.recent.truncate(MOST_RECENT);
        // The list is a convenience: a name that is not Unicode, or a folder that cannot be
        // written, must not stop the work.
        if let Ok(list) = serde_json::to_vec(&self.recent) {
            _ = write_atomically(&self.folder.join(RECENT_FILE), &list);
        }
    }
}
