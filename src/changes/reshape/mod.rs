//! Gives a part of the mapping another shape.

pub(super) mod by_value;
mod choices;
mod reparent;

pub use choices::Choice;
pub use reparent::reparent;
