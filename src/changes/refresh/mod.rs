//! Compares a project with samples, and proposes what would make it take all their values.

mod additions;
mod renames;
mod rounds;
mod shapes;
pub(super) mod types;

pub use rounds::{compare, refresh};
