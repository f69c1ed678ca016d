//! The first rows of the selected table, from the real engine. Only what is on screen is drawn.

mod cell;
mod chart;
mod column_menu;
mod further;
mod header;
mod layout;
mod panel;
mod range;
mod tables;
mod value_ticks;

pub use panel::Preview;
