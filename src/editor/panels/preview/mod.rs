//! The first rows of the selected table, from the real engine. Only what is on screen is drawn.

mod cell;
mod layout;
mod panel;
mod tables;

pub use panel::Preview;
