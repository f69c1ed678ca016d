//! All lists and values of a sample, whatever the project makes of them.

use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes::suggest::{SuggestionKind, suggest};
use crate::detect;
use crate::drive::DryRun;
use crate::path::Step;
use crate::profile::Profile;
use crate::project::{Arrays, Edit, PerTransaction, Project, TransactionIndex};
use crate::source::Inputs;

/// So much of a sample is read for examples. Kinds of record are sought only if that is all of it.
const MOST_BYTES: u64 = 32 << 20;
const EXAMPLE_ROWS: usize = 50;

/// Each of its transactions is a *level*: something that a row can be.
pub struct Catalogue {
    pub(super) project: Project,
    pub(super) dry_run: DryRun,
    pub levels: PerTransaction<Level>,
}

pub struct Level {
    pub name: String,
    pub depth: usize,
    pub items: u64,
    /// The length of its longest list.
    pub(super) longest: u64,
}

impl Catalogue {
    pub fn read(
        project: &Project,
        profile: &Profile,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Catalogue> {
        let mut settings = Project { ignore: Vec::new(), ..project.clone() };
        settings.detection.arrays = Arrays::default();
        settings.detection.template = None;
        let mut whole = settings.clone();
        whole.detection.entry = None;
        whole.detection.include.clear();
        // An entry point may have been set because the whole is past a limit.
        let mut detected = detect::propose(profile, &whole, &inputs.stem())
            .or_else(|_| detect::propose(profile, &settings, &inputs.stem()))?;
        if inputs.total_size().is_some_and(|size| size <= MOST_BYTES) {
            add_kinds(&mut detected, inputs, control)?;
        }
        let (start, _) = control.progress();
        let dry_run = DryRun::take(&detected, inputs, EXAMPLE_ROWS, control, |_| {
            control.progress().0.saturating_sub(start) <= MOST_BYTES
        })?;

        let mut levels = PerTransaction::default();
        for (index, placed) in detected.placed().indexed() {
            let list = profile.root.follow(&placed.steps[..placed.steps.len().saturating_sub(1)]);
            let items = match profile.root.follow(&placed.steps) {
                Some(items) if !dry_run.complete => items.count().max(dry_run.items(index)),
                _ => dry_run.items(index),
            };
            levels.0.push(Level {
                name: placed.transaction.name.clone(),
                depth: placed.depth,
                items,
                longest: list.map_or(0, |list| list.longest),
            });
        }
        Ok(Catalogue { project: detected, dry_run, levels })
    }

    /// The level whose items are at these steps from the root, or else has them among others.
    pub fn level_at(&self, steps: &[Step]) -> Option<TransactionIndex> {
        let placed = self.project.placed();
        let unfiltered = Vec::from_iter(
            steps.iter().map(|step| if is_filter(step) { Step::Each } else { step.clone() }),
        );
        let at = |steps: &[Step]| placed.indexed().find(|(_, level)| level.steps == steps);
        at(steps).or_else(|| at(&unfiltered)).map(|(index, _)| index)
    }
}

pub(super) fn is_filter(step: &Step) -> bool {
    matches!(step, Step::Filter(_))
}

/// Gives a list of several kinds of record a further level for each kind.
fn add_kinds(detected: &mut Project, inputs: &Inputs, control: &Control) -> Result<()> {
    let mut added = Vec::new();
    for suggestion in suggest(detected, inputs, control)? {
        if suggestion.kind == SuggestionKind::Split {
            let edits = suggestion.edits(detected, inputs, control)?;
            added.extend(edits.into_iter().filter(|it| matches!(it, Edit::AddTransaction { .. })));
        }
    }
    let with_kinds = detected.edited(&added);
    if with_kinds.problems().is_empty() {
        *detected = with_kinds;
    }
    Ok(())
}
