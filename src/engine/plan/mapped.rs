//! Knows whether an object or array at a field's path is something else's to take. If so, it is no
//! misfit for that field, which is just NULL.

use foldhash::HashMap;

use super::reads::{Read, ReadFor};
use crate::path::{End, PatternSet, Step};
use crate::project::{Placement, Project};

pub struct Mapped<'a> {
    placed: &'a Placement<'a>,
    paths: PathTree,
    ignore: &'a PatternSet,
    include: &'a PatternSet,
    /// The most steps that an ignore pattern has.
    longest_ignore: usize,
}

impl<'a> Mapped<'a> {
    pub fn new(
        project: &Project,
        placed: &'a Placement<'a>,
        reads: &[Read],
        (ignore, include): (&'a PatternSet, &'a PatternSet),
    ) -> Mapped<'a> {
        let mut paths = PathTree::default();
        for pattern in &project.ignore {
            paths.add(pattern.steps(), true);
        }
        for read in reads {
            match (read.reader, &read.path.end) {
                (ReadFor::Items | ReadFor::Recursion, _) => {
                    paths.add(&read.steps_from_root(), false);
                }
                (ReadFor::Field(_), End::Value) => {
                    paths.add(&read.steps_from_root(), read.takes_all);
                }
                (ReadFor::Field(_), End::Join(_)) => {
                    paths.add(&[&read.to_start[..], &read.path.steps].concat(), false);
                }
                _ => {}
            }
        }
        let longest_ignore = project.ignore.iter().map(|it| it.steps().len()).max().unwrap_or(0);
        Mapped { placed, paths, ignore, include, longest_ignore }
    }

    pub fn is_below(&self, field: &Read) -> bool {
        let steps = field.steps_from_root();
        self.paths.goes_below(&steps)
            || (!self.include.is_empty() && !self.include.covers(&steps))
            || self.is_ignored_deeper_in_tree(field, &steps)
    }

    /// The field is read at every level of a tree, while its steps name only the top.
    fn is_ignored_deeper_in_tree(&self, field: &Read, steps: &[Step]) -> bool {
        let own = &self.placed[field.transaction];
        for tree in std::iter::successors(Some(own), |inner| Some(&self.placed[inner.parent?])) {
            let Some(inside) = steps.strip_prefix(&tree.steps[..]) else { continue };
            for way in &tree.transaction.recurs {
                let mut level = tree.steps.clone();
                // Each level takes at least one of a pattern's steps.
                for _ in 0..self.longest_ignore {
                    level.extend(way.list_steps());
                    if self.ignore.touches(&[&level, inside].concat()) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// Paths by their keys alone. Which items a list step picks does not matter here.
#[derive(Default)]
struct PathTree {
    keys: HashMap<String, PathTree>,
    /// Under `{}` or a glob.
    any_key: Option<Box<PathTree>>,
    /// The most list steps that any path takes here.
    lists: usize,
    /// Something takes the value here whole: a Json field, or an ignore pattern.
    is_taken_whole: bool,
}

/// The list steps that `steps` begin with, the step after them, and the rest.
fn split(steps: &[Step]) -> (usize, Option<&Step>, &[Step]) {
    let lists = steps.iter().take_while(|step| step.is_list() && **step != Step::Members).count();
    match steps[lists..].split_first() {
        Some((next, rest)) => (lists, Some(next), rest),
        None => (lists, None, &[]),
    }
}

impl PathTree {
    fn add(&mut self, steps: &[Step], takes_whole: bool) {
        let (lists, next, rest) = split(steps);
        self.lists = self.lists.max(lists);
        match next {
            None => self.is_taken_whole |= takes_whole,
            Some(Step::Key(key)) => {
                self.keys.entry(key.clone()).or_default().add(rest, takes_whole);
            }
            Some(Step::Either(choices)) => {
                for choice in choices {
                    self.add(&[choice, rest].concat(), takes_whole);
                }
            }
            Some(Step::Json | Step::Unwrap | Step::View(_)) => self.add(rest, takes_whole),
            Some(_) => self.any_key.get_or_insert_default().add(rest, takes_whole),
        }
    }

    fn goes_below(&self, steps: &[Step]) -> bool {
        if self.is_taken_whole {
            return true;
        }
        let (lists, next, rest) = split(steps);
        let goes_below = |inner: Option<&PathTree>| inner.is_some_and(|it| it.goes_below(rest));
        match next {
            None => self.lists > lists || !self.keys.is_empty() || self.any_key.is_some(),
            Some(Step::Key(key)) => {
                goes_below(self.keys.get(key)) || goes_below(self.any_key.as_deref())
            }
            Some(Step::Either(choices)) => {
                choices.iter().any(|choice| self.goes_below(&[choice, rest].concat()))
            }
            Some(Step::Json | Step::Unwrap | Step::View(_)) => self.goes_below(rest),
            Some(_) => goes_below(self.any_key.as_deref()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::Path;

    #[test]
    fn a_path_goes_below_another_through_any_key_or_list() {
        let cases = [
            ("a/b", false, "a", true),
            ("a[]", false, "a", true),
            ("a[]", false, "a[1]", false),
            ("a[k=1]/b", false, "a[2]", true),
            ("a", false, "a", false),
            ("a", true, "a/b", true),
            ("m{}/x/y", false, "m/k/x", true),
            ("a|b/c", false, "b", true),
            ("a/b", false, "c|a", true),
            ("a/json()/b", false, "a", true),
            ("a/b", false, "c", false),
        ];
        for (other, takes_whole, field, expected) in cases {
            let steps = |path: &str| path.parse::<Path>().unwrap().steps;
            let mut tree = PathTree::default();
            tree.add(&steps(other), takes_whole);
            assert_eq!(tree.goes_below(&steps(field)), expected, "{other} below {field}");
        }
    }
}
