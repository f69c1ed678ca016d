//! The review's table: a row for each change, with the action to take for it.

use eframe::egui::{Align, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo};

use crate::base::words::grouped;
use crate::changes::{self, Action, Change, ChangeKind, Wording};
use crate::editor::meanings;
use crate::editor::theme::{Colours, Tint, font, palette, size};
use crate::editor::widgets::{self, ListRow, Pen, RowShape, paint_chip, paint_rule};
use crate::project::Project;

const COLUMNS: [(&str, Align); 6] = [
    ("Change", Align::Min),
    ("Transaction", Align::Min),
    ("Path", Align::Min),
    ("Example", Align::Min),
    ("Records", Align::Max),
    ("Action", Align::Min),
];

const KIND_WIDTH: f32 = 150.0;
const RECORDS_WIDTH: f32 = 76.0;
const ACTION_WIDTH: f32 = 200.0;
const COLUMN_GAP: f32 = 14.0;
/// What the rest of the dialog and its margins take of the window.
const HEIGHT_AROUND: f32 = 270.0;
const LEAST_HEIGHT: f32 = 120.0;

/// `refreshed` is the project that a refresh has found them for.
pub fn show(ui: &mut Ui, changes: &mut Vec<Change>, refreshed: Option<&Project>) {
    let has_examples = refreshed.is_some();
    let mut paired = None;
    let colours = palette(ui);
    let x = ui.available_rect_before_wrap().x_range();
    let flexible = x.span() - KIND_WIDTH - RECORDS_WIDTH - ACTION_WIDTH;
    let transaction = flexible * 0.22;
    let example = if has_examples { flexible * 0.25 } else { 0.0 };
    let path = flexible - transaction - example;
    let widths = [KIND_WIDTH, transaction, path, example, RECORDS_WIDTH, ACTION_WIDTH];
    let height = (ui.ctx().content_rect().height() - HEIGHT_AROUND).max(LEAST_HEIGHT);
    let table = widgets::table(ui, &widths).max_scroll_height(height).min_scrolled_height(height);
    let table = table.header(size::ROW, |mut row| {
        for (label, align) in COLUMNS {
            row.col(|ui| {
                let pen = Pen::new(font::column_heading(), colours.weak).aligned(align);
                text_cell(ui, &pen, label);
                paint_rule(ui, ui.max_rect().x_range().into(), ui.max_rect().bottom());
            });
        }
    });
    let plain = || Pen::new(font::BODY, colours.text);
    table.body(|body| {
        body.rows(size::TALL_ROW, changes.len(), |mut row| {
            let index = row.index();
            let change = &changes[index];
            let wording = Wording::of(change);
            row.col(|ui| {
                let rect = Rect::from_x_y_ranges(x, ui.max_rect().y_range());
                let id = ui.unique_id().with("row");
                ListRow::new(ui, RowShape::Ruled, rect, id, Sense::hover(), false);
                paint_chip(ui, ui.max_rect(), change.kind.label(), tint(colours, change.kind));
            });
            let path = wording.path_and_detail();
            row.col(|ui| text_cell(ui, &plain(), &wording.transaction));
            row.col(|ui| text_cell(ui, &Pen::new(font::CODE, colours.text), &path));
            let successors = refreshed.map(|project| changes::successors(project, changes, index));
            row.col(|ui| match successors.filter(|all| !all.is_empty()) {
                Some(all) => paired = pairing(ui, changes, index, &all).or(paired),
                None => text_cell(ui, &Pen::new(font::BODY, colours.weak), &wording.example),
            });
            row.col(|ui| text_cell(ui, &plain().aligned(Align::Max), &grouped(change.records)));
            row.col(|ui| action_cell(ui, index, &mut changes[index], &wording));
        });
    });
    if let (Some(project), Some((vanished, successor))) = (refreshed, paired) {
        changes::pair(project, changes, vanished, successor);
    }
}

/// Gives the two changes that the user has paired.
fn pairing(
    ui: &mut Ui,
    changes: &[Change],
    vanished: usize,
    successors: &[usize],
) -> Option<(usize, usize)> {
    let mut chosen = None;
    widgets::dropdown(ui, "Is now", &format!("Pair {}", changes[vanished].path), |ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for &number in successors {
                let path = changes[number].path.to_string();
                if ui.button(&path).accessible_name(format!("Is now {path}")).clicked() {
                    chosen = Some((vanished, number));
                }
            }
        });
    });
    chosen
}

fn text_cell(ui: &Ui, pen: &Pen, text: &str) {
    let rect = ui.max_rect().with_max_x(ui.max_rect().right() - COLUMN_GAP);
    let response = ui.interact(rect, ui.unique_id().with("text"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    // A column that is left out has no width.
    if rect.width() > 0.0 && pen.write(ui, rect, text).is_cut {
        response.on_hover_text(text);
    }
}

fn action_cell(ui: &mut Ui, index: usize, change: &mut Change, wording: &Wording) {
    ui.set_max_width(ACTION_WIDTH - COLUMN_GAP);
    if change.action == Action::Force {
        paint_chip(ui, ui.max_rect(), Action::Force.label(), palette(ui).bad);
        ui.interact(ui.max_rect(), ui.unique_id().with("force"), Sense::hover())
            .on_hover_text(meanings::FORCE);
        return;
    }
    let options: Vec<_> = change.actions().map(|action| (action, action.label())).collect();
    let name = format!("Action for {}", wording.path);
    ui.push_id(index, |ui| widgets::choice(ui, &name, &mut change.action, &options));
}

fn tint(colours: &Colours, kind: ChangeKind) -> Tint {
    match kind {
        ChangeKind::NewField | ChangeKind::NewTransaction | ChangeKind::FirstValues => colours.good,
        ChangeKind::TypeTooNarrow
        | ChangeKind::MoreThanHoisted
        | ChangeKind::ShapeChanged
        | ChangeKind::NoRow => colours.notice,
        ChangeKind::ProbablyRenamed => colours.special,
        ChangeKind::NotInSample => colours.neutral,
        ChangeKind::DeleteTransaction | ChangeKind::HideTransaction => colours.bad,
    }
}
