//! A database as a target, before anything has been opened.

use std::fmt::Display;
use std::path::Path;

use super::dialect::SqlDialect;
use crate::base::error::Result;
use crate::output::{Output, Request};

/// It is displayed without its password. `Target::shown` takes out any other secret.
pub trait Database: Display + Send + Sync {
    fn dialect(&self) -> &'static dyn SqlDialect;

    /// `None` for a server.
    fn file(&self) -> Option<&Path> {
        None
    }

    /// Refuses a location that could never be loaded.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn open(&self, request: &Request) -> Result<Box<dyn Output>>;
}
