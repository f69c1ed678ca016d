//! The menus of the field grid.

use eframe::egui::{Button, Sense, Ui, vec2};

use super::column::grid_id;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::panels::transaction_actions::choose;
use crate::editor::theme::size;
use crate::editor::widgets::focus;
use crate::path::Step;
use crate::project::{Field, FieldEdit};
use crate::value::Type;

const TYPE_MENU_WIDTH: f32 = 130.0;

/// Sets the type of the selected fields.
pub fn type_menu(ui: &mut Ui, cx: &mut Context, current: Option<Type>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for ty in Type::ALL {
        let is_current = Some(ty) == current;
        let button = Button::new(ty.to_string()).selected(is_current).sense(Sense::click());
        let item = ui.add(button.min_size(vec2(TYPE_MENU_WIDTH, size::SMALL_CONTROL)));
        // The arrow keys go on from the current type.
        if is_current && ui.memory(|memory| memory.focused() == Some(grid_id())) {
            item.request_focus();
        }
        if item.on_hover_text(ty.meaning()).clicked() {
            cx.edit_fields("Set type", &cx.selected_fields(), &FieldEdit::PinType(ty));
            focus(ui, grid_id());
            ui.close();
        }
    }
}

pub fn field_menu(ui: &mut Ui, cx: &mut Context, field: &Field) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let commands = [
        Command::FieldDetails,
        Command::RenamePrefix,
        Command::AddField,
        Command::AddFormula,
        Command::HideFields,
        Command::DeleteFields,
    ];
    for command in commands {
        if ui.button(command.label()).clicked() {
            cx.command(command);
        }
    }
    if !field.reads_item() {
        return;
    }
    let transaction = cx.selection.transaction;
    if matches!(field.ty, Type::Text | Type::Json)
        && ui.button("Open the JSON in it as fields").clicked()
    {
        choose(cx, transaction, "Open JSON", Choice::Open(field.id));
    }
    if let [object @ .., Step::Key(_)] = &field.path.steps[..]
        && let Some(Step::Key(key)) = object.last()
        && ui.button(format!("Turn the members of {key} into rows")).clicked()
    {
        choose(cx, transaction, "Members as rows", Choice::MembersAsRows(object.to_vec()));
    }
}
