//! Puts a newly detected mapping in the place of the project's.

use super::intent::Intent;
use crate::base::error::Result;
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
) -> Result<Vec<Intent>> {
    let mut detected = detect::propose(profile, settings, &inputs.stem())?;
    detected.inherit_ids(before);
    let entry = detected.transactions[0].id;
    Ok(vec![
        Intent::Edit("Detection", edits(before, detected)),
        Intent::Select(entry, None),
        Intent::Say("Detected again. Undo brings the old mapping back.".to_owned()),
    ])
}
