//! Keeps what was fetched or converted, so that it can be read again.

use std::io::Read;

use super::Input;
use crate::base::error::Result;
use crate::base::spill::Spill;

const IN_MEMORY_BYTES: usize = 4 << 20;

/// How much is appended at a time. Other threads wait that long, but never for a slow sender.
const PIECE_BYTES: u64 = 1 << 20;

/// Its clones share one temporary file, however many inputs are put into it.
#[derive(Clone)]
pub struct Store(Spill);

impl Default for Store {
    fn default() -> Store {
        Store(Spill::new(IN_MEMORY_BYTES))
    }
}

impl Store {
    /// Keeps all of `content`. Several threads may do so at once.
    pub fn put(&self, name: &str, content: &mut dyn Read) -> Result<Input> {
        let mut pieces = Vec::new();
        let mut size = 0;
        let mut buffer = Vec::new();
        while content.take(PIECE_BYTES).read_to_end(&mut buffer)? > 0 {
            pieces.push(self.0.append(&buffer)?);
            size += buffer.len() as u64;
            buffer.clear();
        }
        let spill = self.0.clone();
        let mut input = Input::new(name, move || Ok(Box::new(spill.reader(pieces.clone()))));
        input.size = Some(size);
        Ok(input)
    }
}
