//! What a service has sent back.

use ureq::http::HeaderMap;
use url::Url;

use crate::base::secrets::Secrets;
use crate::base::words::shortened;
use crate::source::Input;

/// How much of a body a message or the log looks at.
pub const START_BYTES: usize = 4000;

/// A successful answer, all of which has come.
pub struct Answer {
    /// After redirects.
    pub url: Url,
    pub headers: HeaderMap,
    pub content: Input,
}

/// All values of a header, as one. `None` if that is empty.
pub fn header_text(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
    let text = Vec::from_iter(values).join(",");
    if text.is_empty() { None } else { Some(text) }
}

/// The start of what a service said, fit for a message.
pub fn excerpt(text: &[u8], secrets: &Secrets) -> String {
    // Later would be too late for a secret that the shortening cuts in two.
    let start = secrets.scrubbed(&String::from_utf8_lossy(&text[..text.len().min(START_BYTES)]));
    shortened(&Vec::from_iter(start.split_whitespace()).join(" "), 400)
}
