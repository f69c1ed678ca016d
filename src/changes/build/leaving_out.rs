//! The fewest patterns that ignore all of a sample but what one table reads. A key that comes new
//! beside a value of the table is still reported.

use foldhash::HashSet;

use super::catalogue::Catalogue;
use crate::path::{Pattern, Step, View};
use crate::project::{Edit, steps_from_root};

/// `read` has the steps from the root to each value that is read whole, and `rows` those to the
/// table's items.
pub fn ignore_all_but(catalogue: &Catalogue, rows: &[Step], read: &[Vec<Step>]) -> Vec<Edit> {
    let whole: HashSet<_> = read.iter().map(|steps| Pattern::covering(steps)).collect();
    let mut on_the_way = HashSet::default();
    for steps in read.iter().map(Vec::as_slice).chain([rows]) {
        on_the_way.extend((0..=steps.len()).map(|length| Pattern::covering(&steps[..length])));
    }

    let mut edits = Vec::new();
    let levels = catalogue.project.placed();
    for (level, placed) in levels.indexed() {
        // The paths in a cube's rows are not those of the values that they are made from.
        if let [dataset @ .., Step::View(View::Cube), _] = &placed.steps[..] {
            let keys = ["dimension", "id", "size"].map(Step::key);
            edits.extend(keys.map(|key| Edit::Ignore([dataset, &[key]].concat())));
        }
        let transaction = placed.transaction;
        let names = transaction.header.iter().flat_map(|header| header.namings());
        let mut paths: Vec<_> = names.map(|(_, names)| names.clone()).collect();
        paths.extend(transaction.fields.iter().map(|field| field.effective_path().into_owned()));
        for steps in paths.iter().filter_map(|path| steps_from_root(&levels, level, path)) {
            let mut starts = (1..=steps.len()).map(|length| &steps[..length]);
            match starts.find(|start| !on_the_way.contains(&Pattern::covering(start))) {
                Some(start) => edits.push(Edit::Ignore(start.to_vec())),
                None if whole.contains(&Pattern::covering(&steps)) => {}
                None => edits.push(Edit::Ignore(steps)),
            }
        }
    }
    edits
}
