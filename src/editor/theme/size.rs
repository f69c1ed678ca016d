//! The lengths that several parts of the window share, in points.

/// The height of a row in a list or a table.
pub const ROW: f32 = 28.0;
/// The same where many rows should be in sight.
pub const DENSE_ROW: f32 = 23.0;
pub const PREVIEW_ROW: f32 = 27.0;
/// The same for a row that holds a control.
pub const TALL_ROW: f32 = 38.0;
/// The height of a button or a text box.
pub const CONTROL: f32 = 26.0;
/// The same for an icon button, or an item of a long menu.
pub const SMALL_CONTROL: f32 = 24.0;
pub const CHIP: f32 = 20.0;
pub const TICK: f32 = 15.0;
/// The width of the triangle that folds a row.
pub const CARET: f32 = 16.0;

/// Between the edge of a panel and its text.
pub const PANEL_MARGIN: f32 = 14.0;
/// Between the edge of a side panel and the ground of its rows.
pub const ROW_INSET: f32 = 8.0;
/// Between the edge of a row or cell and its text, and between two texts in a row.
pub const PADDING: f32 = 6.0;
/// Above the buttons of a dialog.
pub const BUTTON_GAP: f32 = 10.0;

/// The corner radius of a tick or a cell.
pub const SMALL_CORNER: u8 = 4;
pub const CONTROL_CORNER: u8 = 5;
pub const ROW_CORNER: u8 = 6;
/// The same of a menu or a card.
pub const CARD_CORNER: u8 = 8;
pub const WINDOW_CORNER: u8 = 10;

/// The width of a rule or a border.
pub const HAIRLINE: f32 = 1.0;
/// The same around what the keyboard or a drag is on.
pub const OUTLINE: f32 = 1.5;
/// The same of the line that marks a tab, or where a drop will go.
pub const MARKER: f32 = 2.0;
