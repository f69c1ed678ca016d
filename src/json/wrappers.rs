//! The keys with which databases and protocols wrap a value to state its type: those of MongoDB's
//! Extended JSON, DynamoDB, Firestore and OpenTelemetry.

use super::tape::Tape;
use super::token::flag;
use crate::value::{Kind, as_text};

/// What stands under a wrapper's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapped {
    Text,
    /// It is mostly in quotes.
    Number,
    Boolean,
    /// ISO 8601, or milliseconds since 1970, which may be wrapped again.
    Instant,
    /// Whatever it is, it only says that there is no value.
    Null,
    /// An object or array; in some, under one more key.
    Container(Option<&'static str>),
}

impl Wrapped {
    pub fn under(key: &[u8]) -> Option<Wrapped> {
        Some(match as_text(key) {
            "$oid" | "$uuid" | "$symbol" | "S" | "B" => Wrapped::Text,
            "stringValue" | "bytesValue" | "referenceValue" | "timestampValue" => Wrapped::Text,
            "$numberInt" | "$numberLong" | "$numberDouble" | "$numberDecimal" => Wrapped::Number,
            "N" | "integerValue" | "intValue" | "doubleValue" => Wrapped::Number,
            "BOOL" | "booleanValue" | "boolValue" => Wrapped::Boolean,
            "$date" => Wrapped::Instant,
            "NULL" | "nullValue" | "$undefined" => Wrapped::Null,
            "M" | "L" | "SS" | "NS" | "BS" | "geoPointValue" => Wrapped::Container(None),
            "mapValue" => Wrapped::Container(Some("fields")),
            "arrayValue" | "kvlistValue" => Wrapped::Container(Some("values")),
            _ => return None,
        })
    }
}

/// The plain value that `object` wraps, or `None` for a wrapped null. Any other object is itself.
pub fn unwrap(tape: &mut Tape, object: u32) -> Option<u32> {
    let only = object + 1;
    if tape.is_empty_container(object) || tape[only].next != tape[object].next {
        return Some(object);
    }
    match (Wrapped::under(tape.key(only)), tape[only].kind) {
        (Some(Wrapped::Instant), Kind::Object) => unwrap(tape, only),
        (None | Some(Wrapped::Container(_)), _) | (_, Kind::Object | Kind::Array) => Some(object),
        (Some(Wrapped::Null), _) if tape.bytes(tape[only].text) == b"false" => Some(object),
        (Some(Wrapped::Null), _) => {
            tape[only].flags &= !flag::UNREAD;
            None
        }
        (Some(Wrapped::Number), Kind::String) => Some(tape.as_number(only).unwrap_or(only)),
        _ => Some(only),
    }
}
