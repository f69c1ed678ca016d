//! Describes a project's tables to people: as a data dictionary, or as a diagram.

mod diagram;
mod dictionary;

pub use diagram::{Diagram, TableBox};
pub use dictionary::Dictionary;
