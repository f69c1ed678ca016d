//! The transaction at an entry point that the user chose.

use super::links::{link_top_level, outer_keys};
use super::lists::{candidates, outermost_lists};
use super::proposer::{ListPlace, Proposer};
use super::shapes::{ListHolder, Site, keyed, tree};
use crate::base::error::Result;
use crate::path::{Base, Path, Step, missing_entry};
use crate::profile::{Profile, Summary};
use crate::project::Transaction;

/// How many of the other positions in an array get a pattern that ignores them.
const MOST_POSITIONS_BESIDE: u64 = 1000;

impl Proposer<'_> {
    /// The transaction at `entry`, and the paths of everything beside it.
    pub(super) fn under_entry(
        &self,
        profile: &Profile,
        entry: &Path,
    ) -> Result<(Transaction, Vec<Vec<Step>>)> {
        let root = &profile.root;
        let absolute = Path::absolute(entry.steps.clone());
        let mut steps = absolute.list_steps();
        let last = steps.len() - 1;
        let (Some(list), Some(item)) = (root.follow(&steps[..last]), root.follow(&steps)) else {
            let lists = candidates(profile, self.preferences.project);
            let known = lists.into_iter().map(|list| Path::absolute(list.steps).to_string());
            return Err(missing_entry(&absolute, known.collect()));
        };
        if entry.base == Base::Document {
            return Ok((self.single_item(root, entry.clone()), Vec::new()));
        }
        let found = outermost_lists(&self.preferences, root, &[]);
        // An object of parallel lists means their one table.
        let mut inside = found.iter().filter(|it| it.candidate.steps.starts_with(&entry.steps));
        if let (Some(only), None) = (inside.next(), inside.next())
            && !only.columns.is_empty()
            && !entry.steps.is_empty()
        {
            let table = self.found_list(only, &ListHolder::document(root));
            return Ok((table, paths_beside(root, &only.candidate.steps)));
        }
        // `orders` means `orders{}` where its keys are data.
        if let Some(Step::Key(_)) = entry.steps.last()
            && !list.has_items()
        {
            let preferences = &self.preferences;
            let site = Site { value: &list, steps: &entry.steps, is_record: false, preferences };
            if keyed::recognise(&site).is_some() {
                steps[last] = Step::Members;
            }
        }
        let transaction = match entry.steps.last() {
            None => self.each_document(root),
            Some(Step::Position(_)) => self.single_item(&item, absolute),
            Some(_) => {
                let holder = ListHolder::document(root);
                match found.iter().find(|found| found.candidate.steps == steps) {
                    Some(found) => self.found_list(found, &holder),
                    None => self.list(&list, ListPlace::at(&steps), &holder),
                }
            }
        };
        Ok((transaction, paths_beside(root, &steps)))
    }

    /// The transaction for a `path` that gives one item, not a list. That may still be a tree.
    fn single_item(&self, item: &Summary, path: Path) -> Transaction {
        let shape = tree::of_item(item, &path.steps, &self.preferences);
        let mut transaction = self.shaped_contents(item, ListPlace::at(&path.steps), shape);
        transaction.fields.splice(0..0, outer_keys(self.preferences.options, &path.steps, 0));
        transaction.path = path;
        link_top_level(&mut transaction, &self.preferences);
        transaction
    }
}

/// The paths that branch off on the way from `root` along `steps`.
fn paths_beside(root: &Summary, steps: &[Step]) -> Vec<Vec<Step>> {
    let mut paths = Vec::new();
    for (depth, step) in steps.iter().enumerate() {
        let Some(value) = root.follow(&steps[..depth]) else { break };
        for other in steps_beside(&value, step) {
            paths.push([&steps[..depth], &[other]].concat());
        }
    }
    paths
}

/// The steps from `value` to whatever `step` does not take.
fn steps_beside(value: &Summary, step: &Step) -> Vec<Step> {
    match step {
        Step::Key(_) | Step::Either(_) => {
            let keys = value.fields().map(|(key, _)| key);
            keys.filter(|key| !step.takes_key(key.as_bytes())).map(Step::key).collect()
        }
        Step::Position(taken) => {
            let positions = 1..=value.longest.min(MOST_POSITIONS_BESIDE) as usize;
            positions.filter(|position| position != taken).map(Step::Position).collect()
        }
        Step::Filter(filter) => {
            let mut opposite = filter.clone();
            opposite.negated = !filter.negated;
            vec![Step::Filter(opposite)]
        }
        Step::Each | Step::Members | Step::Glob(_) => Vec::new(),
        Step::Json | Step::Unwrap | Step::View(_) => Vec::new(),
        // No pattern can name the other items, so a run reports them.
        Step::FromEnd(_) | Step::OwnPosition | Step::Split(_) => Vec::new(),
    }
}
