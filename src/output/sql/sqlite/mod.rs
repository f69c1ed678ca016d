//! SQLite.

mod connection;

pub use connection::Sqlite;
