//! Everything between an input's bytes and UTF-8 JSON.

mod encoding;
mod json;
mod script;
pub mod unpack;
mod yaml;
