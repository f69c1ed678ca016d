//! Lets a stream that comes once be read again, through a private temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

use super::ByteStream;
use crate::base::sync::lock;

/// Small streams never touch the disk.
const IN_MEMORY: usize = 64 << 10;

pub struct Spool(Mutex<State>);

struct State {
    /// `None` once it has ended.
    stream: Option<ByteStream>,
    failure: Option<String>,
    copy: SpooledTempFile,
    copied: u64,
    taken: u64,
}

impl Spool {
    pub fn new(stream: ByteStream) -> Arc<Spool> {
        let copy = SpooledTempFile::new(IN_MEMORY);
        Arc::new(Spool(Mutex::new(State {
            stream: Some(stream),
            failure: None,
            copy,
            copied: 0,
            taken: 0,
        })))
    }

    pub fn reader(self: &Arc<Spool>, keep: bool) -> ByteStream {
        Box::new(SpoolReader { spool: self.clone(), at: 0, keep })
    }
}

struct SpoolReader {
    spool: Arc<Spool>,
    at: u64,
    keep: bool,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let state = &mut *lock(&self.spool.0);
        let count = if self.at < state.copied {
            state.copy.seek(SeekFrom::Start(self.at))?;
            state.copy.read(buffer)?
        } else if let Some(failure) = &state.failure {
            return Err(io::Error::other(failure.clone()));
        } else if self.at < state.taken {
            return Err(io::Error::other("the stream was read already"));
        } else {
            // A second reader must not take a failed stream for a complete one.
            let failed = |error: &io::Error| {
                (error.kind() != io::ErrorKind::Interrupted).then(|| error.to_string())
            };
            state.take(buffer, self.keep).inspect_err(|error| state.failure = failed(error))?
        };
        self.at += count as u64;
        Ok(count)
    }
}

impl State {
    fn take(&mut self, buffer: &mut [u8], keep: bool) -> io::Result<usize> {
        let count = self.stream.as_mut().map_or(Ok(0), |stream| stream.read(buffer))?;
        if count == 0 && !buffer.is_empty() {
            self.stream = None;
        }
        self.taken += count as u64;
        if keep {
            self.copy.seek(SeekFrom::End(0))?;
            self.copy.write_all(&buffer[..count])?;
            self.copied = self.taken;
        }
        Ok(count)
    }
}
