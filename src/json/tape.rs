//! One parsed record as a flat list of tokens over its own text. The buffers are reused, so
//! parsing allocates nothing per value.

use std::ops::Range;

use foldhash::HashMap;

use super::PADDING;
use super::parse::{self, Parser};
use super::syntax::Syntax;
use crate::value::Kind;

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
        Span { start: self.start + range.start as u32, len: range.len() as u32 }
    }
}

pub mod flag {
    /// A plain value, not null, that nothing has read yet.
    pub const UNREAD: u8 = 1;
    pub const ESCAPED_KEY: u8 = 2;
    /// A container that is larger than a chunk, so only one of its members is here.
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

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub key: Span,
    /// A string's text has no quotes. For a partial container, `len` is how many members came
    /// before the one that is here.
    pub text: Span,
    /// The token after this one and everything inside it.
    pub next: u32,
    pub kind: Kind,
    pub flags: u8,
    /// One more than the number of the transaction that has this as an item; otherwise 0.
    pub owner: u16,
}

#[derive(Default)]
pub struct Tape {
    /// The source's bytes, then text that was derived from them.
    pub text: Vec<u8>,
    pub tokens: Vec<Token>,
    /// How many lone surrogates became U+FFFD.
    pub replaced: u64,
    /// For each opened string, the token of the value inside it.
    opened: HashMap<u32, u32>,
    /// The same pairs the other way round, in the order of the values inside.
    origins: Vec<(u32, u32)>,
    scratch: Vec<u8>,
}

/// The tokens directly inside a container.
#[derive(Clone, Copy)]
pub struct Children {
    at: u32,
    end: u32,
}

impl Children {
    /// Takes the tape for each step, so that the caller may change it in between.
    #[inline(always)]
    pub fn next(&mut self, tape: &Tape) -> Option<u32> {
        let own = self.at;
        (own < self.end).then(|| {
            self.at = tape[own].next;
            own
        })
    }
}

impl std::ops::Index<u32> for Tape {
    type Output = Token;

    #[inline(always)]
    fn index(&self, token: u32) -> &Token {
        &self.tokens[token as usize]
    }
}

impl std::ops::IndexMut<u32> for Tape {
    #[inline(always)]
    fn index_mut(&mut self, token: u32) -> &mut Token {
        &mut self.tokens[token as usize]
    }
}

impl Tape {
    pub fn keep_tokens(&mut self, count: usize) {
        self.tokens.truncate(count);
        if !self.origins.is_empty() {
            self.opened.clear();
            self.origins.clear();
            self.tokens.iter_mut().for_each(|token| token.flags &= !flag::OPENED);
        }
    }

    /// Adds tokens for what `parse` finds in the text before `end`.
    pub(super) fn parse(
        &mut self,
        end: usize,
        parse: impl FnOnce(&mut Parser) -> Result<usize, Syntax>,
    ) -> Result<usize, Syntax> {
        let first = self.tokens.len();
        let mut parser =
            Parser { text: &self.text[..end], tokens: &mut self.tokens, escaped_keys: false };
        let after = parse(&mut parser)?;
        if parser.escaped_keys {
            for token in first as u32..self.tokens.len() as u32 {
                if self[token].flags & flag::ESCAPED_KEY != 0 {
                    self[token].key = self.unescape(self[token].key);
                }
            }
        }
        Ok(after)
    }

    /// Parses `text` as exactly one value, and gives its token.
    pub fn parse_whole(&mut self, text: Span) -> Option<u32> {
        let (first, end) = (self.tokens.len(), text.range().end);
        let start = parse::skip_space(&self.text[..end], text.start as usize);
        match self.parse(end, |parser| parser.item(start, 0)) {
            Ok(after) if parse::skip_space(&self.text[..end], after) == end => Some(first as u32),
            _ => {
                self.tokens.truncate(first);
                None
            }
        }
    }

    /// The value held in the string `token`, if that is JSON.
    pub fn open(&mut self, token: u32) -> Option<u32> {
        if let Some(inside) = self.inside(token) {
            return Some(inside);
        }
        let text = self.plain(token);
        let inside = self.parse_whole(text)?;
        self[token].flags |= flag::OPENED;
        self.opened.insert(token, inside);
        self.origins.push((inside, token));
        Some(inside)
    }

