//! A hidden folder beside the target in which a run builds its files, and the swap that puts them
//! in place.
//!
//! The swap moves every old file out before it moves any new one in, so the two are never seen
//! together. A journal lets a failure, or the next run after a crash, put the old ones back.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = ".rowsmith-run-";

pub struct Staging {
    pub folder: PathBuf,
    /// Held for as long as the run lives; a staging folder whose lock is free is a leftover.
    _lock: File,
    own: TempDir,
    _made: Made,
}

/// The folders that had to be made, which a failed run removes again.
struct Made(Vec<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        // Only an empty folder can be removed this way.
        let _ = self.0.iter().try_for_each(fs::remove_dir);
    }
}

impl Staging {
    pub fn new(folder: &Path) -> io::Result<Staging> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let missing =
            folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists());
        let made = Made(missing.map(Path::to_owned).collect());
        fs::create_dir_all(folder)?;
        let own = tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder)?;
        // Named only once it is locked, so that no other run takes this one for dead.
        let lock = File::create(own.path().join("starting"))?;
        lock.lock()?;
        fs::rename(own.path().join("starting"), own.path().join("lock"))?;
        fs::create_dir(own.path().join("new"))?;
        Ok(Staging { folder: folder.to_owned(), _lock: lock, own, _made: made })
    }

    /// Where the run builds the file `name`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.own.path().join("new").join(name)
    }

    /// Removes what dead runs left. With `undo`, which needs the folder's lock, also their
    /// half-done swaps.
    pub fn clear_leftovers(&self, undo: bool) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let run = entry.path();
            if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                continue;
            }
            let is_old = || {
                entry
                    .metadata()
                    .and_then(|it| it.modified())
                    .is_ok_and(|it| it.elapsed().is_ok_and(|age| age.as_secs() > 60))
            };
            let is_dead = File::open(run.join("lock")).map_or_else(
                |error| error.kind() == io::ErrorKind::NotFound && is_old(),
                |lock| lock.try_lock().is_ok(),
            );
            if is_dead && (undo || !run.join("journal").exists()) {
                roll_back(&run, &self.folder)?;
                // Another run may be clearing it too.
                let _ = fs::remove_dir_all(&run);
            }
        }
        Ok(())
    }

    /// Whether another run is building the file `name` too.
    pub fn has_rival(&self, name: &Path) -> io::Result<bool> {
        let is_rival = |run: &fs::DirEntry| {
            Some(&*run.file_name()) != self.own.path().file_name()
                && run.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && run.path().join("new").join(name).exists()
        };
        Ok(fs::read_dir(&self.folder)?.flatten().any(|run| is_rival(&run)))
    }

    /// Puts one file in place, in one step.
    pub fn replace(&self, name: impl AsRef<Path>) -> io::Result<()> {
        let target = self.folder.join(&name);
        keep_permissions(&target, &self.path(&name))?;
        fs::rename(self.path(name), target)?;
        sync_folder(&self.folder)
    }

    /// Replaces the files `old` by the staged files `new`. The caller holds the folder's lock.
    pub fn swap(&mut self, old: &[String], new: &[String]) -> io::Result<()> {
        let run = self.own.path().to_owned();
        let attempt = || {
            new.iter()
                .try_for_each(|name| keep_permissions(&self.folder.join(name), &self.path(name)))?;
            fs::create_dir(run.join("old"))?;
            fs::write(run.join("journal"), new.join("\n"))?;
            for name in old.iter().filter(|name| self.folder.join(name).symlink_metadata().is_ok())
            {
                fs::rename(self.folder.join(name), run.join("old").join(name))?;
            }
            new.iter().try_for_each(|name| fs::rename(self.path(name), self.folder.join(name)))?;
            sync_folder(&self.folder)?;
            fs::remove_file(run.join("journal"))
        };
        let swapped = attempt();
        if swapped.is_err() && roll_back(&run, &self.folder).is_err() {
            // It holds the only copy of the old files; the next run will put them back.
            self.own.disable_cleanup(true);
        }
        swapped
    }
}

fn roll_back(run: &Path, folder: &Path) -> io::Result<()> {
    let Ok(journal) = fs::read_to_string(run.join("journal")) else { return Ok(()) };
    for name in journal
        .lines()
        .filter(|name| !run.join("new").join(name).exists() && folder.join(name).exists())
    {
        fs::rename(folder.join(name), run.join("new").join(name))?;
    }
    for entry in fs::read_dir(run.join("old"))? {
        let entry = entry?;
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    fs::remove_file(run.join("journal"))
}

/// A file that was made private stays private when it is replaced.
fn keep_permissions(old: &Path, new: &Path) -> io::Result<()> {
    fs::metadata(old).map_or(Ok(()), |old| fs::set_permissions(new, old.permissions()))
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Other systems cannot open a folder as a file.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
