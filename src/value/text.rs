//! Checked bytes as text.

/// Bytes that are known to be UTF-8, because every chunk is checked before it is parsed.
pub fn as_text(bytes: &[u8]) -> &str {
    simdutf8::basic::from_utf8(bytes).expect("text is checked for UTF-8 before it is parsed")
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "checked for UTF-8")]
    fn bytes_that_escaped_the_check_never_become_empty_text() {
        super::as_text(b"\xff");
    }
}
