//! How PostgreSQL is reached.
