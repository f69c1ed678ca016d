//! The small controls that panels and dialogs share.

use std::ops::RangeInclusive;

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, Button, Color32, ComboBox, Event, FontId, Frame, Id, Key, Label, Layout, Margin,
    Popup, Rect, Response, RichText, Role, Sense, Stroke, StrokeKind, TextEdit, Ui, Vec2,
    WidgetInfo, vec2,
};

use super::theme::{Tint, icon, palette, strong};
use crate::base::error::Error;
use crate::base::words::shortened;

pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(12.0);
pub const CODE: FontId = FontId::monospace(12.0);

pub fn title(ui: &mut Ui, text: &str) -> Response {
    ui.add(Label::new(RichText::new(text).font(strong(13.5))).truncate())
}

pub fn weak(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).color(palette(ui).weak))
}

pub fn primary<'a>(ui: &Ui, text: impl Into<String>) -> Button<'a> {
    let palette = palette(ui);
    Button::new(RichText::new(text).font(strong(13.0)).color(palette.on_accent))
        .fill(palette.accent)
        .stroke(Stroke::new(1.0, palette.accent))
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let button = Button::new(RichText::new(icon).size(14.0))
        .frame_when_inactive(false)
        .small()
        .min_size(vec2(24.0, 24.0));
    ui.add(button).accessible_name(name).on_hover_text(name)
}

/// A button that opens a menu.
pub fn dropdown(ui: &mut Ui, text: impl Into<RichText>, name: &str, content: impl FnOnce(&mut Ui)) {
    let button = Button::new(text.into()).right_text(RichText::new(icon::DOWN).size(11.0));
    MenuButton::from_button(button).ui(ui, content).0.accessible_name(name);
}

pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) {
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, label)| label);
    let combo = ComboBox::from_id_salt(name)
        .selected_text(shown)
        .width(ui.available_width().min(260.0))
        .icon(|ui, rect, visuals, _| {
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                icon::DOWN,
                FontId::proportional(11.0),
                visuals.text_color(),
            );
        });
    combo
        .show_ui(ui, |ui| {
            options
                .iter()
                .for_each(|(option, label)| _ = ui.selectable_value(value, *option, *label))
        })
        .response
        .accessible_name(name);
}

pub fn text_edit<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text)
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(7, 5))
        .desired_width(f32::INFINITY)
}

pub fn text_input(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    ui.add(text_edit(text, hint)).accessible_name(name)
}

/// Whether Enter has just ended the editing.
pub fn submitted(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Lays `content` out from the right edge.
pub fn at_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), content).inner
}

/// Paints one line in `rect`, cut with an ellipsis. Gives where it is and whether it was cut.
pub fn paint_text(
    ui: &Ui,
    rect: Rect,
    align: Align,
    text: &str,
    font: FontId,
    colour: Color32,
) -> (Rect, bool) {
    let mut job = LayoutJob::simple_singleline(shortened(text, 200), font, colour);
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let (place, is_cut) =
        (Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect), galley.elided);
    ui.painter().galley(place.min, galley, colour);
    (place, is_cut)
}

/// Makes a painted area clickable and gives it an accessible name, without a stop for Tab.
pub fn area(ui: &Ui, rect: Rect, id: Id, role: Role, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(role, true, name()));
    response
}

/// Paints a tinted label at the left of `rect`, and gives its place.
pub fn paint_chip(ui: &Ui, rect: Rect, text: &str, tint: Tint) -> Rect {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), SMALL, tint.text);
    let place =
        Align2::LEFT_CENTER.align_size_within_rect(vec2(galley.size().x + 14.0, 20.0), rect);
    ui.painter().rect_filled(place, 5.0, tint.ground);
    ui.painter().galley(place.center() - galley.size() / 2.0, galley, tint.text);
    place
}

pub fn paint_tick(ui: &Ui, rect: Rect, on: bool, hovered: bool) {
    let (palette, place) =
        (palette(ui), Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(15.0), rect));
    let (fill, border) = if on {
        (palette.accent, palette.accent)
    } else {
        (palette.page, if hovered { palette.weak } else { palette.border })
    };
    ui.painter().rect(place, 4.0, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    ui.painter().text(
        place.center(),
        Align2::CENTER_CENTER,
        if on { icon::CHECK } else { "" },
        FontId::proportional(11.0),
        palette.on_accent,
    );
}

