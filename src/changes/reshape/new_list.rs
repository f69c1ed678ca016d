//! Adds a transaction for a list that the user has picked.

use crate::detect;
use crate::path::Path;
use crate::profile::Profile;
use crate::project::{Edit, Project, Transaction, TransactionId};

/// Adds the list at `path` with the fields that its items have in the sample. Without a `name`, it
/// is named after its key. Gives its id too.
pub fn add_list(
    project: &Project,
    profile: &Profile,
    parent: Option<&Transaction>,
    path: Path,
    name: Option<&str>,
) -> (TransactionId, Vec<Edit>) {
    let mut detected = project.clone();
    let parent = parent.map(|parent| parent.id);
    let id = detect::add_list(&mut detected, profile, parent, path, name);
    let new = detected.find(id).expect("it was just added");
    let steps = detected.item_steps(new.id).expect("it was just added");
    let add = Edit::add_transaction(parent, new.clone());
    (new.id, vec![Edit::StopIgnoring(steps), add])
}
