//! What the user's settings say about a path, whatever the sample has there.

use foldhash::HashSet;

use crate::path::{PatternSet, Step};
use crate::project::{Arrays, Detection, Project, steps_from_root};

pub struct Preferences<'a> {
    pub project: &'a Project,
    pub options: &'a Detection,
    ignore: PatternSet,
    include: PatternSet,
    keep_json: PatternSet,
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
            read_by_key: HashSet::default(),
        }
    }

    /// For the values that the project's own transactions leave behind.
    pub fn extending(project: &'a Project) -> Preferences<'a> {
        let mut preferences = Preferences::new(project);
        let all = project.placed();
        for (index, placed) in all.indexed() {
            preferences.note_read(&placed.steps);
            for field in &placed.transaction.fields {
                if let Some(steps) = steps_from_root(&all, index, &field.effective_path()) {
                    preferences.note_read(&steps);
                }
            }
        }
        preferences
    }

    fn note_read(&mut self, steps: &[Step]) {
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

fn keys_alone(steps: &[Step]) -> Vec<Step> {
    steps.iter().filter(|step| matches!(step, Step::Key(_) | Step::Members)).cloned().collect()
}
