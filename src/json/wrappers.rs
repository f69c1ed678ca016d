//! The keys with which databases and protocols wrap a value to state its type: those of MongoDB's
//! Extended JSON, DynamoDB, Firestore and OpenTelemetry.

use super::tape::Tape;
use super::token::flag;
use crate::value::Kind;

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
        Some(match key {
            b"$oid" | b"$uuid" | b"$symbol" | b"S" | b"B" => Wrapped::Text,
            b"stringValue" | b"bytesValue" | b"referenceValue" | b"timestampValue" => Wrapped::Text,
            b"$numberInt" | b"$numberLong" | b"$numberDouble" | b"$numberDecimal" => {
                Wrapped::Number
            }
            b"N" | b"integerValue" | b"intValue" | b"doubleValue" => Wrapped::Number,
            b"BOOL" | b"booleanValue" | b"boolValue" => Wrapped::Boolean,
            b"$date" => Wrapped::Instant,
            b"NULL" | b"nullValue" | b"$undefined" => Wrapped::Null,
            b"M" | b"L" | b"SS" | b"NS" | b"BS" | b"geoPointValue" => Wrapped::Container(None),
            b"mapValue" => Wrapped::Container(Some("fields")),
            b"arrayValue" | b"kvlistValue" => Wrapped::Container(Some("values")),
            _ => return None,
        })
    }
}

/// The plain value that `object` wraps, or `None` for a wrapped null. Any other object is itself.
pub fn unwrap(tape: &mut Tape, object: u32) -> Option<u32> {
    let Some(only) = only_member(tape, object) else { return Some(object) };
    if is_wrapped_null(tape, object) {
        tape[only].flags &= !flag::UNREAD;
        return None;
    }
    match (Wrapped::under(tape.key(only)), tape[only].kind) {
        (Some(Wrapped::Instant), Kind::Object) => unwrap(tape, only),
        (None | Some(Wrapped::Container(_) | Wrapped::Null), _)
        | (_, Kind::Object | Kind::Array) => Some(object),
        (Some(Wrapped::Number), Kind::String) => Some(tape.as_number(only).unwrap_or(only)),
        _ => Some(only),
    }
}

/// Whether the value is an object of one key, which is a wrapper's, and `unwrap()` takes it for one
/// unless it wraps an object or array.
#[inline]
pub fn is_wrapper(tape: &Tape, value: u32) -> bool {
    let Some(only) = only_member(tape, value) else { return false };
    match Wrapped::under(tape.key(only)) {
        None => false,
        Some(Wrapped::Null) => is_wrapped_null(tape, value),
        Some(Wrapped::Instant) if tape[only].kind.is_container() => is_wrapper(tape, only),
        Some(_) => true,
    }
}

pub fn is_wrapped_null(tape: &Tape, value: u32) -> bool {
    only_member(tape, value).is_some_and(|only| {
        Wrapped::under(tape.key(only)) == Some(Wrapped::Null)
            && matches!(tape.bytes(tape[only].text), b"true" | b"null" | b"NULL_VALUE")
    })
}

#[inline]
fn only_member(tape: &Tape, value: u32) -> Option<u32> {
    let is_whole_object = tape[value].kind == Kind::Object && !tape[value].has(flag::PARTIAL);
    let mut members = tape.each_child(value);
    let first = members.next()?;
    (is_whole_object && members.next().is_none()).then_some(first)
}