    /// The value inside `token`, if it was opened.
    pub fn inside(&self, token: u32) -> Option<u32> {
        (self[token].flags & flag::OPENED != 0).then(|| self.opened[&token])
    }

    /// Where `token` starts in the source's bytes; for a value inside a string, where that does.
    pub fn offset(&self, token: u32) -> usize {
        match self.origins.iter().rfind(|(inside, _)| *inside <= token) {
            Some((_, string)) => self.offset(*string),
            None => self.raw(token).start as usize,
        }
    }

    #[inline(always)]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    #[inline(always)]
    pub fn key(&self, token: u32) -> &[u8] {
        self.bytes(self[token].key)
    }

    #[inline(always)]
    pub fn children(&self, token: u32) -> Children {
        Children { at: token + 1, end: self[token].next }
    }

    pub fn each_child(&self, token: u32) -> impl Iterator<Item = u32> {
        let mut children = self.children(token);
        std::iter::from_fn(move || children.next(self))
    }

    pub fn is_empty_container(&self, token: u32) -> bool {
        self[token].kind.is_container() && self[token].next == token + 1
    }

    /// How many members of the container come before those on this tape.
    #[inline]
    pub fn members_before(&self, token: u32) -> u32 {
        if self[token].flags & flag::PARTIAL != 0 { self[token].text.len } else { 0 }
    }

    /// The value as the source spells it, with a string's quotes.
    pub fn raw(&self, token: u32) -> Span {
        let Token { text, kind, .. } = self[token];
        if kind.is_string() { Span { start: text.start - 1, len: text.len + 2 } } else { text }
    }

    /// The text of a plain value, with escapes resolved.
    #[inline]
    pub fn plain(&mut self, token: u32) -> Span {
        let Token { text, kind, .. } = self[token];
        if kind == Kind::EscapedString { self.unescape(text) } else { text }
    }

    /// The value as JSON without white space.
    pub fn compact(&mut self, token: u32) -> Span {
        let raw = self.raw(token);
        if !self[token].kind.is_container() {
            return raw;
        }
        let (mut in_string, mut escaped) = (false, false);
        self.derive(raw, |raw, out| {
            out.extend(raw.iter().filter(|byte| {
                in_string ^= **byte == b'"' && !escaped;
                escaped = !escaped && **byte == b'\\';
                in_string || **byte > b' '
            }));
        })
    }

    fn unescape(&mut self, raw: Span) -> Span {
        let mut replaced = 0;
        let text = self.derive(raw, |raw, out| replaced = parse::unescape(raw, out));
        self.replaced += replaced;
        text
    }

    /// Appends what `write` makes of the text at `from`.
    pub fn derive(&mut self, from: Span, write: impl FnOnce(&[u8], &mut Vec<u8>)) -> Span {
        self.scratch.clear();
        write(&self.text[from.range()], &mut self.scratch);
        append(&mut self.text, &self.scratch)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Span {
        append(&mut self.text, bytes)
    }

    /// Marks the value and everything in it as read.
    pub fn mark_read(&mut self, token: u32) {
        for inner in token..self[token].next {
            self[inner].flags &= !flag::UNREAD;
            if let Some(inside) = self.inside(inner) {
                self.mark_read(inside);
            }
        }
    }

    /// Lets every array that a header gave keys to read as an object, by the last header's keys.
    pub fn show_headed_as_objects(&mut self) {
        for token in &mut self.tokens {
            if token.flags & flag::HEADED != 0 {
                token.kind = Kind::Object;
            }
        }
    }

    #[inline]
    pub fn has_unread(&self, token: u32) -> bool {
        let tokens = token..self[token].next;
        let flags = self.tokens[tokens.start as usize..tokens.end as usize]
            .iter()
            .fold(0, |all, it| all | it.flags);
        flags & flag::UNREAD != 0
            || (flags & flag::OPENED != 0
                && tokens.filter_map(|it| self.inside(it)).any(|it| self.has_unread(it)))
    }

    pub(super) fn pad(&mut self) {
        self.text.extend_from_slice(&[b' '; PADDING]);
    }
}

fn append(text: &mut Vec<u8>, bytes: &[u8]) -> Span {
    let start = text.len();
    text.extend_from_slice(bytes);
    Span::new(start, text.len())
}
