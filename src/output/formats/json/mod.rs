//! The two formats that write JSON.

mod lines;
mod nested;
mod object;

pub use lines::JsonLines;
pub use nested::{NestedJson, TableTree};
