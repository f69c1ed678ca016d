//! Cuts a byte stream into chunks of whole records, parses them, and follows paths in them.
//! This is the one place that knows JSON's syntax.

mod chunk;
mod cutter;
mod guide;
mod keys;
mod lines;
mod parse;
mod reject_mark;
mod scan;
mod select;
mod skeleton;
mod syntax;
mod tape;
mod unit;

pub use chunk::Chunk;
pub use cutter::Cutter;
pub use guide::Guide;
pub use keys::{Cursor, KeyMap};
pub use lines::is_named_as_lines;
pub use reject_mark::{REJECT_MARK, starts_reject};
pub use select::{Hit, Reach, Selector};
pub use tape::{Span, Tape, flag};
pub use unit::{Unit, Units};

/// Stands for no token, and no index of any other kind.
pub const NONE: u32 = u32::MAX;

/// Spare bytes after a text, so that vector loads may run past its end.
pub const PADDING: usize = 32;
