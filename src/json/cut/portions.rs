//! Parses a chunk one unit at a time, so that the tape stays small and in cache.
//!
//! A unit is a whole document, or one member of a large document. A member gets partial tokens
//! for the containers around it, so the same paths work from the root of either.

use super::chunk::{Chunk, Cut};
use super::cutter::closing;
use crate::base::error::Error;
use crate::json::parse::{byte, skip_space};
use crate::json::syntax::{Fault, Syntax};
use crate::json::tape::{Span, Tape, Token, flag};
use crate::value::Kind;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Document,
    /// `kept` says that it comes again in the skeleton.
    Member {
        kept: bool,
    },
    Skeleton,
}

/// A unit that is not JSON.
pub struct Broken {
    pub error: Error,
    /// In JSON Lines, the line; the units after it can still be read.
    pub line: Option<Span>,
}

pub struct Units<'a> {
    chunk: &'a Chunk,
    at: usize,
    done: bool,
    /// Where the text stops being UTF-8.
    valid_to: usize,
    /// The token of the chunk's context.
    pub context: Option<u32>,
    /// The token of each unit's root.
    pub root: u32,
    /// The partial tokens that come before the next member.
    spine: Vec<Token>,
}

impl<'a> Units<'a> {
    /// The chunk's bytes must have been moved to `tape.text`.
    pub fn new(chunk: &'a Chunk, tape: &mut Tape) -> Units<'a> {
        tape.keep_tokens(0);
        tape.pad();
        let context = chunk.context.as_ref().and_then(|context| {
            // A context that is broken is reported where its own bytes come.
            let text = tape.append(simdutf8::basic::from_utf8(context.text()).ok()?.as_bytes());
            tape.parse_whole(text)
        });
        let levels = if let Cut::Members { spine, .. } = &chunk.cut { &spine[..] } else { &[] };
        let spine = levels.iter().map(|level| Token {
            key: tape.append(level.key.as_bytes()),
            text: Span { start: chunk.range.start as u32, len: level.members },
            next: 0,
            kind: level.kind,
            flags: flag::PARTIAL,
            owner: 0,
        });
        let spine = spine.collect();
        let root = tape.tokens.len() as u32;
        let mut units =
            Units { chunk, at: chunk.range.start, done: false, valid_to: 0, context, root, spine };
        units.validate(tape);
        units
    }

    fn validate(&mut self, tape: &Tape) {
        let text = &tape.text[self.at..self.chunk.range.end];
        self.valid_to = self.at
            + simdutf8::compat::from_utf8(text).map_or_else(|it| it.valid_up_to(), str::len);
    }

    /// Replaces the last unit's tokens with those of the next.
    pub fn next(&mut self, tape: &mut Tape) -> Result<Option<Unit>, Broken> {
        let text = &tape.text[..self.chunk.range.end];
        self.at = skip_space(text, self.at);
        // Files that were joined end to end each bring their mark.
        if self.spine.is_empty() && text[self.at..].starts_with(BYTE_ORDER_MARK) {
            self.at = skip_space(text, self.at + BYTE_ORDER_MARK.len());
        }
        if self.done || (self.spine.is_empty() && self.at == text.len()) {
            return Ok(None);
        }
        tape.keep_tokens(self.root as usize);
        let (unit, parsed) = match self.chunk.cut {
            Cut::Documents { .. } => (Unit::Document, self.document(tape)),
            Cut::Skeleton => (Unit::Skeleton, self.document(tape)),
            Cut::Members { kept, .. } => (Unit::Member { kept }, self.member(tape)),
        };
        match parsed {
            Ok(end) if end <= self.valid_to => {
                self.at = end;
                Ok(Some(unit))
            }
            Err(syntax) if syntax.at < self.valid_to || self.valid_to == self.chunk.range.end => {
                Err(self.broken(tape, syntax))
            }
            _ => Err(self.broken(tape, Syntax { fault: Fault::NotUtf8, at: self.valid_to })),
        }
    }

    fn document(&self, tape: &mut Tape) -> Result<usize, Syntax> {
        let end = tape.parse(self.chunk.range.end, |parser| parser.item(self.at, 0))?;
        // `2031-03-04` and `truer` would otherwise pass for several documents.
        let ends_itself = matches!(tape.text[end - 1], b'}' | b']' | b'"');
        if ends_itself || tape.text[end] <= b' ' { Ok(end) } else { Fault::Value.at(self.at) }
    }

    fn member(&mut self, tape: &mut Tape) -> Result<usize, Syntax> {
        let (end, depth) = (self.chunk.range.end, self.spine.len());
        tape.tokens.extend_from_slice(&self.spine);
        let container = &mut self.spine[depth - 1];
        container.text.len += 1;
        let close = closing(container.kind);
        let after = match container.kind {
            Kind::Object => tape.parse(end, |parser| parser.member(self.at, depth))?,
            _ => tape.parse(end, |parser| parser.item(self.at, depth))?,
        };
        let next = tape.tokens.len() as u32;
        tape.tokens[self.root as usize..][..depth].iter_mut().for_each(|token| token.next = next);
        let text = &tape.text[..end];
        let separator = skip_space(text, after);
        self.done = separator + 1 == end;
        match byte(text, separator) {
            b',' if byte(text, skip_space(text, separator + 1)) == close => {
                Fault::TrailingComma.at(separator)
            }
            b',' => Ok(separator + 1),
            found if found == close && self.done => Ok(end),
            _ => Fault::CommaOrClose(close).at(separator),
        }
    }

    fn broken(&mut self, tape: &Tape, mut syntax: Syntax) -> Broken {
        let text = &tape.text[..self.chunk.range.end];
        let line_end =
            memchr::memchr(b'\n', &text[self.at..]).map_or(text.len(), |end| self.at + end);
        let line = Span::new(self.at, self.at + text[self.at..line_end].trim_ascii_end().len());
        // A document that goes on over indented lines is not a line of JSON Lines.
        let stands_alone =
            syntax.at <= line_end || !matches!(byte(text, line_end + 1), b' ' | b'\t' | b'"');
        let is_line = matches!(self.chunk.cut, Cut::Documents { lines: true }) && stands_alone;
        if is_line && syntax.at > line_end {
            syntax = Syntax { fault: Fault::CutLine, at: line.range().end };
        }
        let place = syntax.at.min(text.trim_ascii_end().len());
        let error = syntax.fault.explain(&text[syntax.at..]).at(self.chunk.locate(text, place));
        (self.at, self.done) = (line_end, !is_line);
        if self.valid_to < self.at {
            self.validate(tape);
        }
        Broken { error, line: is_line.then_some(line) }
    }
}
