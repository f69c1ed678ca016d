//! What the user's settings say about a path, whatever the sample has there.

use foldhash::{HashMap, HashSet};

use crate::path::{Filter, Literal, Path, PatternSet, Step};
use crate::project::{Arrays, Detection, Header, Project, steps_from_root};

pub struct Preferences<'a> {
    pub project: &'a Project,
    pub options: &'a Detection,
    ignore: PatternSet,
    include: PatternSet,
    keep_json: PatternSet,
    plain: PatternSet,
    /// For each array whose items the project reads by their one key, those keys.
    spread: HashMap<Vec<Step>, HashSet<String>>,
    /// The arrays that a header of the project gives keys to.
    headed: HashSet<Vec<Step>>,
    /// The objects that the project reads members of by key already, each by its keys alone.
    read_by_key: HashSet<Vec<Step>>,
}

impl<'a> Preferences<'a> {
    pub fn new(project: &'a Project) -> Preferences<'a> {
        Preferences {
            project,
            options: &project.detection,
            ignore: PatternSet::new(&project.ignore),
            include: PatternSet::new(&project.detection.include),
            keep_json: PatternSet::new(&project.detection.keep_json),
            plain: PatternSet::new(&project.detection.plain),
            spread: HashMap::default(),
            headed: HashSet::default(),
            read_by_key: HashSet::default(),
        }
    }

    /// For the values that the project's own transactions leave behind.
    pub fn extending(project: &'a Project) -> Preferences<'a> {
        let mut preferences = Preferences::new(project);
        let all = project.placed();
        for (index, placed) in all.indexed() {
            preferences.note_read(&placed.steps);
            if let Some(Header::Cells(arrays)) = &placed.transaction.header {
                let to_cells = |(cells, _): &(Path, _)| [&placed.steps[..], &cells.steps].concat();
                preferences.headed.extend(arrays.iter().map(|it| keys_alone(&to_cells(it))));
            }
            for field in &placed.transaction.fields {
                if let Some(steps) = steps_from_root(&all, index, &field.effective_path()) {
                    preferences.note_read(&steps);
                }
            }
        }
        preferences
    }

    fn note_read(&mut self, steps: &[Step]) {
        for (index, pair) in steps.windows(2).enumerate() {
            if let [filter @ Step::Filter(_), Step::Key(key)] = pair
                && *filter == item_with(key)
            {
                self.spread.entry(keys_alone(&steps[..index])).or_default().insert(key.clone());
            }
        }
        let mut keys = keys_alone(steps);
        while let Some(last) = keys.pop() {
            // The objects around one that is known are known too.
            if last != Step::Members && !self.read_by_key.insert(keys.clone()) {
                return;
            }
        }
    }

    pub fn is_read_by_key(&self, object: &[Step]) -> bool {
        self.read_by_key.contains(&keys_alone(object))
    }

    pub fn spread_keys(&self, array: &[Step]) -> Option<&HashSet<String>> {
        if self.spread.is_empty() { None } else { self.spread.get(&keys_alone(array)) }
    }

    pub fn is_headed(&self, array: &[Step]) -> bool {
        !self.headed.is_empty() && self.headed.contains(&keys_alone(array))
    }

    pub fn is_plain(&self, steps: &[Step]) -> bool {
        !self.options.plain.is_empty() && self.plain.covers(steps)
    }

    /// Whether a shape may read the value at `steps` in a way of its own.
    pub fn leaves_to_shapes(&self, steps: &[Step]) -> bool {
        self.is_wanted(steps) && !self.keeps_json(steps) && !self.is_plain(steps)
    }

    /// Whether everything goes into one table, whose rows are repeated for nested items.
    pub fn is_flat(&self) -> bool {
        self.options.arrays == Arrays::Rows
    }

    pub fn keeps_json(&self, steps: &[Step]) -> bool {
        self.keep_json.covers(steps)
    }

    /// Whether anything at or below `steps` is to be mapped.
    pub fn is_wanted(&self, steps: &[Step]) -> bool {
        (self.include.is_empty() || self.include.touches(steps)) && !self.ignore.covers(steps)
    }

    /// Whether `include` takes the value at `steps` itself, and not only something below it.
    pub fn is_included(&self, steps: &[Step]) -> bool {
        self.include.is_empty() || self.include.covers(steps)
    }
}

/// `[key!=null]`
pub fn item_with(key: &str) -> Step {
    let filter = Filter { steps: vec![Step::key(key)], negated: true, literal: Literal::Null };
    Step::Filter(Box::new(filter))
}

fn keys_alone(steps: &[Step]) -> Vec<Step> {
    let is_key = |step: &&Step| matches!(step, Step::Key(_) | Step::Members | Step::View(_));
    steps.iter().filter(is_key).cloned().collect()
}
