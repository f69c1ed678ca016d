//! A summary of every value in a sample, by path: which kinds occur where, and how often.

mod by_key;
mod copy_on_write;
mod follow;
mod items;
mod keyed;
mod labels;
mod members;
mod merge;
mod observer;
mod order;
mod scan;
#[cfg(test)]
mod sketch;
mod summary;

pub use labels::Labels;
pub use observer::Observer;
pub use scan::Profile;
pub use summary::Summary;
