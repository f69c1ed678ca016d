//! The transaction tree.

use eframe::egui::{
    Align, Button, Id, Key, Popup, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui,
    WidgetInfo, vec2,
};
use foldhash::HashSet;

use super::{heading, shapes, transaction_actions};
use crate::base::words::{counted, grouped};
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::theme::{ROW_HEIGHT, icon, palette};
use crate::editor::widgets::{
    BODY, SMALL, area, at_right, keyboard_focus, moved_by_keys, paint_text, pressed, title,
};
use crate::project::{Edit, HoistEdit, TransactionId};

#[derive(Default)]
pub struct Tree {
    folded: HashSet<TransactionId>,
    seen_selection: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Transaction(usize),
    Gap,
    HoistedInto(usize),
    Hoist(usize, usize),
}

/// The transaction that is being dragged.
struct Dragged(TransactionId);

impl Tree {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, |ui| {
            at_right(ui, |ui| {
                ui.button("Add…")
                    .accessible_name("Add transaction")
                    .clicked()
                    .then(|| cx.command(Command::AddTransaction));
                ui.with_layout(eframe::egui::Layout::left_to_right(Align::Center), |ui| {
                    title(ui, "Transactions")
                });
            });
        });
        let is_new = cx.selection.is_new(&mut self.seen_selection);
        if is_new {
            for outer in cx.project.ancestors_of(cx.selected().id) {
                self.folded.remove(&outer.id);
            }
        }
        let lines = self.lines(cx);
        let (id, room) = (Id::unique("tree"), ui.available_rect_before_wrap());
        if keyboard_focus(ui, id, "Transaction tree") {
            self.keys(ui, cx, &lines);
        }
        // Dropping below the rows makes a transaction top-level.
        let below = Rect::from_x_y_ranges(
            room.x_range(),
            (room.top() + lines.len() as f32 * ROW_HEIGHT).min(room.bottom())..=room.bottom(),
        );
        if let Some(dragged) =
            ui.interact(below, id.with("below"), Sense::hover()).dnd_release_payload::<Dragged>()
        {
            drop_on(cx, &dragged, None);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            lines.len(),
            |ui, visible| {
                if let Some(at) = lines
                    .iter()
                    .position(|line| is_new && *line == Line::Transaction(cx.selection.transaction))
                {
                    let top = ui.cursor().top() + (at as f32 - visible.start as f32) * ROW_HEIGHT;
                    ui.scroll_to_rect(
                        Rect::from_x_y_ranges(room.x_range(), top..=top + ROW_HEIGHT),
                        None,
                    );
                }
                for line in &lines[visible] {
                    let rect = ui
                        .allocate_space(vec2(ui.available_width(), ROW_HEIGHT))
                        .1
                        .shrink2(vec2(8.0, 0.0));
                    match *line {
                        Line::Gap => {}
                        Line::Transaction(at) => self.transaction(ui, cx, rect, at, id),
                        Line::HoistedInto(at) => drop(paint_text(
                            ui,
                            rect.shrink2(vec2(6.0, 0.0)),
                            Align::Min,
                            &format!("Hoisted into {}", cx.placed[at].transaction.name),
                            SMALL,
                            palette(ui).weak,
                        )),
                        Line::Hoist(at, number) => hoist(ui, cx, rect, at, number),
                    }
                }
            },
        );
    }

    fn lines(&self, cx: &Context) -> Vec<Line> {
        let (mut lines, mut hidden_below) = (Vec::new(), usize::MAX);
        for (at, own) in cx.placed.iter().enumerate() {
            if own.depth <= hidden_below {
                hidden_below =
                    if self.folded.contains(&own.transaction.id) { own.depth } else { usize::MAX };
                lines.push(Line::Transaction(at));
            }
        }
        for (at, own) in
            cx.placed.iter().enumerate().filter(|(_, it)| !it.transaction.hoisted.is_empty())
        {
            lines.extend(
                [Line::Gap, Line::HoistedInto(at)].into_iter().chain(
                    (0..own.transaction.hoisted.len()).map(|number| Line::Hoist(at, number)),
                ),
            );
        }
        lines
    }

    fn keys(&mut self, ui: &Ui, cx: &mut Context, lines: &[Line]) {
        let shown: Vec<_> = lines
            .iter()
            .filter_map(|line| if let Line::Transaction(at) = line { Some(*at) } else { None })
            .collect();
        let place = shown.iter().position(|at| *at == cx.selection.transaction).unwrap_or(0);
        if let Some(place) = moved_by_keys(ui, place, shown.len()) {
            cx.selection.set(shown[place], None);
        }
        if pressed(ui, Key::ArrowLeft) {
            self.folded.insert(cx.selected().id);
        }
        if pressed(ui, Key::ArrowRight) {
            self.folded.remove(&cx.selected().id);
        }
        if pressed(ui, Key::F2) || pressed(ui, Key::Enter) {
            cx.command(Command::EditTransaction);
        }
        if pressed(ui, Key::Delete) {
            cx.command(Command::DeleteTransaction);
        }
    }

    fn transaction(&mut self, ui: &mut Ui, cx: &mut Context, rect: Rect, at: usize, tree: Id) {
        let (own, colours) = (&cx.placed[at], palette(ui));
        let name = &own.transaction.name;
        let response = ui.interact(rect, tree.with(at), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::selected(
                Role::TreeItem,
                true,
                cx.selection.transaction == at,
                format!("Transaction {name}"),
            )
        });
        if cx.selection.transaction == at || response.hovered() {
            ui.painter().rect_filled(
                rect,
                6.0,
                if cx.selection.transaction == at { colours.selected } else { colours.hover },
            );
        }
        let rows = cx
            .sample
            .tried
            .as_ref()
            .filter(|it| it.dry_run.fields.len() == cx.placed.len())
            .map(|it| grouped(it.dry_run.items(at)));
        let mut room = rect.shrink2(vec2(6.0, 0.0));
        room.max.x =
            paint_text(ui, room, Align::Max, &rows.unwrap_or_default(), BODY, colours.weak)
                .0
                .left()
                - 6.0;
        room.min.x += (own.depth as f32 * 14.0).min(rect.width() / 3.0);
        let (caret, label) = room.split_left_right_at_x(room.left() + 16.0);
        if !own.transaction.children.is_empty() {
            let is_folded = self.folded.contains(&own.transaction.id);
            paint_text(
                ui,
                caret,
                Align::Min,
                if is_folded { icon::RIGHT } else { icon::DOWN },
                SMALL,
                colours.weak,
            );
            if area(ui, caret, response.id.with("fold"), Role::Button, || format!("Fold {name}"))
                .clicked()
                && !self.folded.remove(&own.transaction.id)
            {
                self.folded.insert(own.transaction.id);
            }
        }
        let is_cut = paint_text(
            ui,
            label,
            Align::Min,
            name,
            BODY,
            if own.transaction.repeats_parent { colours.weak } else { colours.text },
        )
        .1;
        if response.clicked() || response.secondary_clicked() {
            cx.selection.set(at, None);
            ui.memory_mut(|memory| memory.request_focus(tree));
        }
        response.double_clicked().then(|| cx.command(Command::EditTransaction));
        response.context_menu(|ui| shapes::menu(ui, cx, at));
        drag(ui, cx, &response, at);
        is_cut.then(|| response.on_hover_text(name));
    }
}

