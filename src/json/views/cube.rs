//! `cube()`: a JSON-stat dataset of version 1 or 2, as an array of
//! `{"dimension":{"area":{"label":"Norway","code":"NO"}},"value":4.1,"status":"e"}`.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::arranged::{Arranged, write_string};
use crate::base::limits;
use crate::json::tape::Tape;
use crate::value::{Kind, as_text};

/// `None` if the sizes, the categories and the values do not agree.
pub fn arrange(tape: &mut Tape, dataset: u32) -> Option<Arranged> {
    let by_id = member(tape, dataset, "dimension", Kind::Object)?;
    // Version 1 has these two among the dimensions.
    let list =
        |key| member(tape, dataset, key, Kind::Array).or(member(tape, by_id, key, Kind::Array));
    let (ids, sizes, values) = (list("id")?, list("size")?, tape.member(dataset, "value")?);
    let mut used = vec![ids, sizes, values];
    let (ids, sizes): (Vec<_>, Vec<_>) =
        (tape.each_child(ids).collect(), tape.each_child(sizes).collect());
    let mut dimensions = Vec::new();
    for (&id, &size) in ids.iter().zip(&sizes) {
        let categories = categories(tape, by_id, id, &mut used)?;
        if Some(categories.len()) != whole_number(tape.bytes(tape[size].text)) {
            return None;
        }
        dimensions.push(categories);
    }
    let count = dimensions.iter().try_fold(1, |count: usize, it| count.checked_mul(it.len()))?;
    if ids.len() != sizes.len() || ids.is_empty() {
        return None;
    }
    let statuses = Statuses::of(tape, tape.member(dataset, "status"), count)?;
    let mut cells: BTreeMap<_, _> =
        cells(tape, values, count)?.into_iter().map(|(at, value)| (at, Some(value))).collect();
    // A status may say why a value is missing.
    if let Statuses::ByPosition(statuses) = &statuses {
        for position in statuses.keys() {
            cells.entry(*position).or_insert(None);
        }
    }

    let mut json = vec![b'['];
    for (position, value) in cells {
        json.extend_from_slice(if json.len() > 1 { b"," } else { b"" });
        write_categories(&dimensions, position, count, &mut json);
        json.extend_from_slice(br#","value":"#);
        json.extend_from_slice(value.map_or(b"null", |value| tape.bytes(tape.raw(value))));
        if let Some(status) = statuses.at(position) {
            json.extend_from_slice(br#","status":"#);
            json.extend_from_slice(tape.bytes(tape.raw(status)));
        }
        json.push(b'}');
        if json.len() > limits::RECORD_BYTES {
            return None;
        }
    }
    json.push(b']');
    used.extend(tape.member(dataset, "status"));
    Some(Arranged { json, used })
}

/// The last dimension changes from one value to the next.
fn write_categories(
    dimensions: &[Vec<Vec<u8>>],
    position: usize,
    count: usize,
    json: &mut Vec<u8>,
) {
    json.extend_from_slice(br#"{"dimension":"#);
    let mut stride = count;
    for (number, categories) in dimensions.iter().enumerate() {
        stride /= categories.len();
        json.push(if number == 0 { b'{' } else { b',' });
        json.extend_from_slice(&categories[position / stride % categories.len()]);
    }
    json.push(b'}');
}

fn member(tape: &Tape, object: u32, key: &str, kind: Kind) -> Option<u32> {
    tape.member(object, key).filter(|member| tape[*member].kind == kind)
}

fn whole_number(text: &[u8]) -> Option<usize> {
    as_text(text).parse().ok()
}

/// For each category of the dimension `id` in order, its member of a row.
fn categories(tape: &mut Tape, by_id: u32, id: u32, used: &mut Vec<u32>) -> Option<Vec<Vec<u8>>> {
    let id = tape.plain(id);
    let dimension = member(tape, by_id, as_text(tape.bytes(id)), Kind::Object)?;
    let category = member(tape, dimension, "category", Kind::Object)?;
    let (index, labels) =
        (tape.member(category, "index"), member(tape, category, "label", Kind::Object));
    used.extend(index.into_iter().chain(labels));
    let codes = match index {
        Some(index) => codes_in_order(tape, index)?,
        // A dimension of one category needs no index.
        None => match tape.each_child(labels?).collect::<Vec<_>>()[..] {
            [only] => vec![tape.key(only).to_vec()],
            _ => return None,
        },
    };
    let labels = labels.into_iter().flat_map(|labels| tape.each_child(labels));
    let labels: HashMap<_, _> = labels.map(|label| (tape.key(label), label)).collect();
    let mut all = Vec::new();
    for code in codes {
        let mut json = Vec::new();
        write_string(tape.bytes(id), &mut json);
        json.extend_from_slice(br#":{"label":"#);
        match labels.get(&code[..]) {
            Some(label) => json.extend_from_slice(tape.bytes(tape.raw(*label))),
            None => write_string(&code, &mut json),
        }
        json.extend_from_slice(br#","code":"#);
        write_string(&code, &mut json);
        json.push(b'}');
        all.push(json);
    }
    Some(all)
}

/// `index` is an array of codes, or an object that gives each its position.
fn codes_in_order(tape: &mut Tape, index: u32) -> Option<Vec<Vec<u8>>> {
    let entries: Vec<_> = tape.each_child(index).collect();
    let mut codes = vec![None; entries.len()];
    for (number, entry) in entries.into_iter().enumerate() {
        let text = tape.plain(entry);
        if tape[index].kind == Kind::Array {
            codes[number] = Some(tape.bytes(text).to_vec());
        } else {
            *codes.get_mut(whole_number(tape.bytes(text))?)? = Some(tape.key(entry).to_vec());
        }
    }
    codes.into_iter().collect()
}

/// The values by their position from 0. An array has all `count` of them, and an object some.
fn cells(tape: &Tape, values: u32, count: usize) -> Option<Vec<(usize, u32)>> {
    let mut cells = Vec::new();
    match tape[values].kind {
        Kind::Array => cells.extend(tape.each_child(values).enumerate()),
        Kind::Object => {
            for value in tape.each_child(values) {
                cells.push((whole_number(tape.key(value)).filter(|it| *it < count)?, value));
            }
            cells.sort_unstable();
            let repeats = cells.windows(2).any(|pair| pair[0].0 == pair[1].0);
            return if repeats { None } else { Some(cells) };
        }
        _ => return None,
    }
    if cells.len() == count { Some(cells) } else { None }
}

enum Statuses {
    Same(Option<u32>),
    ByPosition(HashMap<usize, u32>),
}

impl Statuses {
    fn of(tape: &Tape, status: Option<u32>, count: usize) -> Option<Statuses> {
        let Some(list) = status.filter(|status| tape[*status].kind.is_container()) else {
            return Some(Statuses::Same(status));
        };
        if tape[list].kind == Kind::Array && tape.each_child(list).nth(1).is_none() {
            return Some(Statuses::Same(tape.each_child(list).next()));
        }
        Some(Statuses::ByPosition(cells(tape, list, count)?.into_iter().collect()))
    }

    fn at(&self, position: usize) -> Option<u32> {
        match self {
            Statuses::Same(status) => *status,
            Statuses::ByPosition(statuses) => statuses.get(&position).copied(),
        }
    }
}
