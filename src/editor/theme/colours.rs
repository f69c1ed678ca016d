//! Colours are named by role here, and nowhere else by value.

use eframe::egui::{Color32, Ui};

use crate::value::Type;

/// Text on a tinted ground.
#[derive(Clone, Copy)]
pub struct Tint {
    pub text: Color32,
    pub ground: Color32,
}

pub struct Colours {
    /// The ground of the menus, the toolbar and the status bar.
    pub bar: Color32,
    /// The ground of the side panels, and of what is set back on a page.
    pub side: Color32,
    pub page: Color32,
    /// Between rows and between panels.
    pub line: Color32,
    /// Around a control.
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    /// For text that stands in for a value, such as `null`.
    pub faint: Color32,
    pub hover: Color32,
    pub selected: Color32,
    /// The ground of what belongs to the selection in another panel.
    pub related: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    /// Marks the values that reach a table.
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

pub(super) const LIGHT: Colours = Colours {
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

pub(super) const DARK: Colours = Colours {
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

pub fn palette(ui: &Ui) -> &'static Colours {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Colours {
    pub fn of_type(&self, ty: Type) -> Tint {
        match ty {
            Type::Boolean => self.notice,
            _ if ty.is_numeric() => self.good,
            _ if ty.is_temporal() => self.special,
            _ => self.neutral,
        }
    }
}