/// Lets the transaction of this number be dragged, and be dropped on.
fn drag(ui: &Ui, cx: &mut Context, response: &Response, number: usize) {
    let target = cx.placed[number].transaction;
    response.dnd_set_drag_payload(Dragged(target.id));
    if let Some(dragged) = response.dnd_hover_payload::<Dragged>()
        && dragged.0 != target.id
        && let Some(moved) = cx.project.number_of(dragged.0)
    {
        let outline = Stroke::new(1.5, palette(ui).accent);
        ui.painter().rect_stroke(response.rect, 6.0, outline, StrokeKind::Inside);
        let name = &cx.placed[moved].transaction.name;
        response.show_tooltip_text(if cx.placed[moved].parent == Some(number) {
            format!("Hoist {name} into {}", target.name)
        } else {
            format!("Move {name} under {}", target.name)
        });
    }
    if let Some(dragged) = response.dnd_release_payload::<Dragged>()
        && dragged.0 != target.id
    {
        drop_on(cx, &dragged, Some(number));
    }
}

fn drop_on(cx: &mut Context, dragged: &Dragged, target: Option<usize>) {
    // A better detection may have taken it away during the drag.
    let Some(moved) = cx.project.number_of(dragged.0) else { return };
    if cx.placed[moved].parent != target {
        transaction_actions::reparent(cx, moved, target);
    } else if target.is_some() {
        transaction_actions::hoist(cx, moved);
    }
}

fn hoist(ui: &mut Ui, cx: &mut Context, rect: Rect, at: usize, number: usize) {
    let (parent, colours) = (cx.placed[at].transaction, palette(ui));
    let hoist = &parent.hoisted[number];
    let name = hoist.child_name(&cx.project.detection);
    let response = ui.interact(rect, Id::unique(("hoist", at, number)), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Hoisted {name}")));
    (response.hovered() || response.has_focus())
        .then(|| ui.painter().rect_filled(rect, 6.0, colours.hover));
    let mut room = rect.shrink2(vec2(6.0, 0.0));
    room.max.x =
        paint_text(ui, room, Align::Max, &counted(hoist.count, "set"), BODY, colours.weak).0.left()
            - 6.0;
    paint_text(ui, room.with_min_x(room.left() + 16.0), Align::Min, &name, BODY, colours.text);
    Popup::menu(&response).show(|ui| {
        if ui.add(Button::new("Turn back into a child transaction")).clicked() {
            let restore = Edit::Hoist(parent.id, hoist.path.clone(), HoistEdit::Restore);
            cx.edit("Restore child", vec![restore]);
        }
    });
}
