//! Bytes that are read once, from their start to their end.

use std::io::Read;

pub type ByteStream = Box<dyn Read + Send>;
