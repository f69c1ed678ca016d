//! Gives egui's own controls the theme's fonts, sizes and colours.

use eframe::egui::style::{Spacing, Widgets};
use eframe::egui::{self, Color32, Margin, Stroke, Style, TextStyle, Theme, Vec2, Visuals, vec2};

use super::colours::{Colours, DARK, LIGHT};
use super::{font, size};

pub fn install(context: &egui::Context) {
    context.set_fonts(font::definitions());
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    context.style_mut_of(Theme::Light, |style| set_style(style, &LIGHT));
    context.style_mut_of(Theme::Dark, |style| set_style(style, &DARK));
}

fn set_style(style: &mut Style, colours: &Colours) {
    style.text_styles.extend([
        (TextStyle::Body, font::BODY),
        (TextStyle::Button, font::BODY),
        (TextStyle::Small, font::SMALL),
        (TextStyle::Monospace, font::CODE),
        (TextStyle::Heading, font::dialog_title()),
    ]);
    style.interaction.selectable_labels = false;
    set_spacing(&mut style.spacing);
    set_visuals(&mut style.visuals, colours);
    set_widget_states(&mut style.visuals.widgets, colours);
}

fn set_spacing(spacing: &mut Spacing) {
    spacing.item_spacing = vec2(8.0, 6.0);
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size = Vec2::splat(size::CONTROL);
    spacing.icon_width = size::TICK;
    spacing.menu_margin = Margin::same(6);
    spacing.combo_height = 360.0;
    spacing.scroll.floating_width = 7.0;
    spacing.scroll.bar_width = 11.0;
    spacing.scroll.dormant_handle_opacity = 0.35;
}

fn set_visuals(visuals: &mut Visuals, colours: &Colours) {
    visuals.panel_fill = colours.page;
    visuals.window_fill = colours.page;
    visuals.extreme_bg_color = colours.page;
    visuals.faint_bg_color = colours.side;
    visuals.window_stroke = Stroke::new(size::HAIRLINE, colours.border);
    visuals.window_corner_radius = size::WINDOW_CORNER.into();
    visuals.menu_corner_radius = size::CARD_CORNER.into();
    visuals.weak_text_color = Some(colours.weak);
    visuals.hyperlink_color = colours.accent;
    visuals.error_fg_color = colours.bad.text;
    visuals.warn_fg_color = colours.notice.text;
    visuals.selection.bg_fill = colours.selected;
    visuals.selection.stroke = Stroke::new(size::HAIRLINE, colours.text);
    // A table's rows paint their own grounds and rules.
    visuals.table.striped = false;
    visuals.table.header_fill = Color32::TRANSPARENT;
    visuals.table.header_stroke = Stroke::NONE;
    visuals.table.outer_stroke = Stroke::NONE;
    visuals.table.row_stroke = Stroke::NONE;
    visuals.table.column_stroke = Stroke::NONE;
}

fn set_widget_states(widgets: &mut Widgets, colours: &Colours) {
    let states = [
        (&mut widgets.noninteractive, colours.page, colours.line),
        (&mut widgets.inactive, colours.page, colours.border),
        (&mut widgets.hovered, colours.hover, colours.faint),
        (&mut widgets.active, colours.selected, colours.accent),
        (&mut widgets.open, colours.hover, colours.border),
    ];
    for (state, fill, border) in states {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::new(size::HAIRLINE, border);
        state.fg_stroke = Stroke::new(1.4, colours.text);
        state.corner_radius = size::CONTROL_CORNER.into();
        state.expansion = 0.0;
    }
}
