//! Glyphs of the Phosphor font.

pub const DOWN: &str = "\u{e136}";
pub const LEFT: &str = "\u{e138}";
pub const RIGHT: &str = "\u{e13a}";
pub const UP: &str = "\u{e13c}";
pub const CHECK: &str = "\u{e182}";
pub const GRIP: &str = "\u{eae2}";
pub const PLAY: &str = "\u{e3d0}";
pub const PLUS: &str = "\u{e3d4}";
pub const TARGET: &str = "\u{e47c}";
pub const TRASH: &str = "\u{e4a6}";
pub const WARNING: &str = "\u{e4e0}";
pub const CLOSE: &str = "\u{e4f6}";
