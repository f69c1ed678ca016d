//! SQLite, in one transaction. Only `connection` knows the driver's crate.

mod affinity;
mod binding;
mod connection;
mod dialect;

pub use connection::SqliteFile;
pub use dialect::SqliteDialect;
