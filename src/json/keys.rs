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

/// The number of the key that was last found in the object at hand. Before the first it is past
/// every key, so that the bounds check of a lookup also tells the two cases apart.
pub struct Cursor(u32);

impl Cursor {
    pub fn start() -> Cursor {
        Cursor(u32::MAX)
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
        let guess = self.keys.get(cursor.0 as usize).map_or(self.first, |last| last.follower);
        cursor.0 = match self.keys.get(guess as usize) {
            Some(known) if known.is(text, key) => guess,
            _ => self.learn(&text[key.range()], cursor.0)?,
        };
        Some(cursor.0 as usize)
    }

    fn learn(&mut self, key: &[u8], last: u32) -> Option<u32> {
        let number = *self.numbers.get(key)?;
        match self.keys.get_mut(last as usize) {
            Some(last) => last.follower = number,
            None => self.first = number,
        }
        Some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_in_any_order_and_at_any_length() {
        let keys = ["a", "", "sixteen_letters_", "sixteen_letters_and", "sixteen_letters_or_"];
        let mut map = KeyMap::default();
        for key in keys {
            map.insert(key.as_bytes());
        }
        for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [4, 3, 2, 1, 0], [2, 2, 4, 0, 3]] {
            let mut cursor = Cursor::start();
            for number in order {
                let text = format!("{}\":1", keys[number]);
                let key = Span::new(0, keys[number].len());
                assert_eq!(map.find(text.as_bytes(), key, &mut cursor), Some(number));
                assert_eq!(map.find(b"b", Span::new(0, 1), &mut cursor), None);
            }
        }
    }
}
