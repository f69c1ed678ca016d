//! Paths as a job records them: from the root, and alike wherever they read the same values.

use crate::path::{End, Path, Step};
use crate::project::{Field, Placed, steps_from_root};

/// A path with more choices than this is remembered by the first of them.
const MOST_CHOICES: usize = 64;

pub fn item_paths(steps: &[Step]) -> Vec<String> {
    let steps: Vec<_> =
        steps.iter().filter(|step| !matches!(step, Step::Filter(_))).cloned().collect();
    each_choice(&steps).into_iter().map(|steps| Path::absolute(steps).to_string()).collect()
}

/// What `field` of `placed[at]` reads. A list and a single value are the same thing here, and
/// neither a filter on the table's rows, the level of a tree nor a hoist makes a value another.
pub fn paths_of(placed: &[Placed], at: usize, field: &Field) -> Vec<String> {
    let path = field.effective_path();
    let start = Path { base: path.base, ..Path::default() };
    let Some(mut to_item) = steps_from_root(placed, at, &start) else {
        return Vec::new();
    };
    to_item.retain(|step| !matches!(step, Step::Filter(_)));
    let mut routes = vec![[&to_item[..], &path.steps].concat()];
    if let (Some(recurs), true) = (&placed[at].transaction.recurs, field.reads_item()) {
        routes.push([&to_item[..], &recurs.steps, &path.steps].concat());
    }
    for hoist in placed[at].transaction.hoisted.iter().filter(|_| field.reads_item()) {
        let list = hoist.path.list_steps();
        let agree = |(own, step): (&Step, &Step)| {
            own == step || (*own == Step::Each && matches!(step, Step::Position(_)))
        };
        if path.steps.len() >= list.len() && list.iter().zip(&path.steps).all(agree) {
            routes.push([&to_item[..], &list, &path.steps[list.len()..]].concat());
        }
    }
    let end = match path.end {
        End::Join(_) => End::Value,
        other => other,
    };
    let choices = routes.iter().flat_map(|steps| each_choice(steps));
    choices.map(|steps| Path { end: end.clone(), ..Path::absolute(steps) }.to_string()).collect()
}

fn each_choice(steps: &[Step]) -> Vec<Vec<Step>> {
    let mut all = vec![Vec::new()];
    for step in steps {
        match step {
            Step::Each => {}
            Step::Either(choices) => {
                let ends: Vec<_> = choices.iter().flat_map(|choice| each_choice(choice)).collect();
                let longer =
                    all.iter().flat_map(|start| ends.iter().map(|end| [&start[..], end].concat()));
                all = longer.take(MOST_CHOICES).collect();
            }
            _ => {
                for start in &mut all {
                    start.push(step.clone());
                }
            }
        }
    }
    all
}
