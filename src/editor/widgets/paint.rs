//! Painting into a given rectangle. Long lists do that, since laying out widgets is slower.

use std::ops::RangeInclusive;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, Color32, FontId, Id, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2,
    WidgetInfo, vec2,
};

use crate::base::words::shortened;
use crate::editor::theme::{Tint, font, icon, palette, size};

/// More than any cell has room for, and few enough to lay out in every frame.
const MOST_CHARACTERS: usize = 200;
const CHIP_PADDING: f32 = 7.0;

/// How a line of text is painted.
pub struct Pen {
    font: FontId,
    colour: Color32,
    align: Align,
}

pub struct PaintedText {
    pub rect: Rect,
    /// Whether it ends in an ellipsis for lack of room.
    pub is_cut: bool,
}

impl Pen {
    /// It writes from the left.
    pub fn new(font: FontId, colour: Color32) -> Pen {
        Pen { font, colour, align: Align::Min }
    }

    pub fn aligned(self, align: Align) -> Pen {
        Pen { align, ..self }
    }

    pub fn write(&self, ui: &Ui, room: Rect, text: &str) -> PaintedText {
        let text = shortened(text, MOST_CHARACTERS);
        let mut job = LayoutJob::simple_singleline(text, self.font.clone(), self.colour);
        job.wrap = TextWrapping::truncate_at_width(room.width().max(1.0));
        let galley = ui.painter().layout_job(job);
        let rect = Align2([self.align, Align::Center]).align_size_within_rect(galley.size(), room);
        let is_cut = galley.elided;
        ui.painter().galley(rect.min, galley, self.colour);
        PaintedText { rect, is_cut }
    }

    /// For a name or a path. Those often differ only at their ends, so a long one is cut in its middle.
    pub fn write_name(&self, ui: &Ui, room: Rect, name: &str) -> PaintedText {
        let width_of = |character| ui.fonts_mut(|fonts| fonts.glyph_width(&self.font, character));
        // No character is narrower than a point, so a longer name cannot fit.
        let start = name.chars().take(room.width() as usize + 1);
        if start.map(width_of).sum::<f32>() <= room.width() {
            return self.write(ui, room, name);
        }
        let mut spare = room.width() - 2.0 * width_of('…');
        let (mut start, mut end) = (String::new(), String::new());
        let mut characters = name.chars();
        for turn in 0.. {
            // The end gets two characters for each of the start's.
            let is_start = turn % 3 == 2;
            let next = if is_start { characters.next() } else { characters.next_back() };
            let Some(character) = next else { break };
            spare -= width_of(character);
            if spare < 0.0 {
                break;
            } else if is_start {
                start.push(character);
            } else {
                end.insert(0, character);
            }
        }
        PaintedText { is_cut: true, ..self.write(ui, room, &format!("{start}…{end}")) }
    }
}

/// Makes a painted area clickable and gives it an accessible name, without a stop for Tab.
pub fn area(ui: &Ui, rect: Rect, id: Id, role: Role, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(role, true, name()));
    response
}

/// Paints a tinted label at the left of `room`.
pub fn paint_chip(ui: &Ui, room: Rect, text: &str, tint: Tint) {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), font::SMALL, tint.text);
    let chip_size = vec2(galley.size().x + 2.0 * CHIP_PADDING, size::CHIP);
    let chip = Align2::LEFT_CENTER.align_size_within_rect(chip_size, room);
    ui.painter().rect_filled(chip, size::CONTROL_CORNER, tint.ground);
    ui.painter().galley(chip.center() - galley.size() / 2.0, galley, tint.text);
}

/// Paints a tick box at the left of `room`.
pub fn paint_tick(ui: &Ui, room: Rect, is_ticked: bool, is_hovered: bool) {
    let colours = palette(ui);
    let rect = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(size::TICK), room);
    let (fill, border) = match (is_ticked, is_hovered) {
        (true, _) => (colours.accent, colours.accent),
        (false, true) => (colours.page, colours.weak),
        (false, false) => (colours.page, colours.border),
    };
    let border = Stroke::new(size::HAIRLINE, border);
    ui.painter().rect(rect, size::SMALL_CORNER, fill, border, StrokeKind::Inside);
    if is_ticked {
        let pen = Pen::new(font::SMALL_ICON, colours.on_accent);
        pen.aligned(Align::Center).write(ui, rect, icon::CHECK);
    }
}

/// Paints a radio button at the left of `room`.
pub fn paint_radio(ui: &Ui, room: Rect, is_chosen: bool) {
    let (colours, radius) = (palette(ui), size::TICK / 2.0 - 1.0);
    let centre = room.left_center() + vec2(size::TICK / 2.0, 0.0);
    let border = if is_chosen { colours.accent } else { colours.faint };
    ui.painter().circle(centre, radius, colours.page, Stroke::new(size::HAIRLINE, border));
    if is_chosen {
        ui.painter().circle_filled(centre, radius - 2.5, colours.accent);
    }
}

pub fn paint_rule(ui: &Ui, x: RangeInclusive<f32>, y: f32) {
    ui.painter().hline(x, y, Stroke::new(size::HAIRLINE, palette(ui).line));
}

/// Marks what the keyboard or a drag is on.
pub fn paint_outline(ui: &Ui, rect: Rect, corner: u8) {
    let stroke = Stroke::new(size::OUTLINE, palette(ui).accent);
    ui.painter().rect_stroke(rect, corner, stroke, StrokeKind::Inside);
}
