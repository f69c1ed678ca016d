//! Cuts one input into chunks at record boundaries, inside one giant array too.
//!
//! A document that fits a chunk is passed on whole. A larger one is opened: its members go out
//! in runs, a member that is itself too large is opened in turn unless the guide needs it whole,
//! and the document ends with its skeleton.

use std::io::Read;
use std::sync::Arc;

use super::boundaries::{Between, boundaries, last_line_boundary, last_loose_line_boundary};
use super::chunk::{Chunk, Cut, Level};
use super::lines;
use super::outer_values::Skeleton;
use super::plan::{Guide, Place, Relation};
use crate::base::error::{Error, Location, Position, Result};
use crate::base::limits;
use crate::json::parse::{self, skip_space};
use crate::json::syntax::Fault;
use crate::json::{PADDING, starts_reject};
use crate::value::Kind;

/// How far the cutter looks for a key and the start of its value, however small chunks are.
const PEEK_BYTES: usize = 1024;

pub struct Cutter {
    source: Arc<str>,
    reader: Box<dyn Read + Send>,
    guide: Arc<Guide>,
    chunk_bytes: usize,
    buffer: Vec<u8>,
    /// The first byte of `buffer` that is not yet cut, and its place in the input.
    at: usize,
    position: Position,
    ended: bool,
    /// The input's first line, if that is a whole document.
    first_line: Option<Arc<Chunk>>,
    lines: bool,
    /// How much of the input the chunks so far account for; `None` before the first.
    accounted: Option<u64>,
    spine: Vec<Level>,
    /// Where the last comma was, if a member must follow.
    comma: Option<Location>,
    after_member: bool,
    skeleton: Skeleton,
    document_start: u64,
}

impl Cutter {
    pub fn new(
        source: Arc<str>,
        reader: Box<dyn Read + Send>,
        guide: Arc<Guide>,
        chunk_bytes: usize,
    ) -> Cutter {
        Cutter {
            source,
            reader,
            guide,
            chunk_bytes,
            buffer: Vec::new(),
            at: 0,
            position: Position::START,
            ended: false,
            first_line: None,
            lines: false,
            accounted: None,
            spine: Vec::new(),
            comma: None,
            after_member: false,
            skeleton: Skeleton::default(),
            document_start: 0,
        }
    }

    /// The offset of the large document that is being cut.
    pub fn document_start(&self) -> u64 {
        self.document_start
    }

    pub fn first_line(&self) -> Option<Arc<Chunk>> {
        self.first_line.clone()
    }

    /// The next chunk. `spare` is a buffer to reuse.
    pub fn next(&mut self, spare: &mut Vec<u8>) -> Result<Option<Chunk>> {
        loop {
            self.skip_space()?;
            let chunk = match self.spine.last() {
                None if self.window(1).is_empty() => {
                    // JSON Lines may have no line, but JSON must have a value.
                    if self.accounted.is_none() && !lines::is_named_as_lines(&self.source) {
                        return Err(
                            Error::new("the input is empty, so it is not JSON").at(self.here())
                        );
                    }
                    return Ok(None);
                }
                None => self.documents(spare)?,
                Some(level) => self.inside(closing(level.kind), spare)?,
            };
            if chunk.is_some() {
                return Ok(chunk);
            }
        }
    }

    /// Reads ahead through the document at `offset`. A value that has come is not final before
    /// the end: its key may come again, or it may be null and give way to another choice.
    pub fn skeleton_at(&mut self, offset: u64) -> Result<Chunk> {
        while self.position.offset < offset && self.fill(self.chunk_bytes)? > 0 {
            self.consume(self.window((offset - self.position.offset) as usize).len());
        }
        self.spine.clear();
        self.skeleton = Skeleton::default();
        let mut spare = Vec::new();
        while let Some(chunk) = self.next(&mut spare)? {
            if !chunk.is_part_of_document() {
                return Ok(chunk);
            }
            spare = chunk.bytes;
        }
        self.skeleton.close_to(0);
        Ok(self.take_skeleton())
    }

