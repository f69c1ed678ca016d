//! Seeded random JSON, with few enough keys that random paths often find something.

use fastrand::Rng;
use serde_json::Value;

pub const KEYS: [&str; 6] = ["a", "b", "c", "list", "in/out", "é \"q\""];

const PLAIN: [&str; 22] = [
    "null",
    "true",
    "false",
    "0",
    "1",
    "2",
    "-17",
    "29.00",
    "0.1234567890123",
    "3e-7",
    "9223372036854775809",
    r#""""#,
    r#""x""#,
    r#""y""#,
    r#""00417""#,
    r#""2031-03-04""#,
    r#""2031-03-04T10:00:00Z""#,
    r#""a,b \"c\"\n\\""#,
    r#""]},{[\\\\""#,
    r#""crème 🙂""#,
    r#""{\"a\":[1,2]}""#,
    r#""long enough to cross a vector and a block, with \\\" near the end of it \\""#,
];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u32(..if depth == 0 { 4 } else { 9 }) {
        0..4 => serde_json::from_str(pick(rng, &PLAIN)).unwrap(),
        4..7 => object(rng, depth),
        _ => array(rng, depth),
    }
}

pub fn object(rng: &mut Rng, depth: u32) -> Value {
    (0..rng.u32(..6)).map(|_| (pick(rng, &KEYS), value(rng, depth - 1))).collect()
}

fn array(rng: &mut Rng, depth: u32) -> Value {
    let of_objects = depth > 1 && rng.bool();
    (0..rng.u32(..5))
        .map(|_| if of_objects { object(rng, depth - 1) } else { value(rng, depth - 1) })
        .collect()
}

pub fn documents(rng: &mut Rng) -> Vec<Value> {
    let count = pick(rng, &[1, 1, 1, 2, 4]);
    (0..count).map(|_| if rng.u32(..3) == 0 { array(rng, 4) } else { object(rng, 4) }).collect()
}

/// The documents in one of the ways that people save them.
pub fn text(rng: &mut Rng, documents: &[Value]) -> String {
    let (pretty, separator) = (rng.bool(), pick(rng, &["\n", "\r\n", "", " \n\n"]));
    let texts: Vec<_> = documents
        .iter()
        .map(|it| if pretty { format!("{it:#}") } else { it.to_string() })
        .collect();
    let text = texts.join(separator) + separator;
    if rng.bool() { text.replace('é', "\\u00e9").replace('🙂', "\\ud83d\\ude42") } else { text }
}

/// Every plain value that is not null.
pub fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        plain => vec![plain],
    }
}
