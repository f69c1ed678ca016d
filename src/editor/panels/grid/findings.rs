//! The grid's last column: how full a field is and an example, or what is wrong with it.

use eframe::egui::{CursorIcon, Id, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::column::{GridColumn, grid_id};
use super::state::FieldGrid;
use crate::base::words::counted;
use crate::editor::context::Context;
use crate::editor::dialogs::FormulaForm;
use crate::editor::problems::{finds_nothing, selected_field};
use crate::editor::theme::{font, palette, size};
use crate::editor::widgets::{Pen, area, percent};
use crate::project::FieldIndex;

/// What the bar and the percentage take, with the space after them.
const SHARE_WIDTH: f32 = 112.0;
const PERCENTAGE_WIDTH: f32 = 46.0;
const BAR_HEIGHT: f32 = 5.0;
const LEAST_EXAMPLE_WIDTH: f32 = 58.0;
/// With less, a suggested path stands without the complaint before it.
const WIDTH_FOR_COMPLAINT_AND_LINK: f32 = 220.0;

/// Where the example goes in the cell, if there is room for one.
pub fn example_room(cell: Rect) -> Option<Rect> {
    let room = cell.with_min_x(cell.left() + SHARE_WIDTH);
    (room.width() > LEAST_EXAMPLE_WIDTH).then_some(room)
}

impl FieldGrid {
    pub(super) fn findings(&mut self, ui: &Ui, cx: &mut Context, rect: Rect, number: usize) {
        let field = &cx.selected().fields[number];
        let index = selected_field(cx, number);
        let id = grid_id().with((number, "findings"));
        let refused = |column| self.refused.get(&(field.id, column));
        if let Some(formula) = self.typed_formulas.get(&field.id)
            && (refused(GridColumn::Path).is_some() || finds_nothing(cx, index))
        {
            if link(ui, rect, id, "Use as a formula") {
                cx.show(FormulaForm::to_edit(cx, field, formula));
                self.refused.remove(&(field.id, GridColumn::Path));
            }
            return;
        }
        if let Some(refused) = refused(GridColumn::Path).or(refused(GridColumn::Name)) {
            complain(ui, rect, id, &refused.why);
            return;
        }
        if finds_nothing(cx, index) {
            let new_path = cx.sample.new_path_of(cx.selection.transaction, number);
            if let Some(chosen) = not_in_sample(ui, rect, id, new_path.map(ToString::to_string)) {
                self.commit(cx, field.id, GridColumn::Path, chosen);
            }
            return;
        }
        let findings = cx.sample.findings(cx.selection.transaction, number, field);
        let Some((found, items @ 1..)) = findings else { return };
        if found.first_misfit.is_some() && cx.sample.is_current {
            complain(ui, rect, id, &misfits_in_words(found.misfit_count()));
            return;
        }
        paint_share(ui, rect, found.filled, items);
        let Some(room) = example_room(rect) else { return };
        let example = found.stats.example.as_ref().map(|(text, _)| &text[..]);
        if let Some(example) = example.or_else(|| first_value(cx, index)) {
            Pen::new(font::BODY, palette(ui).weak).write(ui, room, example);
        }
    }
}

/// For a field that reads nothing from the document, such as `#id`.
fn first_value<'a>(cx: &Context<'a>, field: FieldIndex) -> Option<&'a str> {
    cx.sample.current()?.tables.iter().find_map(|rows| rows.first_value(field))
}

fn misfits_in_words(count: u64) -> String {
    match count {
        0 => "A value is missing".to_owned(),
        1 => "1 value does not fit".to_owned(),
        _ => format!("{} do not fit", counted(count, "value")),
    }
}

/// Gives where the text is.
fn complain(ui: &Ui, room: Rect, id: Id, text: &str) -> Rect {
    let rect = Pen::new(font::BODY, palette(ui).bad.text).write(ui, room, text).rect;
    let response = ui.interact(rect, id, Sense::hover()).on_hover_text(text);
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    rect
}

/// Offers `new_path`, and gives it back if it is clicked.
fn not_in_sample(ui: &Ui, mut room: Rect, id: Id, new_path: Option<String>) -> Option<String> {
    if new_path.is_none() || room.width() >= WIDTH_FOR_COMPLAINT_AND_LINK {
        room.min.x = complain(ui, room, id, "Not in the sample.").right() + size::PADDING;
    }
    let new_path = new_path?;
    if link(ui, room, id, &format!("Use {new_path}")) { Some(new_path) } else { None }
}

/// Tells whether it was clicked.
fn link(ui: &Ui, room: Rect, id: Id, text: &str) -> bool {
    let colour = palette(ui).bad.text;
    let rect = Pen::new(font::BODY, colour).write(ui, room, text).rect;
    ui.painter().hline(rect.x_range(), rect.bottom(), Stroke::new(size::HAIRLINE, colour));
    let link = area(ui, rect, id.with("use"), Role::Link, || text.to_owned());
    link.on_hover_cursor(CursorIcon::PointingHand).clicked()
}

/// A bar and a percentage for how many of `items` are `filled`.
fn paint_share(ui: &Ui, rect: Rect, filled: u64, items: u64) {
    let colours = palette(ui);
    let bar_size = vec2((rect.width() - PERCENTAGE_WIDTH).clamp(16.0, 54.0), BAR_HEIGHT);
    let bar = Rect::from_min_size(rect.left_center() - vec2(0.0, BAR_HEIGHT / 2.0), bar_size);
    ui.painter().rect_filled(bar, BAR_HEIGHT / 2.0, colours.line);
    let percent = percent(filled, items);
    if filled > 0 {
        let width = (bar.width() * percent / 100.0).max(BAR_HEIGHT);
        ui.painter().rect_filled(
            bar.with_max_x(bar.left() + width),
            BAR_HEIGHT / 2.0,
            colours.mapped,
        );
    }
    let label = rect.with_min_x(bar.right() + 7.0);
    Pen::new(font::BODY, colours.weak).write(ui, label, &format!("{percent:.0}%"));
}