    fn documents(&mut self, spare: &mut Vec<u8>) -> Result<Option<Chunk>> {
        if self.accounted.is_none() {
            self.recognise_lines()?;
        }
        if self.lines
            && self.guide.whole_lines
            && let Some(length) = self.whole_lines()?
        {
            return Ok(Some(self.emit(length, length, Cut::Documents { lines: true }, spare)));
        }
        let mut size = self.chunk_bytes;
        let length = loop {
            let available = self.fill(size)?;
            let window = self.window(size);
            if available < size {
                break available;
            }
            if let Some(end) = last_line_boundary(window) {
                break end;
            }
            let found = boundaries(window, Between::Documents, size > self.chunk_bytes);
            if let Some(last) = found.close.or(found.last) {
                break last + 1;
            }
            if size == self.opening_size() && self.open()? {
                return Ok(None);
            }
            size = self.grown(size)?;
        };
        Ok(Some(self.emit(length, length, Cut::Documents { lines: self.lines }, spare)))
    }

    /// The length of about a chunk of lines. `None` if the next line is past the limit.
    fn whole_lines(&mut self) -> Result<Option<usize>> {
        let mut size = self.chunk_bytes;
        loop {
            let available = self.fill(size)?;
            if available < size {
                return Ok(Some(available));
            }
            let end = last_loose_line_boundary(self.window(size));
            if end.is_some() || size >= limits::LINE_BYTES {
                return Ok(end);
            }
            size = (size * 2).min(limits::LINE_BYTES);
        }
    }

    fn recognise_lines(&mut self) -> Result<()> {
        let mut size = self.chunk_bytes.max(PEEK_BYTES);
        while self.fill(size)? == size
            && self.guide.whole_lines
            && size < limits::LINE_BYTES
            && !lines::is_enough_to_tell(self.window(size))
        {
            size = (size * 2).min(limits::LINE_BYTES);
        }
        let found = lines::recognise(self.window(size), self.ended, &self.source);
        let first_line = found.first.map(<[u8]>::to_vec);
        self.lines = found.is_lines;
        self.first_line = first_line.map(|bytes| {
            let (source, pieces, cut) =
                (self.source.clone(), vec![(0, self.position)], Cut::Documents { lines: true });
            Arc::new(Chunk {
                source,
                range: 0..bytes.len(),
                bytes,
                pieces,
                cut,
                context: None,
                size: 0,
                first: true,
            })
        });
        Ok(())
    }

    /// Takes one step in the innermost open container.
    fn inside(&mut self, close: u8, spare: &mut Vec<u8>) -> Result<Option<Chunk>> {
        match self.window(1).first() {
            Some(byte) if *byte == close => {
                if let Some(comma) = self.comma.take() {
                    return Err(Fault::TrailingComma.explain(b",").at(comma));
                }
                return Ok(self.close());
            }
            Some(b',') if self.after_member => {
                self.comma = Some(self.here());
                self.after_member = false;
                self.consume(1);
                return Ok(None);
            }
            _ if self.after_member => {
                return Err(Fault::CommaOrClose(close)
                    .explain(self.window(PEEK_BYTES))
                    .at(self.here()));
            }
            _ => self.comma = None,
        }
        let mut size = self.chunk_bytes;
        loop {
            let available = self.fill(size)?;
            let (kept, limit) = self.alike_members(size)?;
            let found = boundaries(self.window(limit), Between::Members, size > self.chunk_bytes);
            let (length, count) = match (found.close, found.last) {
                (Some(close), _) => (close, found.count + 1),
                (None, Some(comma)) => (comma, found.count),
                (None, None) if available < size => (available, 1),
                (None, None) if size == self.opening_size() && self.open()? => return Ok(None),
                (None, None) => {
                    size = self.grown(size)?;
                    continue;
                }
            };
            if kept {
                self.keep(length)?;
            }
            let cut = Cut::Members { spine: self.spine.clone(), kept };
            self.finish_members(count)?;
            // The parser must see what ends the last member, to tell a number from a cut one.
            return Ok(Some(self.emit(length, self.window(length + 1).len(), cut, spare)));
        }
    }

