//! A portion that is on a tape.

use crate::json::{Chunk, Portion};

#[derive(Clone, Copy)]
pub struct ParsedPortion<'a> {
    pub chunk: &'a Chunk,
    pub portion: Portion,
    pub root: u32,
    /// The token of the chunk's context.
    pub context: Option<u32>,
    pub is_first_of_input: bool,
}
