//! Byte streams to read documents from. Every input can be read more than once.

mod decode;
mod exchange;
mod files;
mod http;
mod input;
mod inputs;
mod mail;
mod moving;
mod spool;
mod store;
mod stream;
mod watched;

pub use exchange::Log;
pub use files::expand;
pub use http::Web;
pub use input::Input;
pub use inputs::{Inputs, Rejected};
pub use mail::Mailbox;
pub use moving::PlannedMove;
pub use store::Store;
pub use stream::ByteStream;
#[cfg(feature = "editor")]
pub use watched::Stamp;
