//! What the user may want of a mapping, though detection cannot know: it depends on the purpose,
//! or could break on a later night.

mod column;
mod empty_fields;
mod folding;
mod keys;
mod kinds;
mod list;
mod pairs;
mod prefix;
mod suggestion;
mod survey;
mod types;
mod weak_shapes;

pub use list::{apply_all, suggest};
pub use suggestion::{Suggestion, SuggestionKind};
