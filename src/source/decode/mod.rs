//! Everything between an input's bytes and UTF-8 JSON.

pub mod encoding;
pub mod script;
pub mod unpack;
pub mod yaml;
