//! A set of positions in a list, which mostly follow one another.

use std::ops::Range;

/// In order, with a gap between any two.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Positions(Vec<Range<u32>>);

impl Positions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, position: u32) -> bool {
        let first = self.0.partition_point(|run| run.end <= position);
        self.0.get(first).is_some_and(|run| run.contains(&position))
    }

    pub fn insert(&mut self, position: u32) {
        self.insert_run(position..position + 1);
    }

    pub fn extend(&mut self, other: &Positions) {
        for run in &other.0 {
            self.insert_run(run.clone());
        }
    }

    fn insert_run(&mut self, mut new: Range<u32>) {
        let first = self.0.partition_point(|run| run.end < new.start);
        let end = self.0.partition_point(|run| run.start <= new.end);
        for touched in &self.0[first..end] {
            new = new.start.min(touched.start)..new.end.max(touched.end);
        }
        self.0.splice(first..end, [new]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_join_and_gaps_stay() {
        let mut positions = Positions::default();
        for position in [7, 2, 4, 3, 3, 8] {
            positions.insert(position);
        }
        assert_eq!(positions.0, [2..5, 7..9]);
        assert_eq!(Vec::from_iter((0..10).filter(|it| positions.contains(*it))), [2, 3, 4, 7, 8]);
    }
}
