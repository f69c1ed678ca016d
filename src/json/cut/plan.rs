//! Tells the cutter which containers it may cut up, and which members to keep for the skeleton.

use super::chunk::Level;
use crate::path::Step;
use crate::value::Kind;

/// The paths of a plan, as far as cutting is concerned. The default cuts anything anywhere.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// To each record. A record is never cut.
    pub records: Vec<Vec<Step>>,
    /// To each record, if the document is an array.
    pub records_in_array: Vec<Vec<Step>>,
    /// To values that are read once per document, outside any record.
    pub kept: Vec<Vec<Step>>,
    /// The same, if the document is an object.
    pub kept_in_object: Vec<Vec<Step>>,
    /// JSON Lines is cut only between lines: one may have to be rejected, or is a header.
    pub whole_lines: bool,
    /// No container of up to this size is cut up, however small chunks are.
    pub whole_bytes: usize,
}

/// How a path stands to one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Outside,
    /// It goes on into the value's members, each on its own.
    Through,
    /// It needs the value whole.
    Covers,
}

/// A value: the open containers around it, its key in the innermost, and its kind if it is a
/// container itself.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub spine: &'a [Level],
    pub key: &'a str,
    pub kind: Option<Kind>,
}

impl Guide {
    pub(super) fn records(&self, place: Place) -> Relation {
        let paths =
            self.records.iter().chain(place.if_root_is(Kind::Array, &self.records_in_array));
        paths.map(|steps| place.relation(steps, 0, true)).max().unwrap_or(Relation::Outside)
    }

    pub(super) fn kept(&self, place: Place) -> Relation {
        let paths = self.kept.iter().chain(place.if_root_is(Kind::Object, &self.kept_in_object));
        paths.map(|steps| place.relation(steps, 0, false)).max().unwrap_or(Relation::Outside)
    }
}

impl Place<'_> {
    fn if_root_is(self, kind: Kind, paths: &[Vec<Step>]) -> &[Vec<Step>] {
        if self.spine.first().map(|root| root.kind).or(self.kind) == Some(kind) {
            paths
        } else {
            &[]
        }
    }

    /// Follows `steps` from the container at `depth`. Unless `streams`, a list is needed whole.
    fn relation(self, steps: &[Step], depth: usize, streams: bool) -> Relation {
        let Some((step, rest)) = steps.split_first() else { return Relation::Covers };
        let level = self.spine.get(depth);
        let Some(kind) = level.map(|level| level.kind).or(self.kind) else {
            return Relation::Covers;
        };
        let key = self.spine.get(depth + 1).map_or(self.key, |inner| &inner.key);
        let is_simple =
            |choices: &[Vec<Step>]| choices.iter().all(|it| matches!(it[..], [Step::Key(_)]));
        let (taken, rest) = match (step, kind) {
            (Step::Either(choices), _) if !is_simple(choices) => return Relation::Covers,
            (Step::Key(_) | Step::Either(_), Kind::Object) => {
                (step.takes_key(key.as_bytes()), rest)
            }
            (Step::Position(position), Kind::Array) => {
                (level.is_some_and(|it| it.members as usize + 1 == *position), rest)
            }
            (Step::Json, _) | (Step::Each | Step::Position(1), Kind::Object) => {
                return self.relation(rest, depth, streams);
            }
            (Step::Each | Step::Filter(_), Kind::Array) | (Step::Members, Kind::Object)
                if !streams =>
            {
                return Relation::Covers;
            }
            (Step::Each, Kind::Array) | (Step::Members, Kind::Object) => (true, rest),
            (Step::Filter(_), Kind::Array) => (true, &[][..]),
            (Step::Filter(_), _) => return Relation::Covers,
            // The path finds nothing in it, but it still hides an earlier value of its key.
            _ if !streams && level.is_none() => return Relation::Through,
            _ => return Relation::Outside,
        };
        match level {
            None => Relation::Through,
            Some(_) if taken => self.relation(rest, depth + 1, streams),
            Some(_) => Relation::Outside,
        }
    }
}
