//! Paging: from each answer to the next request.
//!
//! Each group uses only those above it.

// What one answer holds.
mod abridge;
mod keys;
mod link;
mod merge;
mod neighbours;
mod page;
mod records;
mod short_lists;

// What it says.
mod complaints;
mod cursor;
mod markers;
mod standing;
mod surroundings;

// What is remembered from one answer to the next.
mod counter;
mod history;
mod reader;
mod record_finder;
mod route;

// An answer in the light of that, and what follows from it.
mod examiner;
mod follow;
mod onward;
mod repeats;
mod reply;

// The loop, and around it the completing of short lists.
mod series;
mod whole;

pub use merge::merged;
pub use page::Page;
pub use reader::read_whole;
pub use whole::Pages;
