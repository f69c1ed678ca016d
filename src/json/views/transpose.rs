//! `transpose()`: from `{"a":{"x":1},"b":{"x":2}}` to `{"x":{"a":1,"b":2}}`.

use foldhash::HashMap;

use super::arranged::{Arranged, write_string};
use crate::base::limits;
use crate::json::tape::Tape;
use crate::value::Kind;

/// Members that are no objects are not part of it. Rows come in the order of their first cells.
pub fn arrange(tape: &Tape, object: u32) -> Option<Arranged> {
    let is_column = |member: &u32| tape[*member].kind == Kind::Object;
    let columns: Vec<_> = tape.each_child(object).filter(is_column).collect();
    let mut numbers: HashMap<&[u8], usize> = HashMap::default();
    // Each cell with the number of its row, and its column.
    let mut cells = Vec::new();
    for &column in &columns {
        for cell in tape.each_child(column) {
            let next = numbers.len();
            cells.push((*numbers.entry(tape.key(cell)).or_insert(next), column, cell));
        }
    }
    cells.sort_unstable();

    let mut json = vec![b'{'];
    for row in cells.chunk_by(|(one, ..), (other, ..)| one == other) {
        let (number, _, first_cell) = row[0];
        if number > 0 {
            json.push(b',');
        }
        write_string(tape.key(first_cell), &mut json);
        json.push(b':');
        for (index, &(_, column, cell)) in row.iter().enumerate() {
            json.push(if index == 0 { b'{' } else { b',' });
            write_string(tape.key(column), &mut json);
            json.push(b':');
            json.extend_from_slice(tape.bytes(tape.raw(cell)));
        }
        json.push(b'}');
        if json.len() > limits::RECORD_BYTES {
            return None;
        }
    }
    json.push(b'}');
    if columns.is_empty() { None } else { Some(Arranged { json, used: columns }) }
}