    /// Whether the next member is kept, and how many of the next `size` bytes a run may take
    /// without mixing kept members with others.
    fn alike_members(&mut self, size: usize) -> Result<(bool, usize)> {
        if self.skeleton.depth() < self.spine.len() {
            return Ok((false, size));
        }
        self.fill(size + PEEK_BYTES)?;
        let (mut spine, mut start) = (self.spine.clone(), 0);
        loop {
            let kept = self.peek(start).is_none_or(|(key, kind, _)| {
                self.guide.kept(Place { spine: &spine, key: &key, kind }) != Relation::Outside
            });
            let end = boundaries(&self.window(size)[start..], Between::Members, true)
                .last
                .map(|comma| start + comma + 1);
            match end {
                _ if kept && start > 0 => return Ok((false, start)),
                Some(end) if !kept => start = end,
                _ => return Ok((kept, end.unwrap_or(size))),
            }
            spine.last_mut().into_iter().for_each(|level| level.members += 1);
        }
    }

    /// The key of the member `from` bytes on, its kind if it is a container, and its value's offset.
    fn peek(&self, from: usize) -> Option<(String, Option<Kind>, usize)> {
        let text = self.window(usize::MAX);
        let (mut key, mut at) = (Vec::new(), skip_space(text, from));
        if self.spine.last().is_some_and(|level| level.kind == Kind::Object) {
            let (raw, _, value) = parse::key(text, at).ok()?;
            parse::unescape(&text[raw.range()], &mut key);
            at = value;
        }
        let kind = match text.get(at)? {
            b'{' => Some(Kind::Object),
            b'[' => Some(Kind::Array),
            _ => None,
        };
        Some((String::from_utf8(key).ok()?, kind, at))
    }

    /// Goes into the next value, if it is a container that nothing needs whole.
    fn open(&mut self) -> Result<bool> {
        self.fill(PEEK_BYTES)?;
        // A line of a rejects file has its record in another place than the guide knows.
        if self.spine.is_empty() && starts_reject(self.window(PEEK_BYTES)) {
            return Ok(false);
        }
        let Some((key, Some(kind), bracket)) = self.peek(0) else { return Ok(false) };
        // An empty container would give no chunk, and so would seem not to be there.
        if self.window(usize::MAX)[bracket + 1..].trim_ascii_start().starts_with(&[closing(kind)]) {
            return Ok(false);
        }
        let place = Place { spine: &self.spine, key: &key, kind: Some(kind) };
        let kept = self.guide.kept(place);
        if kept.max(self.guide.records(place)) == Relation::Covers {
            return Ok(false);
        }
        if self.spine.len() == limits::NESTING {
            return Err(Fault::TooDeep.explain(b"").at(self.here()));
        }
        if self.spine.is_empty() {
            self.document_start = self.position.offset;
        }
        if self.spine.is_empty() || kept == Relation::Through {
            self.skeleton.add(
                self.spine.last(),
                &self.buffer[self.at..=self.at + bracket],
                self.position,
            );
            self.skeleton.enter(closing(kind));
            if kept == Relation::Outside {
                self.skeleton.close_to(0);
            }
        }
        self.spine.push(Level { kind, key, members: 0 });
        self.after_member = false;
        self.consume(bracket + 1);
        Ok(true)
    }

    fn keep(&mut self, length: usize) -> Result<()> {
        self.skeleton.add(
            self.spine.last(),
            &self.buffer[self.at..self.at + length],
            self.position,
        );
        if self.skeleton.text.len() > limits::RECORD_BYTES { Err(self.too_large()) } else { Ok(()) }
    }

    fn finish_members(&mut self, count: u32) -> Result<()> {
        self.after_member = true;
        let Some(level) = self.spine.last_mut() else { return Ok(()) };
        match level.members.checked_add(count).filter(|members| *members < u32::MAX) {
            Some(members) => level.members = members,
            None => {
                return Err(
                    Error::new("the list is past the limit of 4,294,967,294 items").at(self.here())
                );
            }
        }
        Ok(())
    }

