//! A text box with suggestions.

use eframe::egui::{CompletionPopup, CompletionQuery, Id, Key, Response, Suggestion, TextEdit, Ui};

/// Tab takes the highlighted suggestion; so does Enter, but only once the arrow keys have been
/// used, since otherwise a word that merely starts another could not be typed.
pub fn completing(
    ui: &mut Ui,
    id: Id,
    popup: CompletionPopup,
    edit: TextEdit,
    suggest: impl Fn(&CompletionQuery) -> Vec<Suggestion>,
) -> Response {
    let browsing = id.with("browsing");
    let has_moved =
        ui.input(|input| input.key_pressed(Key::ArrowDown) || input.key_pressed(Key::ArrowUp));
    let was_browsing = ui.data(|data| data.get_temp(browsing)).unwrap_or(false);
    let keys = if was_browsing { vec![Key::Tab, Key::Enter] } else { vec![Key::Tab] };
    let output = popup.accept_keys(keys).show(ui, edit, suggest);
    let is_browsing = output.is_open && (was_browsing || has_moved);
    ui.data_mut(|data| data.insert_temp(browsing, is_browsing));
    output.text_edit.response.response
}