pub fn paint_rule(ui: &Ui, x: RangeInclusive<f32>, y: f32) {
    ui.painter().hline(x, y, Stroke::new(1.0, palette(ui).line));
}

/// A table of fixed columns whose cells draw their own padding and rules.
pub fn table<'a>(ui: &'a mut Ui, widths: &[f32]) -> egui_extras::TableBuilder<'a> {
    ui.spacing_mut().item_spacing = Vec2::ZERO;
    let table = egui_extras::TableBuilder::new(ui)
        .cell_margin(0)
        .cell_layout(Layout::left_to_right(Align::Center));
    // Not clipped, so that a row's first cell can paint the ground for all of it.
    widths
        .iter()
        .fold(table, |table, width| table.column(egui_extras::Column::exact(*width).clip(false)))
}

pub fn banner(ui: &mut Ui, tint: Tint, content: impl FnOnce(&mut Ui)) {
    Frame::new().fill(tint.ground).corner_radius(6).inner_margin(Margin::symmetric(10, 8)).show(
        ui,
        |ui| {
            ui.take_available_width();
            ui.visuals_mut().override_text_color = Some(tint.text);
            content(ui);
        },
    );
}

pub fn error_box(ui: &mut Ui, error: &Error) {
    banner(ui, palette(ui).bad, |ui| {
        ui.add(Label::new(sentence(error.message())).selectable(true).wrap());
        if let Some(at) = error.location() {
            ui.add(
                Label::new(format!("{}, line {}, column {}", at.source, at.line, at.column))
                    .selectable(true)
                    .wrap(),
            );
            let (before, after) = at.excerpt.split_at(at.caret);
            let text =
                format!("{before}{after}\n{:>width$}", "^", width = before.chars().count() + 1);
            ui.add(Label::new(RichText::new(text).monospace()).extend());
        }
        error.help().map(|help| ui.add(Label::new(sentence(help)).wrap()));
    });
}

/// A message of the library, which starts in lower case, as a sentence.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    if crate::project::is_url(text) {
        return text.to_owned();
    }
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Gives the whole of `ui` a focus that keeps the arrow keys, and tells whether it has it.
/// The panel that had the focus last gets it back after a dialog, a menu or a button.
pub fn keyboard_focus(ui: &Ui, id: Id, name: &str) -> bool {
    let last_focused = Id::unique("last focused panel");
    if ui.data(|data| data.get_temp(last_focused)) == Some(id) && is_keyboard_free(ui) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let response = ui.interact(ui.available_rect_before_wrap(), id, Sense::FOCUSABLE);
    response.widget_info(|| WidgetInfo::labeled(Role::Grid, true, name));
    let filter = eframe::egui::EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..Default::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(last_focused, id));
    }
    response.has_focus() && !Popup::is_any_open(ui.ctx())
}

/// Whether nothing has the focus, and nothing is under way that may give it to something.
fn is_keyboard_free(ui: &Ui) -> bool {
    let is_press = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
    ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none())
        && ui.input(|input| !input.pointer.any_down() && !input.events.iter().any(is_press))
        && !Popup::is_any_open(ui.ctx())
}

pub fn pressed(ui: &Ui, key: Key) -> bool {
    ui.input_mut(|input| input.consume_key(eframe::egui::Modifiers::NONE, key))
}

/// `at` moved by the arrow, page, Home and End keys, within `count` rows.
pub fn moved_by_keys(ui: &Ui, at: usize, count: usize) -> Option<usize> {
    let steps = [
        (Key::ArrowUp, -1),
        (Key::ArrowDown, 1),
        (Key::PageUp, -10),
        (Key::PageDown, 10),
        (Key::Home, isize::MIN),
        (Key::End, isize::MAX),
    ];
    let (_, step) = steps.into_iter().find(|(key, _)| pressed(ui, *key))?;
    Some(at.saturating_add_signed(step).min(count.checked_sub(1)?))
}
