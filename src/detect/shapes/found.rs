//! What a shape can say that it found.

use crate::path::Step;
use crate::profile::Summary;
use crate::project::Header;

pub enum ValueShape<'a> {
    /// The whole value is in these parts, which stay in the row. Each has the step to it.
    Parts(Vec<(Step, &'a Summary)>),
    /// Its items are the rows of a table.
    List,
    /// Its members are the rows of a table.
    Keyed,
}

pub enum ItemShape {
    /// An array, with a step in `columns` for each position of `row`.
    Row { row: Summary, columns: Vec<Step>, header: Option<Header> },
    /// An item that holds its like, at `way_down`. `all_levels` is without that list.
    Tree { all_levels: Summary, way_down: Vec<Step> },
}

#[derive(Debug, PartialEq, Eq)]
pub enum DocumentShape {
    /// Each document is one row, spelled as an array.
    Rows,
    /// Each document is a record, or an array of records.
    Records,
}

pub fn by_position(positions: &[Summary]) -> Vec<(Step, &Summary)> {
    (1..).map(Step::Position).zip(positions).collect()
}

pub fn by_key(object: &Summary) -> Vec<(Step, &Summary)> {
    object.fields().map(|(key, field)| (Step::key(key), field)).collect()
}
