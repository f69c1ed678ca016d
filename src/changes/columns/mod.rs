//! What can be done to a column where it is seen. Each ends as ordinary fields, formulas and filters.

mod cleaning;
mod order;
mod removal;
mod ticks;

pub use cleaning::Cleaning;
pub use order::move_column;
pub use removal::{keep_only_column, remove_columns};
pub use ticks::Ticks;

/// `text` as a formula must spell it.
fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
