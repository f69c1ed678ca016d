//! The JSON for a YAML scalar that is not text.

/// Whether a number has zeros in front, as a postal code may. Such a one stays text: YAML 1.2
/// would drop the zeros, and YAML 1.1 would read it as octal.
pub fn is_padded(text: &str) -> bool {
    matches!(text.trim_start_matches(['+', '-']).as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The JSON for a scalar that YAML 1.2's core schema (section 10.3.2) does not take for text.
pub fn typed(text: &str) -> Option<String> {
    if let Some(digits) = text.strip_prefix("0x") {
        return in_decimal(digits, 16);
    }
    if let Some(digits) = text.strip_prefix("0o") {
        return in_decimal(digits, 8);
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some("null".to_owned()),
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Some(text.to_lowercase()),
        ".nan" | ".NaN" | ".NAN" => Some("NaN".to_owned()),
        _ => number(text),
    }
}

/// Whether `json`, which `typed` gave, is of the type that a tag such as `!!int` names.
pub fn has_type(json: &str, tag: &str) -> bool {
    match json {
        "null" => tag == "null",
        "true" | "false" => tag == "bool",
        // The last two letters are those of NaN and Infinity.
        number if number.contains(['.', 'e', 'E', 'N', 'I']) => tag == "float",
        _ => tag == "float" || tag == "int",
    }
}

/// A decimal number as JSON spells it, with all its digits.
fn number(text: &str) -> Option<String> {
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Some(format!("{sign}Infinity"));
    }
    let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    if digits.trim_matches('.').is_empty() || digits.starts_with('-') {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    let before = if digits.is_empty() || digits.starts_with('.') { "0" } else { "" };
    let after = if digits.ends_with('.') { "0" } else { "" };
    let json = format!("{sign}{before}{digits}{after}{exponent}");
    let is_tight = !json.contains(char::is_whitespace);
    (is_tight && json.parse::<serde_json::Number>().is_ok()).then_some(json)
}

/// Beyond 128 bits it is a hash or a key rather than a number, and stays text.
fn in_decimal(digits: &str, radix: u32) -> Option<String> {
    // Rust would take a sign here, which YAML does not.
    if digits.starts_with('+') {
        return None;
    }
    Some(u128::from_str_radix(digits, radix).ok()?.to_string())
}
