//! What a shape can say that it found.

use std::borrow::Cow;

use crate::path::Step;
use crate::profile::Summary;
use crate::project::Header;
use crate::value::Stats;

pub enum ValueShape<'a> {
    /// The whole value is in these parts.
    Parts(Vec<Part<'a>>),
    /// Its objects are in these parts. A plain value in their place gets a column.
    Members(Vec<Part<'a>>),
    /// Its items are the rows of a table.
    List,
    /// Its members are the rows of a table.
    Keyed,
}

pub struct Part<'a> {
    /// From the value that it is a part of.
    pub steps: Vec<Step>,
    /// The keys and positions that it adds to a name, which need not be those of `steps`.
    pub named: Vec<Step>,
    pub value: Cow<'a, Summary>,
    pub role: Role,
}

#[derive(Clone, Debug, Default)]
pub enum Role {
    /// It may have a shape of its own.
    #[default]
    Nested,
    /// One column for its plain values.
    Plain,
    /// The same for milliseconds since 1970, or ISO 8601.
    Instant,
    Json,
    /// A list whose rows also take the item at their position in each of these.
    Parallel(Vec<Column>),
}

#[derive(Clone, Debug)]
pub struct Column {
    /// As a part's, to the list. That may be the rows' own.
    pub steps: Vec<Step>,
    pub named: Vec<Step>,
    pub items: Stats,
}

impl<'a> Part<'a> {
    pub fn at(step: Step, value: &'a Summary) -> Part<'a> {
        let named = vec![step.clone()];
        Part { steps: vec![step], named, value: Cow::Borrowed(value), role: Role::Nested }
    }

    /// One that adds nothing to a name.
    pub fn nameless(steps: Vec<Step>, value: Cow<'a, Summary>, role: Role) -> Part<'a> {
        Part { steps, named: Vec::new(), value, role }
    }

    /// As a part of the value that `outer` leads from, with the same name.
    pub fn behind(mut self, outer: &[Step]) -> Part<'a> {
        self.steps.splice(0..0, outer.iter().cloned());
        self
    }

    pub fn into_owned(self) -> Part<'static> {
        let Part { steps, named, value, role } = self;
        Part { steps, named, value: Cow::Owned(value.into_owned()), role }
    }
}

pub enum ItemShape {
    /// An item that is read by position or by a header.
    Row { parts: Vec<Part<'static>>, header: Option<Header> },
    /// An item that holds its like, at each of `ways_down`. `all_levels` is without those lists.
    Tree { all_levels: Box<Summary>, ways_down: Vec<Vec<Step>> },
}

impl ItemShape {
    /// `columns` has a step for each position of `row`.
    pub fn row(row: &Summary, columns: impl Iterator<Item = Step>, header: Option<Header>) -> Self {
        let parts =
            columns.zip(row.columns()).map(|(step, cell)| Part::at(step, cell).into_owned());
        ItemShape::Row { parts: parts.collect(), header }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum DocumentShape {
    /// Each document is one row, spelled as an array.
    Rows,
    /// Each document is a record, or an array of records.
    Records,
}

pub fn by_position(positions: &[Summary]) -> Vec<Part<'_>> {
    (1..).zip(positions).map(|(number, item)| Part::at(Step::Position(number), item)).collect()
}

pub fn by_key(object: &Summary) -> Vec<Part<'_>> {
    object.fields().map(|(key, field)| Part::at(Step::key(key), field)).collect()
}

/// The keys that a header gives the cells of a row, however many those are.
pub fn by_header(names: &[String]) -> impl Iterator<Item = Step> {
    let beyond = (names.len() + 1..).map(|position| format!("column_{position}"));
    names.iter().cloned().chain(beyond).map(Step::Key)
}
