//! `rowsmith refresh` and `rowsmith hoist`: the commands that edit a project.

use std::path::Path;

use super::arguments::Subject;
use super::{Done, print, terminal};
use crate::base::disk::{create_unused, write_atomically};
use crate::base::error::{Error, Result};
use crate::base::words::{counted, grouped, shortened};
use crate::changes::{self, Change, Hoisting};
use crate::project::{Project, has_comments};

pub fn refresh(subject: &Subject, apply: bool, json: bool) -> Result<Done> {
    let (project, inputs, terminal) = subject.load()?;
    let changes =
        terminal.showing("Comparing", |control| changes::refresh(&project, &inputs, control))?;
    let effective = changes.iter().filter(|change| change.is_effective()).count();
    if apply && effective > 0 {
        save(&changes::applied(&project, &changes), &subject.project)?;
    }
    print(if json { format!("{:#}\n", serde_json::json!(changes)) } else { listing(&changes) })?;
    terminal.summary(&match (changes.len(), effective, apply) {
        (0, ..) => "No changes.".to_owned(),
        (_, 0, _) => "Nothing to apply by default; the editor offers the other actions.".to_owned(),
        (.., true) => {
            format!("Applied {} to {}.", counted(effective, "change"), subject.project.display())
        }
        _ => format!("`--apply` would apply {}.", counted(effective, "change")),
    });
    Ok(if apply || changes.is_empty() { Done::Cleanly } else { Done::NeedsALook })
}

pub fn hoist(subject: &Subject, name: &str, count: Option<usize>) -> Result<Done> {
    let (project, terminal) = (Project::load(&subject.project)?, subject.common.terminal());
    let mut hoisting = Hoisting::check(&project, name)?;
    if count.is_none() || project.source.is_some() || !subject.inputs.is_empty() {
        let inputs = subject.common.open(&project, &subject.inputs, &terminal)?;
        hoisting = terminal
            .showing("Counting", |control| Hoisting::new(&project, name, &inputs, control))?;
    }
    let count = count.unwrap_or(hoisting.most());
    let changes = hoisting.changes(&project, count)?;
    save(&changes::applied(&project, &changes), &subject.project)?;
    print(listing(&changes))?;
    terminal.summary(&format!(
        "Hoisted `{name}` into `{}` as {} of columns.",
        hoisting.parent,
        counted(count, "set")
    ));
    if let dropped @ 1.. = hoisting.dropped(count) {
        terminal::say(&format!(
            "Runs will drop the items after number {count}: {} in this sample.",
            counted(dropped, "item")
        ));
    }
    Ok(Done::Cleanly)
}

pub fn restore(file: &Path, name: &str) -> Result<Done> {
    let mut project = Project::load(file)?;
    let placed = project.placed();
    let mut hoists = placed.iter().flat_map(|it| {
        it.transaction.hoisted.iter().map(|hoist| (it.transaction.name.clone(), hoist.clone()))
    });
    let found = hoists.find(|(_, hoist)| {
        hoist.child_name(&project.detection) == name || hoist.path.to_string() == name
    });
    let (parent, hoist) =
        found.ok_or_else(|| Error::new(format!("nothing named `{name}` is hoisted")))?;
    changes::restore(&mut project, &parent, &hoist.path);
    save(&project, file).map(|()| Done::Cleanly)
}

fn save(project: &Project, file: &Path) -> Result<()> {
    if let Some(problem) = project.problems().first() {
        return Err(Error::new(format!("the changed project would not be valid: {problem}")));
    }
    if let Some(text) = std::fs::read_to_string(file).ok().filter(|text| has_comments(text)) {
        let (_, copy) = create_unused(&file.with_added_extension("bak"))?;
        write_atomically(&copy, text.as_bytes())?;
        terminal::say(&format!(
            "Saving drops comments, so the old file is kept as {}. A `note` survives saving.",
            copy.display()
        ));
    }
    project.save(file)
}

fn listing(changes: &[Change]) -> String {
    let row = |change: &Change| {
        let path = shortened(format!("{}  {}", change.path, change.detail).trim_end(), 100);
        vec![
            change.kind.label().into(),
            shortened(&change.transaction, 60),
            path,
            change.example.clone(),
            grouped(change.records),
            change.action.label().into(),
        ]
    };
    if changes.is_empty() {
        return String::new();
    }
    terminal::columns(
        &["CHANGE", "TRANSACTION", "PATH", "EXAMPLE", "RECORDS", "ACTION"],
        changes.iter().map(row),
        &[4],
    ) + "\n"
}