    /// Leaves the innermost container. Gives the skeleton if that was the document.
    fn close(&mut self) -> Option<Chunk> {
        self.consume(1);
        self.spine.pop();
        self.skeleton.close_to(self.spine.len());
        self.after_member = true;
        if let Some(level) = self.spine.last_mut() {
            level.members = level.members.saturating_add(1);
            return None;
        }
        Some(self.take_skeleton())
    }

    fn take_skeleton(&mut self) -> Chunk {
        let Skeleton { text, pieces, .. } = std::mem::take(&mut self.skeleton);
        self.chunk(0..text.len(), text, pieces, Cut::Skeleton)
    }

    /// Cuts off `length` bytes, in a chunk that shows `shown` bytes.
    fn emit(&mut self, length: usize, shown: usize, cut: Cut, spare: &mut Vec<u8>) -> Chunk {
        let (mut start, position) = (self.at, self.position);
        self.consume(length);
        let mut bytes = std::mem::take(spare);
        bytes.clear();
        // Copy whichever is less: the chunk, or what was read beyond it.
        if length < self.buffer.len() - self.at {
            bytes.reserve(shown + PADDING);
            bytes.extend_from_slice(&self.buffer[start..start + shown]);
            start = 0;
        } else {
            bytes.extend_from_slice(&self.buffer[self.at..]);
            std::mem::swap(&mut bytes, &mut self.buffer);
            bytes.truncate(start + shown);
            self.at = 0;
        }
        self.chunk(start..start + shown, bytes, vec![(start, position)], cut)
    }

    fn chunk(
        &mut self,
        range: std::ops::Range<usize>,
        bytes: Vec<u8>,
        pieces: Vec<(usize, Position)>,
        cut: Cut,
    ) -> Chunk {
        let before = self.accounted.replace(self.position.offset);
        let size = self.position.offset - before.unwrap_or(0);
        Chunk {
            source: self.source.clone(),
            bytes,
            range,
            pieces,
            cut,
            context: None,
            size,
            first: before.is_none(),
        }
    }

    /// A container is cut up if it does not end within this many bytes.
    fn opening_size(&self) -> usize {
        self.chunk_bytes.max(self.guide.whole_bytes)
    }

    fn grown(&self, size: usize) -> Result<usize> {
        if size < self.opening_size() {
            Ok((size * 2).min(self.opening_size()))
        } else if size > limits::RECORD_BYTES {
            Err(self.too_large())
        } else {
            Ok((size * 2).min(limits::RECORD_BYTES + 1))
        }
    }

    fn too_large(&self) -> Error {
        Error::new("this record is past the limit of 1 GiB")
            .with_help("make a list inside it the entry point; if it is not that large, a quote or bracket in it is never closed")
            .at(self.here())
    }

    fn here(&self) -> Location {
        Location::within(&self.source, self.position, self.window(64), 0)
    }

    fn window(&self, size: usize) -> &[u8] {
        let rest = &self.buffer[self.at..];
        &rest[..rest.len().min(size)]
    }

    /// Reads until `size` bytes are at hand or the input ends. Gives how many are, up to `size`.
    fn fill(&mut self, size: usize) -> Result<usize> {
        let available = self.buffer.len() - self.at;
        if available < size && !self.ended {
            self.buffer.drain(..std::mem::take(&mut self.at));
            let wanted = size - available;
            self.buffer.reserve_exact(wanted + PADDING);
            let read = (&mut self.reader)
                .take(wanted as u64)
                .read_to_end(&mut self.buffer)
                .map_err(|error| match error.downcast::<Error>() {
                    Ok(own) => own,
                    Err(other) => Error::new(format!("cannot read {}: {other}", self.source)),
                })?;
            self.ended = read < wanted;
        }
        Ok(self.window(size).len())
    }

    fn skip_space(&mut self) -> Result<()> {
        loop {
            self.consume(skip_space(self.window(usize::MAX), 0));
            if !self.window(1).is_empty() || self.fill(self.chunk_bytes)? == 0 {
                return Ok(());
            }
        }
    }

    fn consume(&mut self, length: usize) {
        self.position = self.position.after(self.window(length));
        self.at += length;
    }
}

pub(super) fn closing(kind: Kind) -> u8 {
    if kind == Kind::Object { b'}' } else { b']' }
}
