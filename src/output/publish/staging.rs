//! A hidden folder beside the target in which a run builds its files, and the swap that puts them
//! in place.
//!
//! The swap moves every old file out before it moves any new one in, so the two are never seen
//! together. A journal lets a failure, or the next run after a crash, put the old ones back.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::disk::{self, Access};

const PREFIX: &str = ".rowsmith-run-";
/// Lists the files that Rowsmith wrote in a folder. It changes with them, in the same swap.
pub const MANIFEST: &str = ".rowsmith";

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
        disk::create_private_folder(&own.path().join("new"))?;
        Ok(Staging { folder: folder.to_owned(), _lock: lock, own, _made: made })
    }

    /// Where the run builds the file `name`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.own.path().join("new").join(name)
    }

    /// Locks the folder, and undoes any swap that a dead run left half done.
    pub fn lock_manifest(&self) -> io::Result<Manifest> {
        let path = self.folder.join(MANIFEST);
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let manifest = Manifest(file);
        // Only a run that has this lock has a journal, so any other that has one is dead.
        for run in self.other_runs()? {
            roll_back(&run, &self.folder, &manifest)?;
        }
        self.clear_leftovers()?;
        Ok(manifest)
    }

    /// Removes what dead runs left, apart from swaps that are still to be undone.
    pub fn clear_leftovers(&self) -> io::Result<()> {
        for run in self.other_runs()? {
            if is_dead(&run)? && !run.join("journal").exists() {
                // Another run may be clearing it too.
                let _ = fs::remove_dir_all(&run);
            }
        }
        Ok(())
    }

    fn other_runs(&self) -> io::Result<Vec<PathBuf>> {
        let mut runs = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            if name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && Some(&*name) != self.own.path().file_name()
            {
                runs.push(self.folder.join(name));
            }
        }
        Ok(runs)
    }

    /// Whether another run is building the file `name` too.
    pub fn has_rival(&self, name: &Path) -> io::Result<bool> {
        for run in self.other_runs()? {
            if run.join("new").join(name).exists() && !is_dead(&run)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts one file in place, in one step. An error means that the old one is still there.
    pub fn replace(&self, name: impl AsRef<Path>) -> io::Result<Doubt> {
        let target = self.folder.join(&name);
        if let Some(access) = Access::of(&target) {
            access.give_to(&self.path(&name))?;
        }
        fs::rename(self.path(name), target)?;
        Ok(disk::sync_folder(&self.folder).err())
    }

    /// Replaces the files `old` by the staged files `new`, and the manifest's text by `listing`.
    /// An error means that the old files are back, or will be.
    pub fn swap(
        &mut self,
        old: &[String],
        new: &[String],
        manifest: &Manifest,
        listing: &[u8],
    ) -> io::Result<Doubt> {
        let run = self.own.path().to_owned();
        let swapped = self.swap_under_journal(old, new, manifest, listing);
        if swapped.is_err() && roll_back(&run, &self.folder, manifest).is_err() {
            // It holds the only copy of the old files; the next run will put them back.
            self.own.disable_cleanup(true);
        }
        swapped?;
        // A journal that came back after a power cut would undo a run that was reported as done.
        Ok(disk::sync_folder(&run).err())
    }

    fn swap_under_journal(
        &self,
        old: &[String],
        new: &[String],
        manifest: &Manifest,
        listing: &[u8],
    ) -> io::Result<()> {
        let run = self.own.path();
        // A table that is new to a private set is private too.
        let narrowest = Access::narrowest(old.iter().map(|name| self.folder.join(name)));
        for name in new {
            if let Some(access) = Access::of(&self.folder.join(name)).or(narrowest.clone()) {
                access.give_to(&self.path(name))?;
            }
        }
        disk::create_private_folder(&run.join("old"))?;
        write_synced(&run.join("manifest"), &manifest.read()?)?;
        // A journal that was cut short names too few files, but then none has been moved.
        write_synced(&run.join("journal"), new.join("\n").as_bytes())?;
        disk::sync_folder(run)?;
        for name in old {
            fs::rename(self.folder.join(name), run.join("old").join(name))?;
        }
        for name in new {
            fs::rename(self.path(name), self.folder.join(name))?;
        }
        manifest.write(listing)?;
        disk::sync_folder(&self.folder)?;
        fs::remove_file(run.join("journal"))
    }
}

/// The manifest, locked. It is read and written in place through this one handle, since Windows
/// and SMB let no other touch a locked file.
pub struct Manifest(File);

impl Manifest {
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (&self.0, Vec::new());
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = &self.0;
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        disk::sync(file)
    }
}

/// Why the disk may not have a target that is in place already.
pub type Doubt = Option<io::Error>;

fn is_dead(run: &Path) -> io::Result<bool> {
    // NFS gives an exclusive lock only to a handle that may write.
    match File::options().read(true).write(true).open(run.join("lock")) {
        Ok(lock) => match lock.try_lock() {
            Ok(()) => Ok(true),
            Err(fs::TryLockError::WouldBlock) => Ok(false),
            Err(fs::TryLockError::Error(error)) => Err(error),
        },
        // It is starting, unless it has been for long.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let age = run.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
            Ok(matches!(age, Ok(Ok(age)) if age.as_secs() > 60))
        }
        // It is another user's, who alone can clear it.
        Err(_) => Ok(false),
    }
}

fn roll_back(run: &Path, folder: &Path, manifest: &Manifest) -> io::Result<()> {
    if !run.join("journal").exists() {
        return Ok(());
    }
    let journal = fs::read_to_string(run.join("journal"))?;
    for name in journal.lines() {
        if !run.join("new").join(name).exists() && folder.join(name).exists() {
            fs::rename(folder.join(name), run.join("new").join(name))?;
        }
    }
    for entry in fs::read_dir(run.join("old"))? {
        let entry = entry?;
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    if let Ok(listing) = fs::read(run.join("manifest")) {
        manifest.write(&listing)?;
    }
    fs::remove_file(run.join("journal"))
}

fn write_synced(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(file)?;
    file.write_all(bytes)?;
    disk::sync(&file)
}
