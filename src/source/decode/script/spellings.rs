//! Finds the numbers in a JSON text that JavaScript would not write back as they are spelled.

use std::ops::Range;

/// Starts the strings that stand for such numbers. JSON writes it without an escape, and no data
/// has it, since Unicode keeps these characters for a program's own use.
pub const MARK: &str = "\u{fdd0}\u{fdef}";

const FIRST_UNSAFE_INTEGER: f64 = (1u64 << 53) as f64;

/// `json` with each odd number as a string that starts with `MARK`; `None` if it has none.
pub fn marked(json: &str) -> Option<String> {
    let numbers = odd_numbers(json);
    if numbers.is_empty() {
        return None;
    }
    let mut marked = String::new();
    let mut copied = 0;
    for number in numbers {
        marked.extend([&json[copied..number.start], "\"", MARK, &json[number.clone()], "\""]);
        copied = number.end;
    }
    Some(marked + &json[copied..])
}

/// `json` with each string that starts with `MARK` as the number that it stands for.
pub fn unmarked(json: &str) -> String {
    let mut unmarked = String::with_capacity(json.len());
    let mut copied = 0;
    let opening = format!("\"{MARK}");
    for start in memchr::memmem::find_iter(json.as_bytes(), &opening) {
        let Some((number, rest)) = json[start + opening.len()..].split_once('"') else { break };
        // Only a script that writes the mark itself can make two of them overlap.
        let Some(before) = json.get(copied..start) else { continue };
        unmarked.extend([before, number]);
        copied = json.len() - rest.len();
    }
    unmarked + &json[copied..]
}

/// The spellings of the odd numbers, each once.
pub fn odd_spellings(json: &str) -> Vec<String> {
    let spellings: foldhash::HashSet<_> =
        odd_numbers(json).into_iter().map(|number| &json[number]).collect();
    spellings.into_iter().map(str::to_owned).collect()
}

fn odd_numbers(json: &str) -> Vec<Range<usize>> {
    let bytes = json.as_bytes();
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let mut found = Vec::new();
    let mut next = 0;
    let mut in_string = false;
    while next < bytes.len() {
        let start = next;
        next += 1;
        match bytes[start] {
            b'"' => in_string = !in_string,
            b'\\' if in_string => next += 1,
            byte if !in_string && is_in_word(&byte) => {
                next += bytes[next..].iter().take_while(|byte| is_in_word(byte)).count();
                // As a string, a number would pass for a key, where JSON allows none.
                if is_odd(&json[start..next]) && !json[next..].trim_start().starts_with(':') {
                    found.push(start..next);
                }
            }
            _ => {}
        }
    }
    found
}

fn is_odd(word: &str) -> bool {
    if matches!(word, "NaN" | "Infinity" | "-Infinity" | "-0") {
        return true;
    }
    if let Some(is_odd) = is_odd_by_looks(word) {
        return is_odd;
    }
    let Ok(float) = word.parse::<f64>() else { return false };
    // Both languages write the fewest digits that give the float back, but outside this range
    // JavaScript takes an exponent, or has one float for several integers.
    let is_plain = float == 0.0 || (1e-6..FIRST_UNSAFE_INTEGER).contains(&float.abs());
    (!is_plain || float.to_string() != word) && word.parse::<serde_json::Number>().is_ok()
}

/// Settles most numbers without printing a float, which always gives 15 digits back.
fn is_odd_by_looks(word: &str) -> Option<bool> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let (whole, fraction) = match digits.split_once('.') {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (digits, None),
    };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    if digits.len() > 15 || whole.starts_with('0') {
        return None;
    }
    if !is_digits(whole) || !fraction.is_none_or(is_digits) {
        return None;
    }
    Some(fraction.is_some_and(|fraction| fraction.ends_with('0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_that_would_change_are_marked() {
        for (json, expected) in [
            (r#"[1,-2.5,100,0.000001,0.30000000000000004,true,false,"1.0","\"1.0"]"#, None),
            ("[01.0, {1.0 : 1}]", None),
            ("[1.0,1e3,-0,0.0000001]", Some(r##"["#1.0","#1e3","#-0","#0.0000001"]"##)),
            (
                r#"{"é\\":9007199254740993,"x":NaN}"#,
                Some(r##"{"é\\":"#9007199254740993","x":"#NaN"}"##),
            ),
        ] {
            assert_eq!(marked(json).map(|it| it.replace(MARK, "#")).as_deref(), expected);
            assert_eq!(unmarked(&marked(json).unwrap_or(json.to_owned())), json);
        }
    }
}
