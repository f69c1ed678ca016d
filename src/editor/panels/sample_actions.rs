//! What one click in the sample adds to the project.

use eframe::egui::Ui;

use super::shapes::choose;
use super::toolbar::set_entry;
use crate::changes::Choice;
use crate::detect::Proposer;
use crate::editor::intent::{Context, Intent};
use crate::editor::outline::Line;
use crate::path::{End, Path, Step, name_parts};
use crate::project::{Field, steps_from_root};
use crate::value::{Kind, Type};

pub fn steps_to(lines: &[Line], at: usize) -> Vec<Step> {
    let mut steps: Vec<_> = std::iter::successors(Some(at), |at| lines[*at].parent)
        .filter(|at| *at > 0)
        .map(|at| lines[at].step.clone())
        .collect();
    steps.reverse();
    steps
}

/// The transaction whose item the line is in, and the steps from that item; or from the root.
fn owner(lines: &[Line], at: usize) -> (Option<usize>, Vec<Step>) {
    let item = std::iter::successors(Some(at), |at| lines[*at].parent)
        .find(|at| lines[*at].item_of.is_some());
    (
        item.and_then(|item| lines[item].item_of),
        steps_to(lines, at).split_off(item.map_or(0, |item| lines[item].depth)),
    )
}

/// The steps to every item of the array, in every item of the arrays around it.
fn every_item(steps: Vec<Step>) -> Vec<Step> {
    steps
        .into_iter()
        .map(|step| if step.is_list() { Step::Each } else { step })
        .chain([Step::Each])
        .collect()
}

pub fn can_add(lines: &[Line], at: usize) -> bool {
    let line = &lines[at];
    !line.is_mapped
        && !line.is_hoisted
        && line.kind != Kind::Object
        && (line.kind != Kind::Array || (line.end > at + 1 && lines[at + 1].item_of.is_none()))
}

/// `field` with the type that its values in the sample have.
pub fn typed_from_sample(cx: &Context, transaction: usize, mut field: Field) -> Field {
    let steps = steps_from_root(cx.placed, transaction, &field.effective_path());
    let stats = cx
        .sample
        .scanned
        .as_ref()
        .zip(steps)
        .map(|(scanned, steps)| scanned.profile.root.stats_at(&steps));
    if field.path.end == End::Count || field.path.as_meta().is_some_and(|meta| meta.is_number()) {
        (field.ty, field.untyped) = (Type::Integer, false);
    } else if let Some(stats) = stats.filter(|_| field.path.end == End::Value) {
        field = Field {
            path: field.path,
            relative: field.relative,
            ..Proposer::new(cx.project).field(field.name, &[], &stats)
        };
    }
    field
}

pub fn add(cx: &mut Context, lines: &[Line], at: usize) {
    if lines[at].kind == Kind::Array {
        add_transaction(cx, lines, at)
    } else {
        add_field(cx, lines, at, false)
    }
}

/// A value outside every item is repeated on the rows of the selected transaction.
fn add_field(cx: &mut Context, lines: &[Line], at: usize, as_json: bool) {
    let (owner, steps) = owner(lines, at);
    let transaction = owner.unwrap_or(cx.selection.transaction);
    let field = Field {
        relative: owner.is_some(),
        ..Field::new(
            cx.project.detection.name(&name_parts(&steps)),
            Path::relative(steps),
            Type::Json,
        )
    };
    let field = if as_json { field } else { typed_from_sample(cx, transaction, field) };
    let (own, read) = (
        cx.placed[transaction].transaction,
        steps_from_root(cx.placed, transaction, &field.effective_path()),
    );
    cx.edit("Add field", |project| {
        read.inspect(|steps| project.remove_ignore(steps));
        project.add_fields(&own.name, None, vec![field]);
    });
    cx.intents.push(Intent::Select(own.name.clone(), Some(own.fields.len())));
}

fn add_transaction(cx: &mut Context, lines: &[Line], at: usize) {
    let (owner, steps) = owner(lines, at);
    let loose = cx.project.loose_transaction().map(|it| &it.name);
    let parent =
        owner.map(|at| cx.placed[at].transaction.name.clone()).filter(|name| Some(name) != loose);
    let (Some(scanned), steps) = (cx.sample.scanned.clone(), every_item(steps)) else { return };
    let path = if parent.is_some() { Path::relative(steps) } else { Path::absolute(steps) };
    cx.with_sample("Add transaction", move |project, _, _| {
        let mut project = project.clone();
        let name =
            crate::detect::add_list(&mut project, &scanned.profile, parent.as_deref(), path, None);
        Ok(vec![
            Intent::Replace("Add transaction".to_owned(), Box::new(project)),
            Intent::Select(name, None),
        ])
    });
}

pub fn use_as_entry(cx: &mut Context, lines: &[Line], at: usize) {
    set_entry(cx, Some(Path::absolute(every_item(steps_to(lines, at)))));
}

pub fn menu(ui: &mut Ui, cx: &mut Context, lines: &[Line], at: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let (line, (owner, steps)) = (&lines[at], owner(lines, at));
    if line.kind == Kind::Array {
        ui.button("Add as a transaction").clicked().then(|| add_transaction(cx, lines, at));
        ui.button("Use as the entry point").clicked().then(|| use_as_entry(cx, lines, at));
    }
    ui.button(if line.kind.is_container() { "Add as JSON text" } else { "Add as a field" })
        .clicked()
        .then(|| add_field(cx, lines, at, line.kind.is_container()));
    if let Some(owner) = owner
        .filter(|_| line.kind == Kind::Object && ui.button("Turn its members into rows").clicked())
    {
        choose(cx, owner, "Members as rows", Choice::MembersAsRows(steps.clone()));
    }
    if !line.is_mapped && ui.button("Ignore it").clicked() {
        let from_root = [owner.map_or(&[][..], |at| &cx.placed[at].steps), &steps].concat();
        cx.edit("Ignore", |project| project.add_ignore(&from_root));
    }
    ui.button("Copy its path").clicked().then(|| {
        ui.ctx().copy_text(
            if owner.is_some() { Path::relative(steps) } else { Path::absolute(steps) }.to_string(),
        )
    });
}
