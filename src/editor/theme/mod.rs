//! Fonts, icons, sizes and colours, each named by its role.

mod colours;
pub mod font;
pub mod icon;
pub mod size;
mod style;

pub use colours::{Colours, Tint, palette};
pub use style::install;
