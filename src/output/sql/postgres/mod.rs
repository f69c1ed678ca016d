//! PostgreSQL.

mod column_type;
mod connect;
mod connection;

pub use connection::Postgres;
