//! Bytes that are read once, from their start to their end.

use std::io::{Cursor, Read};

use crate::base::error::{ErrorContext, Result};

pub type ByteStream = Box<dyn Read + Send>;

/// The first `count` bytes of the input `name`, or all if it has fewer.
pub fn read_start(stream: &mut ByteStream, count: usize, name: &str) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(count as u64).read_to_end(&mut start).context(|| format!("cannot read {name}"))?;
    Ok(start)
}

/// Puts bytes that were read from `rest` back before it.
pub fn unread(start: Vec<u8>, rest: ByteStream) -> ByteStream {
    Box::new(Cursor::new(start).chain(rest))
}
