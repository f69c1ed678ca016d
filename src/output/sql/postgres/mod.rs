//! PostgreSQL, by COPY in one transaction. Only `connect` and `connection` know the driver's crate.

mod column_type;
mod connect;
mod connection;
mod copy;
mod dialect;

pub use connection::PostgresServer;
pub use dialect::PostgresDialect;
