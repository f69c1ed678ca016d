//! Types, and how the text of a JSON value becomes a value of one.

mod digits;
mod format;
mod kind;
mod letters;
mod limit;
mod number;
mod requirement;
mod rules;
mod stats;
mod text;
pub mod time;
mod typed;
mod types;

pub use format::DateFormat;
pub use kind::Kind;
pub use limit::Limit;
pub use number::{Digits, Number, float, integer, is_code};
pub use requirement::Requirement;
pub use rules::{Fit, Rules};
pub use stats::{Recognizer, Stats, Typing};
pub use text::as_text;
pub use typed::Typed;
pub use types::Type;
