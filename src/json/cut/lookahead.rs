//! The bytes of an input that have been read and not yet cut off.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, ErrorContext, Location, Position, Result};
use crate::base::spill::Spill;
use crate::json::parse::skip_space;
use crate::json::token::PADDING;

pub struct Lookahead {
    pub source: Arc<str>,
    reader: Box<dyn Read + Send>,
    /// Before `start` it has bytes that were consumed. They go at the next reading.
    buffer: Vec<u8>,
    start: usize,
    /// Where `buffer[start]` is in the input.
    position: Position,
    /// Once this is set, `buffer` has all the rest.
    has_ended: bool,
    /// While it is set, what is consumed is copied there. It has all before this index in `buffer`.
    copy: Option<(Spill, usize)>,
}

impl Lookahead {
    /// `position` is that of the reader's first byte.
    pub fn new(source: Arc<str>, reader: Box<dyn Read + Send>, position: Position) -> Lookahead {
        let buffer = Vec::new();
        Lookahead { source, reader, buffer, start: 0, position, has_ended: false, copy: None }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub fn here(&self) -> Location {
        Location::within(&self.source, self.position, self.ahead(64), 0)
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// All that is at hand.
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// The first `size` bytes of that, or fewer.
    pub fn ahead(&self, size: usize) -> &[u8] {
        let rest = self.rest();
        &rest[..rest.len().min(size)]
    }

    /// Reads until `size` bytes are at hand or the input ends. Gives how many are, up to `size`.
    pub fn fill(&mut self, size: usize) -> Result<usize> {
        if self.rest().len() < size && !self.has_ended {
            self.forget_consumed()?;
            let wanted = size - self.buffer.len();
            self.buffer.reserve_exact(wanted + PADDING);
            let read = (&mut self.reader).take(wanted as u64).read_to_end(&mut self.buffer);
            let read = read.map_err(|error| match error.downcast::<Error>() {
                Ok(own) => own,
                Err(other) => Error::new(format!("cannot read {}: {other}", self.source)),
            })?;
            self.has_ended = read < wanted;
        }
        Ok(self.ahead(size).len())
    }

    fn forget_consumed(&mut self) -> Result<()> {
        if let Some((spill, copied)) = &mut self.copy {
            spill.append(&self.buffer[*copied..self.start]).context(|| {
                format!("cannot keep a large record of {} in a temporary file", self.source)
            })?;
            *copied = 0;
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        Ok(())
    }

    pub fn consume(&mut self, length: usize) {
        self.position = self.position.after(&self.rest()[..length]);
        self.start += length;
    }

    /// Afterwards a byte is at hand, unless the input has ended. Reads `step` bytes at a time.
    pub fn skip_space(&mut self, step: usize) -> Result<()> {
        loop {
            self.consume(skip_space(self.rest(), 0));
            if !self.rest().is_empty() || self.fill(step)? == 0 {
                return Ok(());
            }
        }
    }

    /// Consumes `length` bytes. Gives a buffer, and where in it the first `shown` bytes are, which
    /// may be more. `spare` is a buffer to reuse.
    pub fn cut_off(
        &mut self,
        length: usize,
        shown: usize,
        mut spare: Vec<u8>,
    ) -> (Vec<u8>, Range<usize>) {
        assert!(self.copy.is_none(), "a record that is being copied is not cut");
        let start = self.start;
        self.consume(length);
        spare.clear();
        // Copy whichever is less: the chunk, or what was read beyond it.
        if length < self.rest().len() {
            spare.reserve(shown + PADDING);
            spare.extend_from_slice(&self.buffer[start..start + shown]);
            return (spare, 0..shown);
        }
        spare.extend_from_slice(self.rest());
        let mut bytes = std::mem::replace(&mut self.buffer, spare);
        self.start = 0;
        bytes.truncate(start + shown);
        (bytes, start..start + shown)
    }

    /// From here on, copies what is consumed into `spill`.
    pub fn start_copying(&mut self, spill: Spill) {
        assert!(self.copy.is_none(), "one record is copied at a time");
        self.copy = Some((spill, self.start));
    }

    pub fn stop_copying(&mut self) -> Result<()> {
        self.forget_consumed()?;
        self.copy = None;
        Ok(())
    }
}
