//! Lets a stream that comes once be read again.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use super::ByteStream;
use crate::base::spill::Spill;
use crate::base::sync::lock;

/// Small streams never touch the disk.
const IN_MEMORY_BYTES: usize = 64 << 10;

pub struct Spool(Mutex<SpoolState>);

struct SpoolState {
    stream: Inflow,
    /// The start of the stream, without gaps. It is never longer than `taken`.
    copy: Spill,
    /// How many bytes the stream has given.
    taken: u64,
}

enum Inflow {
    Open(ByteStream),
    Ended,
    /// Remembered, so that a second reader does not take a failed stream for a complete one.
    Failed(String),
}

impl Spool {
    pub fn new(stream: ByteStream) -> Arc<Spool> {
        let copy = Spill::new(IN_MEMORY_BYTES);
        Arc::new(Spool(Mutex::new(SpoolState { stream: Inflow::Open(stream), copy, taken: 0 })))
    }

    /// Reads from the start. Only if `keep` can a later reader have what this one takes.
    pub fn reader(self: &Arc<Spool>, keep: bool) -> ByteStream {
        Box::new(SpoolReader { spool: self.clone(), position: 0, keep })
    }
}

struct SpoolReader {
    spool: Arc<Spool>,
    /// How many bytes this reader has given. Never more than the stream has.
    position: u64,
    keep: bool,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut state = lock(&self.spool.0);
        assert!(self.position <= state.taken);
        let mut copied = self.position..state.copy.length();
        let count = if !copied.is_empty() {
            state.copy.read(&mut copied, buffer)?
        } else if let Inflow::Failed(failure) = &state.stream {
            return Err(io::Error::other(failure.clone()));
        } else if self.position < state.taken {
            return Err(io::Error::other("the stream was read already"));
        } else {
            let taken = state.take(buffer, self.keep);
            if let Err(error) = &taken
                && error.kind() != io::ErrorKind::Interrupted
            {
                state.stream = Inflow::Failed(error.to_string());
            }
            taken?
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl SpoolState {
    /// Reads bytes that no reader has had yet.
    fn take(&mut self, buffer: &mut [u8], keep: bool) -> io::Result<usize> {
        let Inflow::Open(stream) = &mut self.stream else { return Ok(0) };
        let count = stream.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            self.stream = Inflow::Ended;
        }
        let has_no_gap = self.copy.length() == self.taken;
        self.taken += count as u64;
        if keep && has_no_gap {
            self.copy.append(&buffer[..count])?;
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(spool: &Arc<Spool>, keep: bool) -> Result<String, String> {
        io::read_to_string(spool.reader(keep)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_stream_can_be_read_again_only_if_it_was_kept() {
        for (keep, second) in [(true, Ok("abc")), (false, Err("the stream was read already"))] {
            let spool = Spool::new(Box::new(&b"abc"[..]));
            assert_eq!(read(&spool, keep).as_deref(), Ok("abc"));
            assert_eq!(read(&spool, keep).as_deref().map_err(String::as_str), second);
        }
    }

    #[test]
    fn every_reader_meets_the_failure() {
        struct Cut;
        impl Read for Cut {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::Error::other("cut"))
            }
        }
        let spool = Spool::new(Box::new(b"abc".chain(Cut)));
        assert_eq!(read(&spool, true), Err("cut".to_owned()));
        assert_eq!(read(&spool, true), Err("cut".to_owned()));
    }
}
