//! All the suggestions for a project, and applying them one after another.

use foldhash::HashSet;

use super::suggestion::{Suggestion, SuggestionKind};
use super::survey::{recognizer, survey};
use super::{empty_fields, folding, keys, kinds, pairs, prefix, types, weak_shapes};
use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};
use crate::project::Project;
use crate::source::Inputs;

/// Each round may uncover one more level to reshape.
const MOST_ROUNDS: usize = 12;

/// Reads all of `inputs`. Those that change the most come first.
pub fn suggest(project: &Project, inputs: &Inputs, control: &Control) -> Result<Vec<Suggestion>> {
    let tables = survey(project, inputs, &control.for_profiling())?;
    let recognizer = recognizer(project);
    let mentions = project.mentionings().into_iter().flat_map(|mentioning| mentioning.mentions);
    let mentioned: HashSet<_> = mentions.filter_map(|mention| mention.field).collect();
    let mut all = weak_shapes::parallel(project, &tables);
    all.extend(folding::suggest(project, &tables));
    for table in &tables {
        all.extend(weak_shapes::header(table));
        all.extend(weak_shapes::keyed(table));
        all.extend(kinds::suggest(table));
        all.extend(pairs::suggest(table));
        if !project.detection.all_text {
            all.extend(types::suggest(table, &recognizer));
        }
        all.extend(empty_fields::suggest(table, &mentioned));
        all.extend(prefix::suggest(project, table));
        all.extend(keys::suggest(table));
    }
    all.sort_by_key(|suggestion| (suggestion.kind.is_a_guess(), suggestion.kind));
    Ok(all)
}

/// Applies the wanted suggestions, and those that come of them. Gives the ones that it has applied.
pub fn apply_all(
    project: &mut Project,
    inputs: &Inputs,
    control: &Control,
    is_wanted: impl Fn(&Suggestion) -> bool,
) -> Result<Vec<Suggestion>> {
    inputs.will_read_again();
    let mut applied = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut wanted = suggest(project, inputs, control)?;
        wanted.retain(&is_wanted);
        wanted.sort_by_key(|suggestion| suggestion.kind);
        let before = applied.len();
        let mut reshaped_by: Option<SuggestionKind> = None;
        for suggestion in wanted {
            // What the others have found no longer holds once the tables are different.
            if reshaped_by.is_some_and(|kind| kind != suggestion.kind) {
                break;
            }
            match suggestion.edits(project, inputs, control) {
                Ok(edits) if edits.is_empty() => {}
                Ok(edits) => {
                    project.apply(&edits);
                    reshaped_by = Some(suggestion.kind).filter(|kind| kind.reshapes());
                    applied.push(suggestion);
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                // It stays a suggestion, and applying it alone says why it cannot be.
                Err(_) => {}
            }
        }
        if applied.len() == before {
            break;
        }
    }
    Ok(applied)
}
