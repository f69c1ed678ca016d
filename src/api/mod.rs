//! The library's reader.

mod batches;
mod reader;
mod rows;
mod schema;
mod stream;

pub use batches::Batches;
pub use reader::Reader;
pub use rows::{Row, Rows, Value};
pub use schema::TableSchema;
pub use stream::Outcome;
