//! Looks keys up by guessing that the next one is the one that followed last time.

use foldhash::HashMap;
use wide::u8x16;

use super::{NONE, Span};

/// Numbers keys in the order that they are inserted.
#[derive(Clone, Debug, Default)]
pub struct KeyMap {
    entries: Vec<Entry>,
    index: HashMap<Box<[u8]>, u32>,
    first: u32,
}

#[derive(Clone, Debug)]
struct Entry {
    /// The first 16 bytes, so that most comparisons are one instruction.
    head: u8x16,
    key: Box<[u8]>,
    follower: u32,
}

impl Entry {
    #[inline(always)]
    fn is(&self, text: &[u8], key: Span) -> bool {
        let bytes = &text[key.start as usize..];
        match (bytes.first_chunk(), key.len) {
            _ if self.key.len() != key.len as usize => false,
            (Some(head), ..=16) => {
                let same = u8x16::from_array(*head).simd_eq(self.head).to_bitmask();
                same.trailing_ones() >= key.len
            }
            _ => bytes.starts_with(&self.key),
        }
    }
}

/// The key that was last found in the object at hand.
pub struct Cursor(u32);

impl Cursor {
    pub fn start() -> Cursor {
        Cursor(NONE)
    }
}

impl KeyMap {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn key(&self, number: usize) -> &[u8] {
        &self.entries[number].key
    }

    pub fn get(&self, key: &[u8]) -> Option<usize> {
        self.index.get(key).map(|number| *number as usize)
    }

    /// The key must be new.
    pub fn insert(&mut self, key: &[u8]) -> usize {
        let number = self.entries.len();
        self.entries.push(Entry {
            head: u8x16::from_array(std::array::from_fn(|at| super::parse::byte(key, at))),
            key: key.into(),
            follower: number as u32 + 1,
        });
        self.index.insert(key.into(), number as u32);
        number
    }

    /// Finds the key at `key` in `text`.
    #[inline(always)]
    pub fn find(&mut self, text: &[u8], key: Span, cursor: &mut Cursor) -> Option<usize> {
        let guess = self.entries.get(cursor.0 as usize).map_or(self.first, |last| last.follower);
        cursor.0 = match self.entries.get(guess as usize) {
            Some(entry) if entry.is(text, key) => guess,
            _ => self.learn(&text[key.range()], cursor.0)?,
        };
        Some(cursor.0 as usize)
    }

    fn learn(&mut self, key: &[u8], last: u32) -> Option<u32> {
        let number = *self.index.get(key)?;
        *self.entries.get_mut(last as usize).map_or(&mut self.first, |last| &mut last.follower) =
            number;
        Some(number)
    }
}
