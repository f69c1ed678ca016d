//! Validates JSON and lays it out as tokens.
//!
//! Written here rather than taken from a crate because the engine needs, in one pass, what
//! none of them gives: each value's exact spelling and kind, 512 levels, and lone surrogates.

use wide::u8x16;

use super::syntax::{Fault, Syntax};
use super::token::{Span, Token, flag};
use crate::base::limits;
use crate::value::Kind;

/// A key's text, and its `flag::ESCAPED_KEY` if it has one.
type Key = (Span, u8);

const NO_KEY: Key = (Span::EMPTY, 0);

pub struct Parser<'a> {
    pub text: &'a [u8],
    pub tokens: &'a mut Vec<Token>,
    pub escaped_keys: bool,
}

impl Parser<'_> {
    /// Parses the value that starts at `at`, inside `depth` containers. Returns where it ends.
    pub fn item(&mut self, at: usize, depth: usize) -> Result<usize, Syntax> {
        self.value(at, NO_KEY, depth)
    }

    /// Like `item`, for a key and its value.
    #[inline(always)]
    pub fn member(&mut self, at: usize, depth: usize) -> Result<usize, Syntax> {
        let (key, escaped, at) = key(self.text, at)?;
        self.escaped_keys |= escaped;
        self.value(at, (key, if escaped { flag::ESCAPED_KEY } else { 0 }), depth)
    }

    #[inline(always)]
    fn value(&mut self, at: usize, key: Key, depth: usize) -> Result<usize, Syntax> {
        let (kind, end) = match byte(self.text, at) {
            b'"' => {
                let (end, escaped) = string(self.text, at + 1)?;
                let kind = if escaped { Kind::EscapedString } else { Kind::String };
                self.push(kind, key, Span::new(at + 1, end), flag::UNREAD);
                return Ok(end + 1);
            }
            b'0'..=b'9' | b'-' => number(self.text, at)?,
            b'{' => {
                self.push(Kind::Object, key, Span::EMPTY, 0);
                return self.container::<b'}'>(at, depth + 1);
            }
            b'[' => {
                self.push(Kind::Array, key, Span::EMPTY, 0);
                return self.container::<b']'>(at, depth + 1);
            }
            b't' => (Kind::Boolean, word(self.text, at, b"true")?),
            b'f' => (Kind::Boolean, word(self.text, at, b"false")?),
            b'n' => {
                let end = word(self.text, at, b"null")?;
                self.push(Kind::Null, key, Span::new(at, end), 0);
                return Ok(end);
            }
            b'N' => (Kind::Number, word(self.text, at, b"NaN")?),
            b'I' => (Kind::Number, word(self.text, at, b"Infinity")?),
            _ => return Fault::Value.at(at),
        };
        self.push(kind, key, Span::new(at, end), flag::UNREAD);
        Ok(end)
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, (key, key_flag): Key, text: Span, flags: u8) {
        let next = self.tokens.len() as u32 + 1;
        self.tokens.push(Token { key, text, next, kind, flags: flags | key_flag, owner: None });
    }

    /// Parses the inside of the container whose token was pushed last.
    fn container<const CLOSE: u8>(&mut self, start: usize, depth: usize) -> Result<usize, Syntax> {
        if depth > limits::NESTING {
            return Fault::TooDeep.at(start);
        }
        let own = self.tokens.len() - 1;
        let mut at = skip_space(self.text, start + 1);
        if byte(self.text, at) != CLOSE {
            loop {
                at = if CLOSE == b'}' {
                    self.member(at, depth)?
                } else {
                    self.value(at, NO_KEY, depth)?
                };
                at = skip_space(self.text, at);
                match byte(self.text, at) {
                    b',' => {}
                    close if close == CLOSE => break,
                    _ => return Fault::CommaOrClose(CLOSE).at(at),
                }
                if self.tokens.len() > limits::VALUES_AT_ONCE {
                    return Fault::TooManyValues.at(start);
                }
                let comma = at;
                at = skip_space(self.text, at + 1);
                if byte(self.text, at) == CLOSE {
                    return Fault::TrailingComma.at(comma);
                }
            }
        }
        let next = self.tokens.len() as u32;
        let token = &mut self.tokens[own];
        (token.text, token.next) = (Span::new(start, at + 1), next);
        Ok(at + 1)
    }
}

/// Zero past the end, which no rule accepts.
#[inline(always)]
pub fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// A bit for each of the 16 bytes from `at` that passes `test`. Only the bits leave the two
/// branches, which keeps the vector in a register.
#[inline(always)]
fn passing(text: &[u8], at: usize, test: impl Fn(u8x16) -> u8x16) -> u32 {
    #[cold]
    #[inline(never)]
    fn near_end(text: &[u8], at: usize, test: impl Fn(u8x16) -> u8x16) -> u32 {
        test(u8x16::from_array(std::array::from_fn(|lane| byte(text, at + lane)))).to_bitmask()
    }
    match text.get(at..at + 16).and_then(|it| it.first_chunk()) {
        Some(bytes) => test(u8x16::from_array(*bytes)).to_bitmask(),
        None => near_end(text, at, test),
    }
}

