//! Shortens an answer of any size to what paging needs of it: all that stands around its lists,
//! and of each long list the start, the last item and the number of those in between.

use std::io::{self, BufRead};

use foldhash::HashMap;

/// An object with fewer members than this is no list of records, however large they are.
const MEMBERS_OF_A_LIST: u64 = 1000;

pub struct Abridged {
    /// Without white space between tokens.
    pub text: Vec<u8>,
    /// How many members were left out, by the offset of their container's opening bracket.
    pub omitted: HashMap<usize, u64>,
}

/// An array or object whose end has not come yet. Its offsets are in the abridged text.
struct Unclosed {
    bracket: usize,
    /// Where the member that is being read starts.
    member: usize,
    /// How many members have ended, with those that were left out.
    members: u64,
}

/// Keeps about `list_bytes` of each list, and beyond that the members that `must_keep`. Gives
/// `None` for what is plainly not one JSON document, or stays longer than `most_bytes`; the
/// syntax is otherwise left to the parser.
pub fn abridge(
    mut json: impl BufRead,
    list_bytes: usize,
    most_bytes: usize,
    must_keep: impl Fn(&[u8]) -> bool,
) -> io::Result<Option<Abridged>> {
    let mut text = Vec::new();
    let mut omitted = HashMap::default();
    let mut open: Vec<Unclosed> = Vec::new();
    let mut in_string = false;
    let mut is_escaped = false;
    loop {
        let block = json.fill_buf()?;
        if block.is_empty() {
            return Ok(Some(Abridged { text, omitted }));
        }
        for &byte in block {
            if in_string {
                in_string = is_escaped || byte != b'"';
                is_escaped = !is_escaped && byte == b'\\';
                text.push(byte);
                continue;
            }
            match (byte, open.last_mut()) {
                (b' ' | b'\t' | b'\n' | b'\r', _) => continue,
                // A second document, as in JSON Lines.
                (_, None) if !text.is_empty() => return Ok(None),
                (b'[' | b'{', _) => {
                    open.push(Unclosed { bracket: text.len(), member: text.len() + 1, members: 0 });
                }
                (b']' | b'}', _) => {
                    open.pop();
                }
                (b'"', _) => in_string = true,
                (b',', Some(list)) => {
                    list.members += 1;
                    let is_list = text[list.bracket] == b'[' || list.members > MEMBERS_OF_A_LIST;
                    let is_long = list.member - list.bracket > list_bytes;
                    if is_list && is_long && !must_keep(&text[list.member..]) {
                        text.truncate(list.member);
                        // The lists inside the member have gone with it.
                        omitted.retain(|bracket, _| *bracket < list.member);
                        *omitted.entry(list.bracket).or_default() += 1;
                        continue;
                    }
                    list.member = text.len() + 1;
                }
                _ => {}
            }
            text.push(byte);
        }
        let length = block.len();
        json.consume(length);
        if text.len() > most_bytes || open.len() > crate::base::limits::NESTING {
            return Ok(None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_middle_of_a_long_list_is_left_out() {
        for (json, expected) in [
            (r#"{"a": [1, 2], "b": "x, \" ]"}"#, Some((r#"{"a":[1,2],"b":"x, \" ]"}"#, 0))),
            (r#"{"a":[11,22,33,44,55],"next":1}"#, Some((r#"{"a":[11,22,55],"next":1}"#, 2))),
            ("[11,22,33,77,44,55]", Some(("[11,22,77,55]", 2))),
            ("[11,22,[11,22,33,44],55]", Some(("[11,22,55]", 1))),
            ("{}\n{}", None),
        ] {
            let found = abridge(json.as_bytes(), 5, 100, |member| member == b"77").unwrap();
            let found = found.as_ref().map(|it| {
                (std::str::from_utf8(&it.text).unwrap(), it.omitted.values().sum::<u64>())
            });
            assert_eq!(found, expected, "{json}");
        }
    }
}
