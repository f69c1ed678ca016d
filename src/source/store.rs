//! One private temporary file for everything that was fetched or converted.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

use super::Input;
use crate::base::error::Result;
use crate::base::sync::lock;

#[derive(Clone)]
pub struct Store(Arc<Mutex<SpooledTempFile>>);

impl Default for Store {
    fn default() -> Store {
        Store(Arc::new(Mutex::new(SpooledTempFile::new(4 << 20))))
    }
}

impl Store {
    /// Keeps all of `content`. Several threads may do so at once.
    pub fn put(&self, name: &str, content: &mut dyn Read) -> Result<Input> {
        let (mut pieces, mut buffer) = (Vec::new(), Vec::new());
        while content.take(1 << 20).read_to_end(&mut buffer)? > 0 {
            let mut file = lock(&self.0);
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(&buffer)?;
            pieces.push(start..start + buffer.len() as u64);
            buffer.clear();
        }
        let (store, size) =
            (self.clone(), pieces.iter().map(|piece| piece.end - piece.start).sum());
        pieces.reverse();
        Ok(Input {
            size: Some(size),
            ..Input::new(name, move || {
                Ok(Box::new(Stored { store: store.clone(), pieces: pieces.clone() }))
            })
        })
    }
}

struct Stored {
    store: Store,
    /// What is still to be read, the next piece last.
    pieces: Vec<std::ops::Range<u64>>,
}

impl Read for Stored {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(piece) = self.pieces.last_mut() else { return Ok(0) };
        let mut file = lock(&self.store.0);
        file.seek(SeekFrom::Start(piece.start))?;
        let count = (&mut *file).take(piece.end - piece.start).read(buffer)?;
        piece.start += count as u64;
        self.pieces.pop_if(|piece| piece.is_empty());
        Ok(count)
    }
}
