//! A piece of an input that can be parsed without the rest.

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Location, Position};
use crate::value::Kind;

pub struct Chunk {
    pub source: Arc<str>,
    pub bytes: Vec<u8>,
    pub(super) range: Range<usize>,
    /// Where the bytes from each offset onwards are in the source.
    pub(super) pieces: Vec<(usize, Position)>,
    pub(super) cut: Cut,
    /// What records here may need from elsewhere in the input, as one JSON value: the parts of
    /// a large document that absolute paths read, or the first line of JSON Lines.
    pub context: Option<Arc<Chunk>>,
    /// How many bytes of the input this chunk accounts for.
    pub size: u64,
    /// Whether it is the input's first.
    pub first: bool,
}

pub(super) enum Cut {
    /// Whole documents. `lines` says that the input is JSON Lines.
    Documents { lines: bool },
    /// Members of the innermost of these containers, and then the comma or bracket after them.
    /// `kept` says that they are in the skeleton too.
    Members { spine: Vec<Level>, kept: bool },
    /// Ends a large document: those of its members that are read outside any record.
    Skeleton,
}

/// A container that is larger than a chunk.
#[derive(Clone, Debug)]
pub struct Level {
    pub kind: Kind,
    /// Its own key in the container around it.
    pub key: String,
    /// How many of its members are complete.
    pub members: u32,
}

impl Chunk {
    /// Whether it holds members from inside a large document.
    pub fn is_part_of_document(&self) -> bool {
        matches!(self.cut, Cut::Members { .. })
    }

    /// Whether it is the last part of a large document.
    pub fn ends_large_document(&self) -> bool {
        matches!(self.cut, Cut::Skeleton)
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }

    /// The place in the source of the byte `offset` bytes into `text()`.
    pub fn locate_own(&self, offset: usize) -> Location {
        self.locate(&self.bytes, self.range.start + offset)
    }

    /// The place in the source of the byte at `offset`. `text` is this chunk's bytes.
    pub fn locate(&self, text: &[u8], offset: usize) -> Location {
        let offset = offset.clamp(self.range.start, self.range.end);
        let piece = self.pieces.partition_point(|(start, _)| *start <= offset).max(1) - 1;
        let (start, position) = self.pieces[piece];
        let end = self.pieces.get(piece + 1).map_or(self.range.end, |(end, _)| *end);
        Location::within(&self.source, position, &text[start..end], offset - start)
    }
}
