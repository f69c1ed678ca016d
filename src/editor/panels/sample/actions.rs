//! What one click in the sample adds to the project.

use eframe::egui::{Button, Ui};

use crate::changes::{self, Choice};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::outline::{Anchor, Line};
use crate::editor::panels::transaction_actions::{choose, set_entry};
use crate::editor::panels::typing::typed_from_sample;
use crate::engine::TransactionIndex;
use crate::path::{Base, End, Path, Step, name_parts};
use crate::project::{Edit, Field, steps_from_root};
use crate::value::{Kind, Type};

/// The line, and then each line around it up to the root.
fn outwards(lines: &[Line], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |at| lines[*at].parent)
}

/// What `step_of` makes of each line from the root down to this one.
fn steps_by(lines: &[Line], at: usize, step_of: fn(&Line) -> Step) -> Vec<Step> {
    let mut steps: Vec<_> =
        outwards(lines, at).filter(|at| *at > 0).map(|at| step_of(&lines[at])).collect();
    steps.reverse();
    steps
}

/// The keys and positions that lead from the root to exactly this value.
pub fn steps_to(lines: &[Line], at: usize) -> Vec<Step> {
    steps_by(lines, at, |line| line.step.clone())
}

/// The steps from the root to every item of the array, in every item of the lists around it.
fn steps_to_every_item(lines: &[Line], at: usize) -> Vec<Step> {
    let mut steps = steps_by(lines, at, |line| match &line.step {
        _ if line.is_member => Step::Members,
        Step::Position(_) => Step::Each,
        key => key.clone(),
    });
    steps.push(Step::Each);
    steps
}

/// A transaction, and the path by which each of its rows reads its own counterpart of a value.
struct Reading {
    transaction: usize,
    path: Path,
}

impl Reading {
    /// Starts at the nearest item around the line, so that no position or key of the one record
    /// that is shown gets into the path. A value outside every item goes to the selected transaction.
    fn of(cx: &Context, lines: &[Line], at: usize) -> Reading {
        let (selected, mut steps) = (cx.selection.transaction, steps_to(lines, at));
        for outer in outwards(lines, at) {
            let best = lines[outer].anchors.iter().min_by_key(|anchor| {
                (anchor.transaction != selected, anchor.base != Base::Item, anchor.transaction)
            });
            if let Some(&Anchor { transaction, base }) = best {
                let steps = steps.split_off(lines[outer].depth);
                return Reading { transaction, path: Path { base, steps, end: End::Value } };
            }
        }
        Reading { transaction: selected, path: Path::absolute(steps) }
    }

    fn steps_from_root(&self, cx: &Context) -> Vec<Step> {
        steps_from_root(cx.placed, self.transaction, &self.path)
            .expect("an anchor is an item on its transaction's path")
    }

    /// Where the table has the name already, the value of an outer item is named after its list.
    fn field_name(&self, cx: &Context) -> String {
        let naming = &cx.project.detection;
        let parts = name_parts(&self.path.steps);
        let name = naming.name(&parts);
        let mut columns = cx.project.column_names(cx.placed[self.transaction].transaction.id);
        if !matches!(self.path.base, Base::Via(_)) || columns.take(&name) {
            return name;
        }
        let all = name_parts(&self.steps_from_root(cx));
        naming.name(&all[all.len().saturating_sub(parts.len() + 1)..])
    }
}

/// Whether a path from the nearest item leads to this value, and not to a later one with its key.
fn is_reachable(lines: &[Line], at: usize) -> bool {
    let mut inside_item = outwards(lines, at).take_while(|at| lines[*at].anchors.is_empty());
    inside_item.all(|at| !lines[at].is_shadowed)
}

pub fn can_add(lines: &[Line], at: usize) -> bool {
    let line = &lines[at];
    !line.is_mapped
        && !line.is_hoisted
        && line.kind != Kind::Object
        && (line.kind != Kind::Array || (line.end > at + 1 && lines[at + 1].item_of.is_none()))
        && is_reachable(lines, at)
}

pub fn add(cx: &mut Context, lines: &[Line], at: usize) {
    if lines[at].kind == Kind::Array {
        add_transaction(cx, lines, at)
    } else {
        add_field(cx, lines, at, false)
    }
}

fn add_field(cx: &mut Context, lines: &[Line], at: usize, as_json: bool) {
    let reading = Reading::of(cx, lines, at);
    let mut field = Field::new(reading.field_name(cx), reading.path.clone(), Type::Json);
    if field.path.base == Base::Root {
        (field.path.base, field.relative) = (Base::Item, false);
    }
    if !as_json {
        field = typed_from_sample(cx, TransactionIndex(reading.transaction), field);
    }
    let to = cx.placed[reading.transaction].transaction.id;
    let select = Intent::Select(to, Some(field.id));
    let stop_ignoring = Edit::StopIgnoring(reading.steps_from_root(cx));
    cx.edit("Add field", vec![stop_ignoring, Edit::AddField { to, before: None, field }]);
    cx.intents.push(select);
}

fn add_transaction(cx: &mut Context, lines: &[Line], at: usize) {
    const LABEL: &str = "Add transaction";
    let Some(scanned) = cx.sample.scanned.clone() else { return };
    let loose = cx.project.loose_transaction().map(|loose| loose.id);
    let owner = outwards(lines, at)
        .find_map(|outer| Some((cx.placed[lines[outer].item_of?].transaction, outer)))
        .filter(|(owner, _)| Some(owner.id) != loose);
    let mut steps = steps_to_every_item(lines, at);
    let (parent, path) = match owner {
        Some((owner, item)) => {
            (Some(owner.clone()), Path::relative(steps.split_off(lines[item].depth)))
        }
        None => (None, Path::absolute(steps)),
    };
    cx.with_sample(LABEL, move |project, _, _| {
        let (id, edits) = changes::add_list(project, &scanned.profile, parent.as_ref(), path, None);
        Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
    });
}

pub fn use_as_entry(cx: &mut Context, lines: &[Line], at: usize) {
    set_entry(cx, Some(Path::absolute(steps_to_every_item(lines, at))));
}

pub fn menu(ui: &mut Ui, cx: &mut Context, lines: &[Line], at: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let (line, reading) = (&lines[at], Reading::of(cx, lines, at));
    if line.kind == Kind::Array {
        if ui.button("Add as a transaction").clicked() {
            add_transaction(cx, lines, at);
        }
        if ui.button("Use as the entry point").clicked() {
            use_as_entry(cx, lines, at);
        }
    }
    let is_container = line.kind.is_container();
    let add = Button::new(if is_container { "Add as JSON text" } else { "Add as a field" });
    let add = ui.add_enabled(is_reachable(lines, at), add);
    if add.on_disabled_hover_text("A later value has the same key").clicked() {
        add_field(cx, lines, at, is_container);
    }
    if line.kind == Kind::Object
        && reading.path.base == Base::Item
        && ui.button("Turn its members into rows").clicked()
    {
        let choice = Choice::MembersAsRows(reading.path.steps.clone());
        choose(cx, reading.transaction, "Members as rows", choice);
    }
    if !line.is_mapped && ui.button("Ignore it").clicked() {
        let steps = reading.steps_from_root(cx);
        cx.edit("Ignore", vec![Edit::Ignore(steps)]);
    }
    if ui.button("Copy its path").clicked() {
        ui.ctx().copy_text(reading.path.to_string());
    }
}
