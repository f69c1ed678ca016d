//! What a source has asked a server and been told, as the editor shows it.

use std::sync::{Arc, Mutex};

/// No text in it has a secret.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub summary: String,
    pub request: String,
    pub response: String,
}

/// In the order in which they were sent.
pub type Log = Arc<Mutex<Vec<Exchange>>>;
