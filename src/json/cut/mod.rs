//! Cuts a byte stream into chunks that can be parsed each on its own.

mod boundaries;
pub mod chunk;
pub mod cutter;
pub mod lines;
mod outer_values;
pub mod plan;
pub mod portions;
