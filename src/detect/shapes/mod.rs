//! The ways in which JSON spells a table.

pub mod rows;
pub mod tree;
