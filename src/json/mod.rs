//! Cuts a byte stream into chunks of whole records, parses them, and follows paths in them.
//! This is the one place that knows JSON's syntax.

mod cut;
mod keys;
mod parse;
mod reject_mark;
mod select;
mod syntax;
mod tape;

pub use cut::chunk::Chunk;
pub use cut::cutter::Cutter;
pub use cut::lines::is_named_as_lines;
pub use cut::plan::Guide;
pub use cut::portions::{Unit, Units};
pub use keys::{Cursor, KeyMap};
pub use reject_mark::{REJECT_MARK, starts_reject};
pub use select::{Hit, Reach, Selector};
pub use tape::{Span, Tape, flag};

/// Stands for no token, and no index of any other kind.
pub const NONE: u32 = u32::MAX;

/// Spare bytes after a text, so that vector loads may run past its end.
pub const PADDING: usize = 32;
