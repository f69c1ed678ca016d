//! The bars under a column's name.

use eframe::egui::{Rect, Ui, pos2};

use crate::base::words::{grouped, shortened};
use crate::drive::Distribution;
use crate::editor::theme::{font, palette};
use crate::editor::widgets::Pen;

pub const HEIGHT: f32 = BARS_HEIGHT + CAPTION_HEIGHT;
const BARS_HEIGHT: f32 = 18.0;
const CAPTION_HEIGHT: f32 = 18.0;
const WIDEST_BAR: f32 = 26.0;
const MOST_VALUES: usize = 10;

pub struct Chart {
    /// A histogram, or how often the commonest values occur.
    bars: Vec<u64>,
    pub caption: String,
    /// What the bars mean.
    pub tip: String,
}

impl Chart {
    pub fn of(found: &Distribution) -> Chart {
        let values = found.values();
        let commonest = &values[..values.len().min(MOST_VALUES)];
        let mut bars: Vec<_> = commonest.iter().map(|(_, count)| *count).collect();
        let different = grouped(values.len() as u64);
        let caption = match (&values[..], &found.histogram) {
            _ if found.filled == 0 => "always null".to_owned(),
            ([_], _) if !found.has_more && found.nulls == 0 && found.filled > 1 => {
                "same on every row".to_owned()
            }
            (_, Some(histogram)) => {
                bars = histogram.counts();
                let (least, greatest) = histogram.range();
                format!("{} to {}", day_of(least), day_of(greatest))
            }
            _ if found.has_more => format!("over {different} different"),
            _ => format!("{different} different"),
        };
        let mut lines = vec![format!("In the whole sample: {caption}")];
        for (text, count) in commonest {
            lines.push(format!("{} × {}", grouped(*count), shortened(text, 50)));
        }
        if found.nulls > 0 {
            lines.push(format!("{} × null", grouped(found.nulls)));
        }
        Chart { bars, caption, tip: lines.join("\n") }
    }

    pub fn paint(&self, ui: &Ui, room: Rect) {
        let colours = palette(ui);
        let (bars, caption) = room.split_top_bottom_at_y(room.top() + BARS_HEIGHT);
        Pen::new(font::SMALL, colours.weak).write(ui, caption, &self.caption);
        let highest = self.bars.iter().copied().max().unwrap_or(0);
        let width = (bars.width() / self.bars.len() as f32).min(WIDEST_BAR);
        for (number, &count) in self.bars.iter().enumerate().filter(|(_, count)| **count > 0) {
            let left = bars.left() + number as f32 * width;
            let height = (BARS_HEIGHT * count as f32 / highest as f32).max(1.5);
            let corners =
                (pos2(left, bars.bottom() - height), pos2(left + width - 1.0, bars.bottom()));
            let bar = Rect::from_min_max(corners.0, corners.1);
            ui.painter().rect_filled(bar, 1.0, colours.accent.gamma_multiply(0.55));
        }
    }
}

/// A time would not fit beside its day. A number has no `T`.
fn day_of(text: &str) -> &str {
    text.split('T').next().unwrap_or(text)
}
