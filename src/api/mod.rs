//! The library's reader.

mod reader;
mod rows;

pub use reader::{Batches, Reader};
pub use rows::{Row, Rows, Value};
