//! Arranges an object's values as rows. The result is parsed onto the tape behind the object, like
//! JSON in a string, so its values are read or left behind as any others are.

mod arranged;
mod cube;
mod transpose;

use super::tape::Tape;
use crate::path::View;
use crate::value::Kind;
use arranged::Arranged;

/// `None` if the object does not have the form for that. All its values then stay unread.
pub fn open(tape: &mut Tape, object: u32, view: View) -> Option<u32> {
    if let Some(rows) = tape.inside(object) {
        let kind = if view == View::Cube { Kind::Array } else { Kind::Object };
        return (tape[rows].kind == kind).then_some(rows);
    }
    let Arranged { json, used } = match view {
        View::Transpose => transpose::arrange(tape, object),
        View::Cube => cube::arrange(tape, object),
    }?;
    let text = tape.append(&json);
    let rows = tape.parse_whole(text)?;
    for token in used {
        tape.mark_read(token);
    }
    tape.put_inside(object, rows);
    Some(rows)
}
