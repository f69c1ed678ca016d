//! The sample panel.

pub(super) mod actions;
mod panel;

pub use panel::SamplePanel;
