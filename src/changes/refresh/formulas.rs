//! Keeps a refresh from offering what would break a formula.

use foldhash::HashSet;

use crate::changes::change::{Action, Change};
use crate::project::{Edit, Project, Subject};

/// Such as removing a field that one reads, or making Text of a number that one multiplies.
pub fn spare_formulas(project: &Project, changes: &mut [Change]) {
    let mut involved = HashSet::default();
    for mentioning in project.mentionings() {
        involved.insert(mentioning.holder);
        involved.extend(mentioning.mentions.iter().filter_map(|it| it.field).map(Subject::Field));
    }
    if involved.is_empty() {
        return;
    }
    let may_break = |edit: &Edit| match edit {
        Edit::Field(id, _) | Edit::RemoveField(id) => involved.contains(&Subject::Field(*id)),
        Edit::RemoveTransaction(_) | Edit::Hoist(..) => true,
        _ => false,
    };
    for change in changes {
        let default = change.action;
        change.offers.retain(|(_, edits)| {
            !edits.iter().any(may_break) || project.edited(edits).no_worse_than(project).is_ok()
        });
        if !change.actions().any(|action| action == default) {
            change.offers.retain(|(action, _)| *action != Action::Skip);
            change.offers.insert(0, (Action::Skip, Vec::new()));
            change.action = Action::Skip;
        }
    }
}
