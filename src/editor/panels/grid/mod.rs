//! The field grid. A field's number is its index in the selected transaction.

mod cell;
mod column;
mod conditions;
mod editing;
mod edits;
mod findings;
mod keys;
mod menus;
mod order;
mod row;
mod state;
mod view;

pub use state::FieldGrid;
