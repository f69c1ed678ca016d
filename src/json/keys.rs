//! Looks keys up by guessing that the next one is the one that followed last time.

use foldhash::HashMap;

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
    head: u128,
    key: Box<[u8]>,
    follower: u32,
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
            head: head(key, Span::new(0, key.len())),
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
        let right = self.entries.get(guess as usize).is_some_and(|entry| {
            entry.head == head(text, key)
                && entry.key.len() == key.len as usize
                && (key.len <= 16 || *entry.key == text[key.range()])
        });
        cursor.0 = if right { guess } else { self.learn(&text[key.range()], cursor)? };
        Some(cursor.0 as usize)
    }

    fn learn(&mut self, key: &[u8], cursor: &Cursor) -> Option<u32> {
        let number = *self.index.get(key)?;
        *self
            .entries
            .get_mut(cursor.0 as usize)
            .map_or(&mut self.first, |last| &mut last.follower) = number;
        Some(number)
    }
}

/// The first 16 bytes of a key as one number, so that most comparisons are one instruction.
#[inline(always)]
fn head(text: &[u8], key: Span) -> u128 {
    const MASKS: [u128; 17] = {
        let mut masks = [u128::MAX; 17];
        let mut len = 0;
        while len < 16 {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    let rest = &text[key.start as usize..];
    let bytes = rest
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| super::parse::byte(rest, at)));
    u128::from_le_bytes(bytes) & MASKS[key.len.min(16) as usize]
}
