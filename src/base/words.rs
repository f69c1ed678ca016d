//! Small pieces of wording that messages, the summary and the editor share.

/// `1204` as `1,204`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 row`, `1,204 rows`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// At most `limit` characters on one line, safe to print on a terminal.
pub fn shortened(text: &str, limit: usize) -> String {
    let mut short = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == limit {
            short.push('…');
            break;
        }
        if character.is_control() {
            short.extend(character.escape_default());
        } else {
            short.push(character);
        }
    }
    short
}

/// For a path, whose end says more than its start.
pub fn end_of(text: &str, room: usize) -> String {
    let length = text.chars().count();
    if length <= room {
        return text.to_owned();
    }
    let end: String = text.chars().skip(length - room + 1).collect();
    format!("…{end}")
}

/// The candidate that `typed` is most probably a slip for. Of two that are as likely, the first.
pub fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = typed.to_lowercase();
    let mut best = None;
    let mut best_likeness = 0.0;
    for candidate in candidates {
        let spelling = candidate.as_ref().to_lowercase();
        let likeness = strsim::normalized_damerau_levenshtein(&typed, &spelling);
        if likeness >= 0.5 && likeness > best_likeness {
            best = Some(candidate);
            best_likeness = likeness;
        }
    }
    best
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// What stands between the quotes of `quoted`.
pub fn escaped(text: &str) -> String {
    let quoted = quoted(text);
    quoted[1..quoted.len() - 1].to_owned()
}

/// FNV-1a, for names that must be the same in every release.
pub fn stable_hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_their_nouns_agree() {
        for (number, expected) in
            [(0, "0 rows"), (1, "1 row"), (999, "999 rows"), (1_000_204, "1,000,204 rows")]
        {
            assert_eq!(counted(number, "row"), expected);
        }
    }

    #[test]
    fn a_shortened_text_is_one_printable_line() {
        for (text, expected) in [("äöü", "äöü"), ("äöüß", "äöü…"), ("a\nb", "a\\nb")]
        {
            assert_eq!(shortened(text, 3), expected);
        }
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        for (typed, expected) in [("TPYE", Some("type")), ("nate", Some("name")), ("zzz", None)] {
            assert_eq!(nearest(typed, ["name", "note", "type"]), expected);
        }
    }

    #[test]
    fn the_stable_hash_is_fnv_1a() {
        assert_eq!([stable_hash(""), stable_hash("a")], [0x811c_9dc5, 0xe40c_292c]);
    }
}
