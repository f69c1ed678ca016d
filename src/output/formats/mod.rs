//! The file formats.

pub mod arrow;
pub mod csv;
#[cfg(feature = "excel")]
pub mod excel;
pub mod json;
#[cfg(feature = "parquet")]
pub mod parquet;
pub mod text;
