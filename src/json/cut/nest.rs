//! The containers that are open at the cutter's place, and the brackets and commas between them.
//!
//! This checks only the syntax that ends up in no chunk. The parser checks the rest.

use super::boundaries::{Between, boundaries};
use super::lookahead::Lookahead;
use crate::base::error::{Error, Location, Result};
use crate::base::limits;
use crate::json::parse::{self, skip_space};
use crate::json::syntax::{Fault, STREAM_IT};
use crate::value::Kind;

/// How far the cutter looks for a key and the start of its value, however small chunks are.
pub const PEEK_BYTES: usize = 1024;

/// A container that is larger than a chunk.
#[derive(Clone, Debug)]
pub struct Level {
    pub kind: Kind,
    /// Its own key in the container around it.
    pub key: String,
    /// How many of its members are complete.
    pub members: u32,
    /// Tells it from every other that is opened in its input.
    pub number: u64,
}

/// The beginning of a member or document.
pub struct Beginning {
    pub key: String,
    /// `None` for a plain value.
    pub kind: Option<Kind>,
    /// Where its value starts in the text that was looked at.
    pub value: usize,
}

/// Whole members that follow one another, without the comma or bracket after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub length: usize,
    pub members: u32,
}

#[derive(Default)]
pub struct Nest {
    /// Outermost first. Empty between documents.
    levels: Vec<Level>,
    /// In the innermost level.
    expects: Expects,
    opened: u64,
}

#[derive(Default)]
enum Expects {
    #[default]
    MemberOrEnd,
    CommaOrEnd,
    /// After the comma at this place.
    Member(Location),
}

impl Nest {
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// Moves to the next member. `false` if the closing bracket comes instead.
    pub fn find_member(&mut self, input: &mut Lookahead, step: usize) -> Result<bool> {
        let bracket = closing(self.levels.last().expect("a container is open").kind);
        loop {
            input.skip_space(step)?;
            let next = input.rest().first().copied();
            match &self.expects {
                Expects::Member(comma) if next == Some(bracket) => {
                    return Err(Fault::TrailingComma.explain(b",").at(comma.clone()));
                }
                _ if next == Some(bracket) => return Ok(false),
                Expects::CommaOrEnd if next == Some(b',') => {
                    self.expects = Expects::Member(input.here());
                    input.consume(1);
                }
                Expects::CommaOrEnd => {
                    return Err(Fault::CommaOrClose(bracket)
                        .explain(input.rest())
                        .at(input.here()));
                }
                Expects::MemberOrEnd | Expects::Member(_) => return Ok(true),
            }
        }
    }

    /// The member or document at `from` in `text`. `None` if its key is broken or too long to see.
    pub fn beginning(&self, text: &[u8], from: usize) -> Option<Beginning> {
        let mut key = Vec::new();
        let mut value = skip_space(text, from);
        if self.levels.last().is_some_and(|level| level.kind == Kind::Object) {
            let (raw, _, after_colon) = parse::key(text, value).ok()?;
            parse::unescape(&text[raw.range()], &mut key);
            value = after_colon;
        }
        let kind = match text.get(value)? {
            b'{' => Some(Kind::Object),
            b'[' => Some(Kind::Array),
            _ => None,
        };
        Some(Beginning { key: String::from_utf8(key).ok()?, kind, value })
    }

    /// The next member or document, if it is a container that can be opened.
    pub fn next_container(&self, input: &mut Lookahead) -> Result<Option<Beginning>> {
        input.fill(PEEK_BYTES)?;
        let Some(beginning) = self.beginning(input.rest(), 0) else { return Ok(None) };
        let Some(kind) = beginning.kind else { return Ok(None) };
        // An empty container would give no chunk, and so would seem not to be there.
        let inside = input.rest()[beginning.value + 1..].trim_ascii_start();
        Ok(if inside.starts_with(&[closing(kind)]) { None } else { Some(beginning) })
    }

    /// Goes into what `next_container` gave.
    pub fn open(&mut self, input: &mut Lookahead, container: Beginning) -> Result<()> {
        if self.levels.len() == limits::NESTING {
            return Err(Fault::TooDeep.explain(b"").at(input.here()));
        }
        let kind = container.kind.expect("only a container is opened");
        self.opened += 1;
        self.levels.push(Level { kind, key: container.key, members: 0, number: self.opened });
        self.expects = Expects::MemberOrEnd;
        input.consume(container.value + 1);
        Ok(())
    }

    /// Leaves the innermost container, once `find_member` has come to its bracket.
    pub fn close(&mut self, input: &mut Lookahead) -> Result<()> {
        input.consume(1);
        self.levels.pop();
        self.count_members(1, input)
    }

    /// Says that so many more members of the innermost container are complete.
    pub fn count_members(&mut self, count: u32, input: &Lookahead) -> Result<()> {
        self.expects = Expects::CommaOrEnd;
        let Some(level) = self.levels.last_mut() else { return Ok(()) };
        // Positions count from 1, so the highest number stays free.
        if count >= u32::MAX - level.members {
            let error = Error::new("the list is past the limit of 4,294,967,294 items");
            return Err(error.at(input.here()));
        }
        level.members += count;
        Ok(())
    }
}

impl Run {
    /// The members that end within `text`, or with `first_only` the first of them.
    pub fn within(text: &[u8], first_only: bool) -> Option<Run> {
        let found = boundaries(text, Between::Members, first_only);
        match (found.close, found.last) {
            (Some(bracket), _) => Some(Run { length: bracket, members: found.count + 1 }),
            (None, Some(comma)) => Some(Run { length: comma, members: found.count }),
            (None, None) => None,
        }
    }
}

pub fn closing(kind: Kind) -> u8 {
    if kind == Kind::Object { b'}' } else { b']' }
}

/// The error for a record at `start` that would have to be held, and is too large for that.
pub fn too_large(start: Location) -> Error {
    let help =
        format!("{STREAM_IT}; if it is not that large, a quote or bracket in it is never closed");
    Error::new("this record is past the limit of 1 GiB").with_help(help).at(start)
}
