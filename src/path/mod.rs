//! The path language, which addresses every transaction and field.

mod missing;
mod parse;
mod parts;
mod pattern;
mod pattern_set;
mod print;
mod typed;

pub use missing::missing_entry;
pub use parse::PathError;
pub use parts::{Base, End, Filter, Literal, Meta, Path, Step, View, name_parts};
pub use pattern::{Pattern, glob_matches};
pub use pattern_set::{Match, Matcher, PatternSet};
pub use typed::read_typed;
