//! The sample as a searchable tree, record by record, showing what is mapped.

mod actions;
mod folding;
mod line;
mod loader;
mod panel;

pub use panel::SamplePanel;
