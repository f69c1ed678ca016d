//! Fonts, icons and colours. Colours are named by role here, and nowhere else by value.

use std::sync::Arc;

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Stroke,
    TextStyle, Theme, Ui, vec2,
};

use crate::value::Type;

pub const ROW_HEIGHT: f32 = 28.0;

/// Glyphs of the Phosphor font.
pub mod icon {
    pub const DOWN: &str = "\u{e136}";
    pub const LEFT: &str = "\u{e138}";
    pub const RIGHT: &str = "\u{e13a}";
    pub const UP: &str = "\u{e13c}";
    pub const CHECK: &str = "\u{e182}";
    pub const GRIP: &str = "\u{eae2}";
    pub const PLAY: &str = "\u{e3d0}";
    pub const PLUS: &str = "\u{e3d4}";
    pub const TARGET: &str = "\u{e47c}";
    pub const WARNING: &str = "\u{e4e0}";
    pub const CLOSE: &str = "\u{e4f6}";
}

/// Text on a tinted ground.
#[derive(Clone, Copy)]
pub struct Tint {
    pub text: Color32,
    pub ground: Color32,
}

pub struct Palette {
    pub bar: Color32,
    pub side: Color32,
    pub page: Color32,
    pub line: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub faint: Color32,
    pub hover: Color32,
    pub selected: Color32,
    pub related: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub mapped: Color32,
    pub neutral: Tint,
    pub good: Tint,
    pub notice: Tint,
    pub special: Tint,
    pub bad: Tint,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const fn tint(text: u32, ground: u32) -> Tint {
    Tint { text: rgb(text), ground: rgb(ground) }
}

const LIGHT: Palette = Palette {
    bar: rgb(0xf3f4f7),
    side: rgb(0xfafbfc),
    page: rgb(0xffffff),
    line: rgb(0xe6e8ed),
    border: rgb(0xcdd2db),
    text: rgb(0x1c222d),
    weak: rgb(0x626b7b),
    faint: rgb(0x99a1af),
    hover: rgb(0xeef0f4),
    selected: rgb(0xe0e9fd),
    related: rgb(0xf0f4fe),
    accent: rgb(0x2f5fe0),
    on_accent: rgb(0xffffff),
    mapped: rgb(0x33a374),
    neutral: tint(0x39414f, 0xeceef2),
    good: tint(0x17704b, 0xdff3e9),
    notice: tint(0x8a5200, 0xfdf0d5),
    special: tint(0x5f3cc0, 0xece6fb),
    bad: tint(0xc02633, 0xfde9ea),
};

const DARK: Palette = Palette {
    bar: rgb(0x22262e),
    side: rgb(0x1c1f26),
    page: rgb(0x16191f),
    line: rgb(0x2b303a),
    border: rgb(0x434a58),
    text: rgb(0xe4e7ed),
    weak: rgb(0x9ba4b4),
    faint: rgb(0x6c7585),
    hover: rgb(0x2a2f39),
    selected: rgb(0x25365f),
    related: rgb(0x1d2538),
    accent: rgb(0x4a78f0),
    on_accent: rgb(0xffffff),
    mapped: rgb(0x43bd8a),
    neutral: tint(0xc6ccd8, 0x2e333e),
    good: tint(0x7bdcb0, 0x193a2d),
    notice: tint(0xf2c572, 0x42341a),
    special: tint(0xc0abfa, 0x322a52),
    bad: tint(0xff969d, 0x47232a),
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Palette {
    pub fn of_type(&self, ty: Type) -> Tint {
        match ty {
            Type::Boolean => self.notice,
            _ if ty.is_numeric() => self.good,
            _ if ty.is_temporal() => self.special,
            _ => self.neutral,
        }
    }
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn install(context: &egui::Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let mut add = |name: &str, bytes| {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)))
    };
    add("text", include_bytes!("../../assets/fonts/Inter-Regular.otf"));
    add("strong", include_bytes!("../../assets/fonts/Inter-SemiBold.otf"));
    add("code", include_bytes!("../../assets/fonts/JetBrainsMono-Regular.ttf"));
    let icons = FontData::from_static(include_bytes!("../../assets/fonts/Phosphor.ttf"));
    fonts.font_data.insert(
        "icons".to_owned(),
        Arc::new(icons.tweak(egui::FontTweak { y_offset_factor: 0.06, ..Default::default() })),
    );
    for (family, first) in [
        (FontFamily::Proportional, "text"),
        (FontFamily::Monospace, "code"),
        (strong(0.0).family, "strong"),
    ] {
        fonts.families.insert(
            family,
            [first.to_owned(), "icons".to_owned()].into_iter().chain(fallbacks.clone()).collect(),
        );
    }
    context.set_fonts(fonts);
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    context.style_mut_of(Theme::Light, |style| apply(style, &LIGHT));
    context.style_mut_of(Theme::Dark, |style| apply(style, &DARK));
}

fn apply(style: &mut egui::Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Small, FontId::proportional(12.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
        (TextStyle::Heading, strong(16.0)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
        (vec2(8.0, 6.0), vec2(10.0, 4.0), vec2(26.0, 26.0));
    (spacing.icon_width, spacing.menu_margin, spacing.combo_height) =
        (15.0, Margin::same(6), 360.0);
    spacing.scroll.dormant_handle_opacity = 0.35;
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (palette.page, palette.page, palette.page);
    (visuals.window_stroke, visuals.window_corner_radius, visuals.menu_corner_radius) =
        (Stroke::new(1.0, palette.border), CornerRadius::same(10), CornerRadius::same(8));
    (visuals.weak_text_color, visuals.hyperlink_color, visuals.faint_bg_color) =
        (Some(palette.weak), palette.accent, palette.side);
    (visuals.error_fg_color, visuals.warn_fg_color) = (palette.bad.text, palette.notice.text);
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (palette.selected, Stroke::new(1.0, palette.text));
    (visuals.table.striped, visuals.table.header_stroke, visuals.table.header_fill) =
        (false, Stroke::NONE, Color32::TRANSPARENT);
    (visuals.table.outer_stroke, visuals.table.row_stroke, visuals.table.column_stroke) =
        (Stroke::NONE, Stroke::NONE, Stroke::NONE);
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, palette.page, palette.line),
        (&mut widgets.inactive, palette.page, palette.border),
        (&mut widgets.hovered, palette.hover, palette.faint),
        (&mut widgets.active, palette.selected, palette.accent),
        (&mut widgets.open, palette.hover, palette.border),
    ];
    for (state, fill, border) in states {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) =
            (fill, fill, Stroke::new(1.0, border));
        (state.fg_stroke, state.corner_radius, state.expansion) =
            (Stroke::new(1.4, palette.text), CornerRadius::same(5), 0.0);
    }
}
