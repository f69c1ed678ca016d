//! Secrets stay out of projects and messages: a project holds `${NAME}`, and URLs are shown without them.

mod entered;
mod names;
mod references;
mod used;

#[cfg(feature = "editor")]
pub use entered::set;
pub use entered::{Origins, allow, check_use, origin};
pub use names::is_secret;
pub use references::{ShownUrl, referenced, referenced_form, referenced_url, references};
#[cfg(feature = "editor")]
pub use used::is_set;
pub use used::{hide, scrubbed, value_of};
