//! One output file, or a stream such as standard output.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crate::base::disk;
use crate::base::error::{ErrorContext, Result};

/// The disk is set to work after this many bytes, so that little is left for the final sync.
const SYNC_BYTES: usize = 4 << 20;

pub struct Sink {
    /// How errors name it.
    shown: String,
    writer: BufWriter<Outlet>,
}

enum Outlet {
    Stdout(io::Stdout),
    /// A named pipe or a device, which cannot be synced.
    Stream(File),
    File(SyncingFile),
    /// Opened for each write, where there are more tables than a process may have open files.
    Reopened(PathBuf),
}

/// A file that a helper thread syncs while it is being written.
struct SyncingFile {
    file: File,
    /// The bytes written since the last sync began.
    unsynced: usize,
    /// The last sync, until its result has been looked at.
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl SyncingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_idle = self.syncing.as_ref().is_none_or(JoinHandle::is_finished);
        if self.unsynced >= SYNC_BYTES && is_idle {
            self.join_helper()?;
            let handle = self.file.try_clone()?;
            self.syncing = Some(std::thread::spawn(move || disk::sync(&handle)));
            self.unsynced = 0;
        }
        let written = self.file.write(bytes)?;
        self.unsynced += written;
        Ok(written)
    }

    fn sync(&mut self) -> io::Result<()> {
        let synced = disk::sync(&self.file);
        let helped = self.join_helper();
        synced.and(helped)
    }

    /// A failed sync is reported once only, so the helper thread's result must not be lost.
    fn join_helper(&mut self) -> io::Result<()> {
        let Some(thread) = self.syncing.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Sink {
    pub fn stdout() -> Sink {
        Sink {
            shown: "standard output".into(),
            writer: BufWriter::new(Outlet::Stdout(io::stdout())),
        }
    }

    pub fn stream(path: &Path) -> Result<Sink> {
        let stream = File::options().write(true).open(path).cannot("write", path)?;
        Ok(Sink {
            shown: path.display().to_string(),
            writer: BufWriter::new(Outlet::Stream(stream)),
        })
    }

    /// Builds at `path` what will be the file `shown`.
    pub fn create(path: PathBuf, shown: &Path, keep_open: bool) -> Result<Sink> {
        let file = File::create_new(&path).cannot("write", shown)?;
        let outlet = if keep_open {
            Outlet::File(SyncingFile { file, unsynced: 0, syncing: None })
        } else {
            Outlet::Reopened(path)
        };
        Ok(Sink {
            shown: shown.display().to_string(),
            writer: BufWriter::with_capacity(16 << 10, outlet),
        })
    }

    /// Returns once everything is on the disk.
    pub fn finish(&mut self) -> io::Result<()> {
        self.flush()?;
        let synced = match self.writer.get_mut() {
            Outlet::Stdout(_) | Outlet::Stream(_) => Ok(()),
            Outlet::File(file) => file.sync(),
            Outlet::Reopened(path) => {
                File::options().append(true).open(path).and_then(|file| disk::sync(&file))
            }
        };
        synced.map_err(|error| self.named(error))
    }

    fn named(&self, error: io::Error) -> io::Error {
        // Only a reader of standard output, such as `head`, may stop early without a failure.
        let is_stdout = matches!(self.writer.get_ref(), Outlet::Stdout(_));
        let kind = if is_stdout { error.kind() } else { io::ErrorKind::Other };
        io::Error::new(kind, format!("cannot write {}: {error}", self.shown))
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Outlet::Stdout(stdout) => stdout.write(bytes),
            Outlet::Stream(stream) => stream.write(bytes),
            Outlet::Reopened(path) => File::options().append(true).open(path)?.write(bytes),
            Outlet::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Outlet::Stdout(stdout) => stdout.flush(),
            // These have no buffer of their own.
            Outlet::Stream(_) | Outlet::File(_) | Outlet::Reopened(_) => Ok(()),
        }
    }
}
