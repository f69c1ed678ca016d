//! Arrow: in memory for Parquet and the library, and as files.

mod arrays;
mod ipc;
mod via;

pub use arrays::{arrow_schema_of, limit};
pub use ipc::IpcFiles;
pub use via::{ArrowOutput, ViaArrow};
