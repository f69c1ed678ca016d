//! Byte streams to read documents from. Every input can be read more than once.

// What all sources share.
mod decode;
mod exchange;
mod input;
mod inputs;
mod opening;
mod spool;
mod store;
mod stream;

// Files on this machine.
pub mod files;
mod moving;
mod watched;

// One for each kind of source. Its `open` gives the inputs.
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "mail")]
pub mod mail;
pub mod places;

pub use exchange::Log;
pub use input::Input;
pub use inputs::{Inputs, Rejected};
pub use opening::Opening;
pub use store::Store;
pub use stream::ByteStream;
#[cfg(feature = "editor")]
pub use watched::Stamp;
