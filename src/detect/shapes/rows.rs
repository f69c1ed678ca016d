//! Arrays that stand for rows or coordinates, and so get a column for each position.

use crate::detect::proposer::{Proposer, Trail};
use crate::path::{Base, Path, Step, name_parts};
use crate::profile::{Labels, Summary};
use crate::project::{Header, Transaction};

const COORDINATE_WORDS: [&str; 9] =
    ["coord", "bbox", "point", "pos", "lat", "lon", "loc", "xy", "bounds"];
const HEADER_WORDS: [&str; 7] = ["col", "head", "field", "name", "key", "label", "meta"];

const NO_VALUE_WORDS: [&str; 9] =
    ["n/a", "na", "nan", "null", "none", "nil", "unknown", "missing", "tbd"];

pub fn are_coordinates(node: &Summary, steps: &[Step]) -> bool {
    let positions = node.positions();
    let is_numbers =
        |it: &Summary| it.stats.numbers > 0 && it.stats.numbers + it.stats.nulls == it.count();
    // One array alone does not show that the length is fixed.
    let is_fixed = node.arrays > 1 || is_named(steps, &COORDINATE_WORDS);
    (2..=4).contains(&positions.len())
        && is_fixed
        && holds_only_arrays(node)
        && positions.iter().all(is_numbers)
}

/// Whether the items of a list are arrays of one length.
pub fn are_rows(item: &Summary) -> bool {
    item.positions().len() >= 2 && holds_only_arrays(item)
}

fn holds_only_arrays(node: &Summary) -> bool {
    node.stats.values() == 0 && !node.has_members()
}

fn is_named(steps: &[Step], words: &[&str]) -> bool {
    let key = name_parts(steps).pop().unwrap_or_default().to_lowercase();
    words.iter().any(|word| key.contains(word))
}

impl Proposer<'_> {
    /// The fields for rows that are arrays, bound by name where there is a header.
    pub fn rows(
        &self,
        list: &Summary,
        row: &Summary,
        steps: &[Step],
        around: &Summary,
        depth: usize,
        top_level: bool,
    ) -> Transaction {
        let mut found = Transaction::default();
        let mut row = row.clone();
        let mut names = None;
        if let Some((labels, path)) = header_beside(around, row.positions().len()) {
            let base = if top_level { Base::Root } else { Base::Up(1) };
            // From the root, a path would reach the header of the first outer item only.
            if !top_level
                || steps[depth..steps.len() - 1]
                    .iter()
                    .all(|step| !matches!(step, Step::Each | Step::Members))
            {
                found.header = Some(Header::From(Path { base, steps: path, ..Path::default() }));
                names = Some(labels.names);
            }
        } else if list.arrays == 1
            && steps.last() != Some(&Step::Members)
            && starts_with_header(&row)
        {
            found.header = Some(Header::FirstRow);
            names = row.labels().map(|labels| labels.names.clone());
            row.positions_mut().iter_mut().for_each(|column| column.stats.discount_header(1));
        }
        let mut trail = Trail::new(&row, steps);
        match names {
            None => self.spread_each(row.positions(), &mut trail, &mut found),
            Some(names) => {
                for (name, column) in names.iter().zip(row.positions()) {
                    self.descend(column, Step::key(name), &mut trail, &mut found);
                }
            }
        }
        found
    }
}

/// A list of `width` names that is not inside another list, with the steps to each name.
fn header_beside(around: &Summary, width: usize) -> Option<(Labels, Vec<Step>)> {
    around.fields().find_map(|(key, node)| {
        let mut steps = vec![Step::key(key)];
        let fits = |labels: &&Labels| {
            !labels.vary && labels.names.len() == width && node.arrays == around.objects
        };
        if let Some(labels) = node.labels().filter(fits).filter(|_| is_named(&steps, &HEADER_WORDS))
        {
            steps.push(Step::Each);
            steps.extend(labels.key.map(Step::key));
            return Some((labels.clone(), steps));
        }
        let (labels, inner) =
            header_beside(node, width).filter(|_| node.objects == around.objects)?;
        Some((labels, [steps, inner].concat()))
    })
}

/// Whether the first row is all names, above a column that otherwise holds no text.
fn starts_with_header(row: &Summary) -> bool {
    let is_name = |name: &String| {
        name.contains(char::is_alphabetic) && !NO_VALUE_WORDS.contains(&&*name.to_lowercase())
    };
    let stands_out = |column: &Summary| column.stats.strings == 1 && column.stats.values() > 1;
    row.labels().is_some_and(|it| it.key.is_none() && it.names.iter().all(is_name))
        && row.positions().iter().any(stands_out)
}
