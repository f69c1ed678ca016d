//! Proposes a mapping from a profile, such that every value in the sample lands in some cell.

mod candidate;
mod document;
mod entry;
mod levels;
mod links;
mod lists;
mod naming;
mod preferences;
mod propose;
mod proposer;
mod shapes;
mod template;

pub use candidate::Candidate;
pub use lists::candidates;
pub use propose::{add_list, detect, propose};
pub use proposer::Proposer;
pub use shapes::unlike_files;
