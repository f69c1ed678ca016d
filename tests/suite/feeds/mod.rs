//! Seeded random feeds: a shape, documents of that shape, and a project for it that uses every
//! path step, headers, hoists, repeated parents and every type.

mod mapping;
mod shape;

use fastrand::Rng;

use crate::generate::pick;
use mapping::Mapper;
use shape::{Shape, Writer};

/// Stands before each value that does not fit its type. Without it the value is good again.
pub const SPOILER: &str = "SPOILT";

pub struct Feed {
    /// With `SPOILER` in it.
    pub text: String,
    pub transactions: String,
}

/// With `repeats_keys`, an object now and then has a key twice.
pub fn feed(rng: &mut Rng, repeats_keys: bool) -> Feed {
    let record = Shape::record(rng, 3);
    let root = if rng.u32(..4) == 0 { Shape::List(Box::new(record)) } else { record };
    let mut mapper = Mapper::new(rng);
    let transactions = mapper.top_level(&root);
    let spoils_lines = !mapper.has_first_row_at_top;

    let (count, is_pretty) = (pick(rng, &[1, 1, 2, 4]), rng.u32(..4) == 0);
    let mut writer = Writer { rng, repeats_keys, gap: if is_pretty { "\n " } else { "" } };
    let mut documents: Vec<_> = (0..count).map(|_| writer.whole(&root)).collect();
    if count == 4 && !is_pretty && spoils_lines && rng.bool() {
        pick_mut(rng, &mut documents).insert_str(1, SPOILER);
    }
    Feed { text: documents.join("\n"), transactions }
}

fn pick_mut<'a, T>(rng: &mut Rng, all: &'a mut [T]) -> &'a mut T {
    &mut all[rng.usize(..all.len())]
}
