//! Parses a chunk one portion at a time, so that the tape stays small and in cache.
//!
//! A member of a large document gets partial tokens for the containers around it, so the same
//! paths work from the root of any portion.

use super::chunk::{Chunk, ChunkContent};
use super::nest::{Level, closing};
use crate::base::error::Error;
use crate::json::parse::{byte, skip_space};
use crate::json::syntax::{Fault, Syntax};
use crate::json::tape::Tape;
use crate::json::token::{Span, Token};
use crate::value::Kind;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Portion {
    Document,
    /// Of a large document. `is_outer` says that it comes again among the outer values.
    Member {
        is_outer: bool,
    },
    OuterValues,
}

/// A portion that is not JSON.
pub struct Broken {
    pub error: Error,
    /// In JSON Lines, the line; the portions after it can still be read.
    pub line: Option<Span>,
}

pub struct Portions<'a> {
    chunk: &'a Chunk,
    /// Where the next portion starts, or white space before it. `None` after the last.
    next: Option<usize>,
    /// The text from `next` up to here is UTF-8.
    valid_to: usize,
    /// The token of the chunk's context. Its tokens are the tape's first.
    pub context: Option<u32>,
    /// The token of each portion's root.
    pub root: u32,
    /// The containers around the next member, each with how many members it has had.
    around: Vec<(Token, u32)>,
}

