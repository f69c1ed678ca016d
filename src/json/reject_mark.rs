//! Tells a line of a rejects file by its first bytes, before it is cut or converted.

/// The key whose value is `"rowsmith"` in each line.
pub const REJECT_MARK: &str = "rejected_by";

/// How a line starts as it was written, and once a tool has sorted its keys. The digits of a number
/// and all white space are left out.
const STARTS: [&str; 5] = [
    r#"{"rejected_by":"rowsmith""#,
    r#"{"absolute":{},"column":,"document":"#,
    r#"{"absolute":{"/"#,
    r##"{"absolute":{"#via("##,
    r#"{"column":,"document":,"line":"#,
];

pub fn starts_reject(text: &[u8]) -> bool {
    let telling = text.iter().filter(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_digit());
    let start: Vec<u8> = telling.take(64).copied().collect();
    STARTS.iter().any(|known| start.starts_with(known.as_bytes()))
}
