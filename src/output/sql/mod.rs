//! Databases.

mod catalog;
mod checks;
mod claim;
mod drift;
pub mod ledger;
mod load;
pub mod merge;
pub mod postgres;
pub mod sqlite;
pub mod table;