impl<'a> Portions<'a> {
    /// The chunk's bytes must have been moved to `tape.text`.
    pub fn new(chunk: &'a Chunk, tape: &mut Tape) -> Portions<'a> {
        assert!(tape.text.len() >= chunk.range.end, "the tape has not got the chunk's bytes");
        tape.keep_tokens(0);
        tape.pad();
        let context = chunk.context.as_deref().and_then(|context| parse_context(context, tape));
        let mut around = Vec::new();
        if let ChunkContent::Members { levels, .. } = &chunk.content {
            for level in levels {
                around.push((token_for(level, chunk, tape), level.members));
            }
        }
        let start = chunk.range.start;
        let valid_to = start + valid_length(&tape.text[chunk.range.clone()]);
        let root = tape.tokens.len() as u32;
        Portions { chunk, next: Some(start), valid_to, context, root, around }
    }

    /// Before the first portion: lets all the tokens that there are now last as long as the chunk.
    pub fn start_after_tokens(&mut self, tape: &Tape) {
        self.root = tape.tokens.len() as u32;
    }

    /// Replaces the last portion's tokens with those of the next.
    pub fn next(&mut self, tape: &mut Tape) -> Result<Option<Portion>, Broken> {
        let Some(start) = self.find_start(tape) else { return Ok(None) };
        tape.keep_tokens(self.root as usize);
        let (portion, parsed) = match self.chunk.content {
            ChunkContent::Documents { .. } => (Portion::Document, self.document(tape, start)),
            ChunkContent::OuterValues => (Portion::OuterValues, self.document(tape, start)),
            ChunkContent::Members { are_outer, .. } => {
                (Portion::Member { is_outer: are_outer }, self.member(tape, start))
            }
        };
        let is_all_valid = self.valid_to == self.chunk.range.end;
        match parsed {
            Ok(end) if end <= self.valid_to => {
                self.next = if end < self.chunk.range.end { Some(end) } else { None };
                self.mark_holes(tape);
                Ok(Some(portion))
            }
            Err(syntax) if syntax.at < self.valid_to || is_all_valid => {
                Err(self.broken(tape, start, syntax))
            }
            _ => Err(self.broken(tape, start, Syntax { fault: Fault::NotUtf8, at: self.valid_to })),
        }
    }

    #[inline]
    fn find_start(&self, tape: &Tape) -> Option<usize> {
        let text = &tape.text[..self.chunk.range.end];
        let mut start = skip_space(text, self.next?);
        if !self.around.is_empty() {
            // A member must come even where the text ends, so that a cut input is refused.
            return Some(start);
        }
        // Files that were joined end to end each bring their mark.
        if text[start..].starts_with(BYTE_ORDER_MARK) {
            start = skip_space(text, start + BYTE_ORDER_MARK.len());
        }
        (start < text.len()).then_some(start)
    }

    fn document(&self, tape: &mut Tape, start: usize) -> Result<usize, Syntax> {
        if tape.text[start] == b',' {
            return Fault::CommaBetweenDocuments.at(start);
        }
        let end = tape.parse(self.chunk.range.end, |parser| parser.item(start, 0))?;
        if !matches!(tape.text[start], b'{' | b'[') {
            let mut rest = tape.text[end..self.chunk.range.end].iter();
            if matches!(rest.find(|byte| !matches!(byte, b' ' | b'\t')), Some(b'{' | b'['))
                && self.chunk.locate(&tape.text, start).column == 1
            {
                return Fault::ValueBeforeRecord.at(start);
            }
        }
        // `2031-03-04` and `truer` would otherwise pass for several documents.
        let ends_itself = matches!(tape.text[end - 1], b'}' | b']' | b'"');
        if ends_itself || tape.text[end] <= b' ' { Ok(end) } else { Fault::Value.at(start) }
    }

    /// Gives where the next member starts.
    fn member(&mut self, tape: &mut Tape, start: usize) -> Result<usize, Syntax> {
        let (end, depth) = (self.chunk.range.end, self.around.len());
        for (token, members_before) in &self.around {
            tape.tokens.push(*token);
            tape.mark_partial(tape.tokens.len() as u32 - 1, *members_before, 0);
        }
        let (container, members) = &mut self.around[depth - 1];
        *members += 1;
        let after = match container.kind {
            Kind::Object => tape.parse(end, |parser| parser.member(start, depth))?,
            _ => tape.parse(end, |parser| parser.item(start, depth))?,
        };
        let next = tape.tokens.len() as u32;
        for token in &mut tape.tokens[self.root as usize..][..depth] {
            token.next = next;
        }
        let (text, bracket) = (&tape.text[..end], closing(container.kind));
        let separator = skip_space(text, after);
        match byte(text, separator) {
            b',' if byte(text, skip_space(text, separator + 1)) == bracket => {
                Fault::TrailingComma.at(separator)
            }
            b',' => Ok(separator + 1),
            found if found == bracket && separator + 1 == end => Ok(end),
            _ => Fault::CommaOrClose(bracket).at(separator),
        }
    }

    #[inline]
    fn mark_holes(&self, tape: &mut Tape) {
        let Some(window) = &self.chunk.window else { return };
        let record = self.root as usize + self.around.len();
        for hole in &window.holes {
            let starts_earlier = |token: &Token| (token.text.start as usize) < hole.offset;
            let token = (record + tape.tokens[record..].partition_point(starts_earlier)) as u32;
            assert!(tape[token].kind.is_container(), "the cutter and the parser disagree");
            tape.mark_partial(token, hole.members_before, hole.members_after);
        }
    }

    /// Explains the fault in the portion at `start`, and moves past its line if it is one.
    fn broken(&mut self, tape: &Tape, start: usize, mut syntax: Syntax) -> Broken {
        let text = &tape.text[..self.chunk.range.end];
        let line_end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end);
        let line = Span::new(start, start + text[start..line_end].trim_ascii_end().len());
        // A document that goes on over indented lines is not a line of JSON Lines.
        let stands_alone =
            syntax.at <= line_end || !matches!(byte(text, line_end + 1), b' ' | b'\t' | b'"');
        // A window has only a part of its line.
        let is_line = matches!(self.chunk.content, ChunkContent::Documents { are_lines: true })
            && self.chunk.window.is_none()
            && stands_alone;
        if is_line && syntax.at > line_end {
            syntax = Syntax { fault: Fault::CutLine, at: line.range().end };
        }
        let place = syntax.at.min(text.trim_ascii_end().len());
        let error = syntax.fault.explain(&text[syntax.at..]).at(self.chunk.locate(text, place));
        if !is_line {
            self.next = None;
            return Broken { error, line: None };
        }
        self.next = Some(line_end);
        if self.valid_to < line_end {
            self.valid_to = line_end + valid_length(&text[line_end..]);
        }
        Broken { error, line: Some(line) }
    }
}

/// A context that is broken is left out, and reported where its own bytes come.
fn parse_context(context: &Chunk, tape: &mut Tape) -> Option<u32> {
    let text = tape.append(simdutf8::basic::from_utf8(context.text()).ok()?.as_bytes());
    tape.parse_whole(text)
}

fn token_for(level: &Level, chunk: &Chunk, tape: &mut Tape) -> Token {
    Token {
        key: tape.append(level.key.as_bytes()),
        text: Span::new(chunk.range.start, chunk.range.start),
        next: 0,
        kind: level.kind,
        flags: 0,
        owner: None,
    }
}

/// How much of `text` is UTF-8.
fn valid_length(text: &[u8]) -> usize {
    simdutf8::compat::from_utf8(text).map_or_else(|error| error.valid_up_to(), str::len)
}