#[inline(always)]
fn is(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn is_at_most(bytes: u8x16, most: u8) -> u8x16 {
    bytes.min(u8x16::splat(most)).simd_eq(bytes)
}

#[inline(always)]
pub fn skip_space(text: &[u8], mut at: usize) -> usize {
    if byte(text, at) > b' ' {
        return at;
    }
    if byte(text, at) == b' ' && byte(text, at + 1) > b' ' {
        return at + 1;
    }
    loop {
        let spaces =
            passing(text, at, |it| is(it, b' ') | is(it, b'\n') | is(it, b'\r') | is(it, b'\t'))
                .trailing_ones();
        at += spaces as usize;
        if spaces < 16 {
            return at;
        }
    }
}

/// Reads `"key":`. Gives the key, whether it has escapes, and where its value starts.
#[inline(always)]
pub fn key(text: &[u8], at: usize) -> Result<(Span, bool, usize), Syntax> {
    if byte(text, at) != b'"' {
        return Fault::Key.at(at);
    }
    let (end, escaped) = string(text, at + 1)?;
    let colon = skip_space(text, end + 1);
    if byte(text, colon) != b':' {
        return Fault::Colon.at(colon);
    }
    Ok((Span::new(at + 1, end), escaped, skip_space(text, colon + 1)))
}

/// Finds the closing quote, and whether there is an escape before it.
#[inline(always)]
fn string(text: &[u8], mut at: usize) -> Result<(usize, bool), Syntax> {
    let mut escaped = false;
    loop {
        let stops = passing(text, at, |it| is(it, b'"') | is(it, b'\\') | is_at_most(it, 0x1f));
        if stops == 0 {
            at += 16;
            continue;
        }
        at += stops.trailing_zeros() as usize;
        if byte(text, at) == b'"' {
            return Ok((at, escaped));
        }
        at = escape(text, at)?;
        escaped = true;
    }
}

fn escape(text: &[u8], at: usize) -> Result<usize, Syntax> {
    match text.get(at..).unwrap_or_default() {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Ok(at + 2),
        [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|it| it.is_ascii_hexdigit()) => {
            Ok(at + 6)
        }
        [] | [b'\\'] => Fault::OpenString.at(text.len()),
        [b'\\', ..] => Fault::Escape.at(at),
        _ => Fault::ControlInString.at(at),
    }
}

#[inline(always)]
fn word<const N: usize>(text: &[u8], at: usize, word: &[u8; N]) -> Result<usize, Syntax> {
    if text.get(at..at + N) == Some(word) { Ok(at + N) } else { Fault::Value.at(at) }
}

/// Where the digits from `at` end. There must be one at least.
#[inline(always)]
fn digits(text: &[u8], start: usize, number: usize) -> Result<usize, Syntax> {
    let mut at = start;
    loop {
        let count = passing(text, at, |it| is_at_most(it - u8x16::splat(b'0'), 9)).trailing_ones();
        at += count as usize;
        if count < 16 {
            return if at > start { Ok(at) } else { Fault::Number.at(number) };
        }
    }
}

#[inline(always)]
fn number(text: &[u8], start: usize) -> Result<(Kind, usize), Syntax> {
    let first = start + usize::from(byte(text, start) == b'-');
    if byte(text, first) == b'I' {
        return Ok((Kind::Number, word(text, first, b"Infinity")?));
    }
    let mut at = digits(text, first, start)?;
    if byte(text, first) == b'0' && at > first + 1 {
        return Fault::Number.at(start);
    }
    // A float holds any 15 digits, so a number of no more needs no second look.
    let mut kind = Kind::ShortInteger;
    let mut longest = 15;
    if byte(text, at) == b'.' {
        at = digits(text, at + 1, start)?;
        (kind, longest) = (Kind::ShortFraction, 16);
    }
    if byte(text, at) | 0x20 == b'e' {
        at += 1 + usize::from(matches!(byte(text, at + 1), b'+' | b'-'));
        return Ok((Kind::Number, digits(text, at, start)?));
    }
    Ok((if at - first <= longest { kind } else { Kind::Number }, at))
}

/// Appends what the escapes in `raw`, a string that has been parsed, stand for. Returns how many
/// lone surrogates it replaced.
pub fn unescape(mut raw: &[u8], out: &mut Vec<u8>) -> u64 {
    let unit = |hex: &[u8]| {
        let value =
            |digit: &u8| char::from(*digit).to_digit(16).expect("the parser has checked it");
        hex.iter().fold(0, |sum, digit| sum * 16 + value(digit) as u16)
    };
    let mut replaced = 0;
    while let Some(at) = memchr::memchr(b'\\', raw) {
        out.extend_from_slice(&raw[..at]);
        let letter = raw[at + 1];
        raw = &raw[at + 2..];
        if letter != b'u' {
            out.push(match letter {
                b'b' => 8,
                b'f' => 12,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                itself => itself,
            });
            continue;
        }
        let second = raw[4..].strip_prefix(b"\\u").map(|rest| unit(&rest[..4]));
        let decoded = char::decode_utf16([unit(&raw[..4])].into_iter().chain(second))
            .next()
            .and_then(Result::ok);
        replaced += u64::from(decoded.is_none());
        let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
        raw = &raw[if character.len_utf16() == 2 { 10 } else { 4 }..];
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
    out.extend_from_slice(raw);
    replaced
}
