//! Databases.

mod catalog;
mod claim;
pub mod ddl;
mod drift;
pub mod ledger;
mod load;
pub mod merge;
pub mod postgres;
pub mod sqlite;
