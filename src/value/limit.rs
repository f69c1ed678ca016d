//! What an output can hold in a column.

use std::sync::Arc;

type Check = dyn Fn(&[u8]) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub struct Limit(Arc<Check>);

impl Limit {
    pub fn new(check: impl Fn(&[u8]) -> Result<(), String> + Send + Sync + 'static) -> Limit {
        Limit(Arc::new(check))
    }

    /// `text` fits its field. `Err` says why the output cannot hold it.
    pub fn check(&self, text: &[u8]) -> Result<(), String> {
        (self.0)(text)
    }
}
