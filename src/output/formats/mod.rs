//! The file formats.

pub mod arrow;
pub mod csv;
pub mod excel;
pub mod json;
pub mod parquet;
pub mod text;
