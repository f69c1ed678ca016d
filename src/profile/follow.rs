//! Follows a path through a summary, as `json::Selector` does through one document.

use std::borrow::Cow;

use super::merge::merged;
use super::summary::Summary;
use crate::path::Step;
use crate::value::Stats;

impl Summary {
    /// A summary of every value that `steps` select; `None` if the sample has no such path.
    ///
    /// It holds further values where a summary cannot tell them apart: the items that a filter
    /// would refuse, pooled items and members beside the one asked for, and a later choice in an
    /// object that has an earlier one. A profile does not open strings, so it has nothing in them.
    pub fn follow(&self, steps: &[Step]) -> Option<Cow<'_, Summary>> {
        let mut found = Cow::Borrowed(self);
        for step in steps {
            found = match found {
                Cow::Borrowed(summary) => summary.step(step)?,
                Cow::Owned(summary) => Cow::Owned(summary.step(step)?.into_owned()),
            };
        }
        Some(found)
    }

    /// The plain values that `steps` select, which may be none.
    pub fn stats_at(&self, steps: &[Step]) -> Stats {
        self.follow(steps).map(|found| found.stats.clone()).unwrap_or_default()
    }

    fn step(&self, step: &Step) -> Option<Cow<'_, Summary>> {
        let pooled_members = self.members.pooled().map(Cow::Borrowed);
        match step {
            Step::Key(key) => self.field(key).map(Cow::Borrowed).or(pooled_members),
            Step::Glob(_) => {
                let taken = self.fields().filter(|(key, _)| step.takes_key(key.as_bytes()));
                merged(taken.map(|(_, field)| Cow::Borrowed(field))).or(pooled_members)
            }
            Step::Either(choices) => self.either(choices),
            Step::Each | Step::FromEnd(_) | Step::OwnPosition | Step::Filter(_) => {
                Some(self.with_single_values(self.items.all()))
            }
            Step::Position(position) => self.at_position(*position),
            Step::Members => Some(self.member()),
            Step::Json => self.opened(),
            Step::Unwrap => Some(Cow::Owned(self.unwrapped())),
            Step::View(view) => self.viewed(*view).map(Cow::Owned),
            // A profile has no parts of texts.
            Step::Split(_) => None,
        }
    }

    /// Each value takes its first choice that is not null, so any choice may be taken, up to the
    /// first that every value has.
    fn either(&self, choices: &[Vec<Step>]) -> Option<Cow<'_, Summary>> {
        let mut found = Vec::new();
        for choice in choices {
            found.extend(self.follow(choice));
            if self.always_has(choice) {
                break;
            }
        }
        merged(found)
    }

    /// Whether `keys` lead from every value here to one that is not null.
    fn always_has(&self, keys: &[Step]) -> bool {
        let not_null = |summary: &Summary| summary.count() - summary.stats.nulls;
        let found = keys.iter().try_fold(self, |object, key| object.field(key.as_key()?));
        found.is_some_and(|found| not_null(found) == not_null(self))
    }

    fn at_position(&self, position: usize) -> Option<Cow<'_, Summary>> {
        let index = position - 1;
        if let Some(picked) = self.picked.get(index) {
            return Some(Cow::Borrowed(picked));
        }
        let items = match self.columns() {
            [] => self.items.pooled(),
            positions => Some(positions.get(index)?),
        };
        let items = items.map(Cow::Borrowed);
        // A single value is a list of one item.
        Some(if position == 1 { self.with_single_values(items) } else { items.unwrap_or_default() })
    }

    /// What is inside the strings here, and every other value as it is.
    fn opened(&self) -> Option<Cow<'_, Summary>> {
        let mut found = Vec::from_iter(self.inside.as_deref().map(Cow::Borrowed));
        if self.count() > self.stats.strings {
            let mut others = Summary { inside: None, ..self.clone() };
            if others.stats.strings > 0 {
                others.stats.strings = 0;
                others.stats.example = None;
            }
            found.push(Cow::Owned(others));
        }
        merged(found)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::json::{Hit, Reach, Selector, Tape};
    use crate::path::Path;
    use crate::value::Kind;

    #[test]
    fn each_step_leads_to_what_it_selects() {
        let cases = [
            (r#"{"a":1} {"a":null} [{"a":2}]"#, "a", Some("1v 1n")),
            (r#"{"a":1}"#, "b", None),
            (r#"[1,2] 3 {} null"#, "[]", Some("3v 1o")),
            (r#"[1,null] [2,null] 3"#, "[1]", Some("3v")),
            (r#"[1,null] [2,null] 3"#, "[2]", Some("2n")),
            (r#"[1,2]"#, "[3]", None),
            (r#"[1,2] [3] {}"#, "[2]", Some("3v")),
            (r#"[{"a":1},{"a":2}]"#, "[a=1]/a", Some("2v")),
            (r#"{"a":1,"b":null} [2]"#, "{}", Some("1v 1n")),
            (r#"{"a":1} {"b":{}}"#, "a|b", Some("1v 1o")),
            (r#"{"a":1,"b":{}} {"a":2}"#, "a|b", Some("2v")),
            (r#"{"a":1}"#, "b|c", None),
            (r#"{"a":1} "text""#, "json()/a", Some("1v")),
            (r#""text""#, "json()", None),
        ];
        for (json, path, expected) in cases {
            let steps = path.parse::<Path>().unwrap().steps;
            let found = Summary::of(json).follow(&steps).map(|found| found.sketch());
            assert_eq!(found.as_deref(), expected, "{path} in {json}");
        }
    }

    fn random_value(rng: &mut Rng, depth: u32) -> String {
        match rng.u32(..if depth == 0 { 2 } else { 8 }) {
            0..2 => rng.choice(["null", "true", "1", "2", r#""x""#]).unwrap().to_owned(),
            2..6 => {
                let mut members = Vec::new();
                for key in ["a", "b", "ab"] {
                    if rng.u32(..3) > 0 {
                        members.push(format!(r#""{key}":{}"#, random_value(rng, depth - 1)));
                    }
                }
                format!("{{{}}}", members.join(","))
            }
            _ => {
                let items: Vec<_> =
                    (0..rng.u32(..4)).map(|_| random_value(rng, depth - 1)).collect();
                format!("[{}]", items.join(","))
            }
        }
    }

    fn random_step(rng: &mut Rng) -> Step {
        let texts = [
            "a",
            "b",
            "ab",
            "[]",
            "[]",
            "{}",
            "json()",
            "[1]",
            "[2]",
            "[a=1]",
            "[.!=null]",
            "a|b",
            "(a/b|[2]|.)",
        ];
        match texts.get(rng.usize(..=texts.len())) {
            Some(text) => text.parse::<Path>().unwrap().steps.remove(0),
            None => Step::Glob("a*".to_owned()),
        }
    }

    /// Whether a summary knows enough to give no more than the step selects.
    fn is_exact(step: &Step) -> bool {
        match step {
            Step::Key(_) | Step::Each | Step::Members | Step::Json => true,
            Step::Glob(_) | Step::Either(_) | Step::Position(_) | Step::Filter(_) => false,
            Step::FromEnd(_) | Step::OwnPosition | Step::Split(_) => false,
            Step::Unwrap | Step::View(_) => false,
        }
    }

    /// How many nulls, booleans, numbers, strings, objects and arrays `steps` select.
    fn selected(documents: &[String], steps: &[Step]) -> [u64; 6] {
        let mut counts = [0; 6];
        for document in documents {
            let mut tape = Tape::default();
            let text = tape.append(document.as_bytes());
            let root = tape.parse_whole(text).unwrap();
            let mut selector = Selector::default();
            selector.select(&mut tape, steps, Hit::at(root), Reach::All);
            for hit in &selector.hits {
                let index = match tape[hit.token].kind {
                    Kind::Null => 0,
                    Kind::Boolean => 1,
                    Kind::Object => 4,
                    Kind::Array => 5,
                    kind if kind.is_string() => 3,
                    _ => 2,
                };
                counts[index] += 1;
            }
        }
        counts
    }

    #[test]
    fn following_agrees_with_the_selector() {
        let mut paths_with_hits = 0;
        for seed in 0..300 {
            let rng = &mut Rng::with_seed(seed);
            let documents: Vec<_> = (0..rng.u32(1..4)).map(|_| random_value(rng, 4)).collect();
            let summary = Summary::of(&documents.join("\n"));
            for _ in 0..30 {
                let steps: Vec<_> = (0..rng.u32(1..5)).map(|_| random_step(rng)).collect();
                let selected = selected(&documents, &steps);
                let found = summary.follow(&steps).unwrap_or_default();
                let Stats { nulls, booleans, numbers, strings, .. } = found.stats;
                let followed = [nulls, booleans, numbers, strings, found.objects, found.arrays];
                let agree = if steps.iter().all(is_exact) {
                    followed == selected
                } else {
                    followed.iter().zip(&selected).all(|(followed, selected)| followed >= selected)
                };
                assert!(agree, "{steps:?} in {documents:?}: {followed:?}, not {selected:?}");
                if selected != [0; 6] {
                    paths_with_hits += 1;
                }
            }
        }
        assert!(paths_with_hits > 2000, "only {paths_with_hits} paths select anything");
    }
}
