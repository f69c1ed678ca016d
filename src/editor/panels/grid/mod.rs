//! The field grid.

mod row;
mod state;
mod view;

pub use state::FieldGrid;
