//! The typefaces, and the size of each kind of text.

use std::sync::Arc;

use eframe::egui::{FontData, FontDefinitions, FontFamily, FontId, FontTweak};

pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(12.0);
pub const CODE: FontId = FontId::monospace(12.0);
/// For an icon that is a button.
pub const ICON: FontId = FontId::proportional(14.0);
/// For an icon in a control.
pub const SMALL_ICON: FontId = FontId::proportional(11.0);

// A named family is allocated, so these cannot be constants.

pub fn column_heading() -> FontId {
    strong(SMALL.size)
}

pub fn emphasis() -> FontId {
    strong(BODY.size)
}

pub fn panel_title() -> FontId {
    strong(13.5)
}

pub fn page_title() -> FontId {
    strong(15.0)
}

pub fn dialog_title() -> FontId {
    strong(16.0)
}

pub fn product_name() -> FontId {
    strong(30.0)
}

fn strong(size: f32) -> FontId {
    FontId::new(size, strong_family())
}

fn strong_family() -> FontFamily {
    FontFamily::Name("strong".into())
}

pub(super) fn definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let icons = FontData::from_static(include_bytes!("../../../assets/fonts/Phosphor.ttf"));
    // Lowered, to stand in the middle of the letters beside them.
    let icons = icons.tweak(FontTweak { y_offset_factor: 0.06, ..FontTweak::default() });
    fonts.font_data.insert("icons".to_owned(), Arc::new(icons));
    let mut add_family = |family, name: &str, bytes| {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
        let faces = [name.to_owned(), "icons".to_owned()];
        fonts.families.insert(family, [&faces[..], &fallbacks].concat());
    };
    let text = include_bytes!("../../../assets/fonts/Inter-Regular.otf");
    let strong = include_bytes!("../../../assets/fonts/Inter-SemiBold.otf");
    let code = include_bytes!("../../../assets/fonts/JetBrainsMono-Regular.ttf");
    add_family(FontFamily::Proportional, "text", text);
    add_family(strong_family(), "strong", strong);
    add_family(FontFamily::Monospace, "code", code);
    fonts
}
