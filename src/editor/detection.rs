//! Puts a newly detected mapping in the place of the project's.

use super::intent::Intent;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes;
use crate::detect;
use crate::profile::Profile;
use crate::project::{Edit, Project};
use crate::source::Inputs;

/// The edits that make `detected` out of `before`.
pub fn edits(before: &Project, detected: Project) -> Vec<Edit> {
    let mut edits = Edit::between_settings(before, &detected);
    edits.push(Edit::ReplaceMapping(detected.transactions));
    edits
}

/// `settings` is a copy of `before` with other options.
pub fn detect_again(
    before: &Project,
    settings: &Project,
    profile: &Profile,
    inputs: &Inputs,
    control: &Control,
) -> Result<Vec<Intent>> {
    let proposed = detect::propose(profile, settings, &inputs.stem())?;
    let mut detected = changes::of_kept_items(proposed, inputs, control)?;
    detected.inherit_ids(before);
    let entry = detected.transactions[0].id;
    Ok(vec![
        Intent::Edit("Detection", edits(before, detected)),
        Intent::Select(entry, None),
        Intent::Say("Detected again. Undo brings the old mapping back.".to_owned()),
    ])
}
