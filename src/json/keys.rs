//! Looks keys up by guessing that the next one is the one that followed last time.

use foldhash::HashMap;
use wide::u8x16;

use super::parse::byte;
use super::token::Span;

/// Numbers keys in the order that they are inserted.
#[derive(Clone, Debug, Default)]
pub struct KeyMap {
    keys: Vec<KnownKey>,
    numbers: HashMap<Box<[u8]>, u32>,
    /// The guess for an object's first key.
    first: u32,
}

#[derive(Clone, Debug)]
struct KnownKey {
    /// The first 16 bytes, so that most comparisons are one instruction.
    head: u8x16,
    key: Box<[u8]>,
    /// The guess for the key after it. It may be past the last key.
    follower: u32,
}

impl KnownKey {
    #[inline(always)]
    fn is(&self, text: &[u8], key: Span) -> bool {
        if self.key.len() != key.len as usize {
            return false;
        }
        let bytes = &text[key.start as usize..];
        match bytes.first_chunk() {
            Some(head) if key.len <= 16 => {
                let same = u8x16::from_array(*head).simd_eq(self.head).to_bitmask();
                same.trailing_ones() >= key.len
            }
            _ => bytes.starts_with(&self.key),
        }
    }
}

/// The key that was last found in the object at hand.
pub struct Cursor(Option<u32>);

impl Cursor {
    pub fn start() -> Cursor {
        Cursor(None)
    }
}

impl KeyMap {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn key(&self, number: usize) -> &[u8] {
        &self.keys[number].key
    }

    pub fn get(&self, key: &[u8]) -> Option<usize> {
        self.numbers.get(key).map(|number| *number as usize)
    }

    /// The key must be new.
    pub fn insert(&mut self, key: &[u8]) -> usize {
        let number = self.keys.len();
        self.keys.push(KnownKey {
            head: u8x16::from_array(std::array::from_fn(|lane| byte(key, lane))),
            key: key.into(),
            follower: number as u32 + 1,
        });
        let earlier = self.numbers.insert(key.into(), number as u32);
        assert!(earlier.is_none(), "the key is not new");
        number
    }

    /// Finds the key at `key` in `text`.
    #[inline(always)]
    pub fn find(&mut self, text: &[u8], key: Span, cursor: &mut Cursor) -> Option<usize> {
        let guess = *self.guess_after(cursor);
        let number = match self.keys.get(guess as usize) {
            Some(known) if known.is(text, key) => guess,
            _ => self.learn(&text[key.range()], cursor)?,
        };
        cursor.0 = Some(number);
        Some(number as usize)
    }

    #[inline(always)]
    fn guess_after(&mut self, cursor: &Cursor) -> &mut u32 {
        match cursor.0 {
            Some(last) => &mut self.keys[last as usize].follower,
            None => &mut self.first,
        }
    }

    fn learn(&mut self, key: &[u8], cursor: &Cursor) -> Option<u32> {
        let number = *self.numbers.get(key)?;
        *self.guess_after(cursor) = number;
        Some(number)
    }
}
