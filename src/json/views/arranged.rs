//! What a view makes of an object.

use crate::value::as_text;

pub struct Arranged {
    pub json: Vec<u8>,
    /// The values that have gone into it, which count as read.
    pub used: Vec<u32>,
}

pub fn write_string(text: &[u8], json: &mut Vec<u8>) {
    serde_json::to_writer(json, as_text(text)).expect("a vector takes any text");
}
