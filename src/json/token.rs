//! One parsed value: where its key and text are, and what has been found out about it.

use std::num::NonZeroU16;
use std::ops::Range;

use crate::value::Kind;

/// Spare bytes after a text, so that vector loads may run past its end.
pub const PADDING: usize = 32;

/// A piece of a tape's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub const EMPTY: Span = Span { start: 0, len: 0 };

    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, len: (end - start) as u32 }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// The part at `range` within this span.
    pub fn part(self, range: Range<usize>) -> Span {
        debug_assert!(range.end <= self.len as usize);
        Span { start: self.start + range.start as u32, len: range.len() as u32 }
    }
}

pub mod flag {
    /// A plain value, not null, that nothing has read yet.
    pub const UNREAD: u8 = 1;
    pub const ESCAPED_KEY: u8 = 2;
    /// A container that is larger than a chunk, so only some of its members are here.
    pub const PARTIAL: u8 = 4;
    /// A later member has the same key.
    pub const SHADOWED: u8 = 8;
    /// An array that a path takes items from by position.
    pub const POSITIONAL: u8 = 16;
    /// A string that `json()` has parsed.
    pub const OPENED: u8 = 32;
    /// An array that a header has given keys to.
    pub const HEADED: u8 = 64;
}

/// The index of the transaction that has a value as an item. It takes two bytes even as an
/// `Option`, which keeps a token at 24.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(NonZeroU16);

impl Owner {
    pub fn new(transaction: usize) -> Owner {
        let index = u16::try_from(transaction).expect("a project has far fewer transactions");
        Owner(NonZeroU16::MIN.saturating_add(index))
    }

    pub fn transaction(self) -> usize {
        usize::from(self.0.get() - 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// Empty unless the value is a member of an object.
    pub key: Span,
    /// A string's text has no quotes. A container that opened in an earlier chunk has none.
    pub text: Span,
    /// The token after this one and everything inside it.
    pub next: u32,
    pub kind: Kind,
    pub flags: u8,
    pub owner: Option<Owner>,
}

impl Token {
    #[inline(always)]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether it stands for a container that the cutter has opened around the chunk's members.
    pub fn is_opened_earlier(&self) -> bool {
        self.has(flag::PARTIAL) && self.text.len == 0
    }

    /// Whether it is a string, a number or a boolean.
    pub fn is_value(&self) -> bool {
        !self.kind.is_container() && self.kind != Kind::Null
    }
}
