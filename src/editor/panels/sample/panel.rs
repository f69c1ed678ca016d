//! The sample as a searchable tree, record by record, showing what is mapped.

use std::sync::Arc;

use eframe::egui::{Align, DragValue, Id, Key, Rect, Role, ScrollArea, Ui, vec2};
use foldhash::HashMap;

use super::actions::{self, steps_to};
use crate::base::words::{grouped, quoted};
use crate::editor::context::Context;
use crate::editor::outline::{self, Line};
use crate::editor::widgets::heading;
use crate::editor::record::{self, Node};
use crate::editor::task::Task;
use crate::editor::theme::{icon, palette};
use crate::editor::widgets::{
    BODY, CODE, SMALL, area, at_right, icon_button, keyboard_focus, moved_by_keys, paint_text,
    pressed, text_input, title, weak,
};
use crate::path::{Path, Step};
use crate::source::Inputs;
use crate::value::Kind;

const LINE_HEIGHT: f32 = 23.0;

#[derive(Default)]
pub struct SamplePanel {
    /// The record's number, from 0.
    number: u64,
    search: String,
    task: Option<Task<Option<Node>>>,
    /// What the task was started with.
    requested: Option<(Arc<Inputs>, Path, u64)>,
    root: Option<Node>,
    lines: Vec<Line>,
    /// The project's revision that `lines` know; 0 when they are stale.
    outlined: u64,
    /// What the user has folded or unfolded, by keys and positions.
    open: HashMap<Vec<Step>, bool>,
    shown: Option<Vec<usize>>,
    current: Option<usize>,
    seen_selection: u64,
}

impl SamplePanel {
    pub fn is_loading(&self) -> bool {
        self.task.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        let records = cx.sample.tried.as_ref().map_or(1, |it| it.dry_run.items(0).max(1));
        self.number = self.number.min(records - 1);
        heading(ui, |ui| {
            title(ui, "Sample");
            at_right(ui, |ui| self.pager(ui, records));
        });
        ui.add_space(-8.0);
        heading(ui, |ui| {
            if text_input(ui, "Search the record", &mut self.search, "Search this record").changed()
            {
                self.shown = None;
            }
        });
        self.update(cx);
        let mut reveal = cx.selection.is_new(&mut self.seen_selection) && self.follow_selection(cx);
        let mut shown = self.shown.take().unwrap_or_else(|| self.visible());
        let (id, mut toggled) = (Id::unique("sample tree"), None);
        if keyboard_focus(ui, id, "Sample tree") {
            let place = shown.iter().position(|at| Some(*at) == self.current).unwrap_or(0);
            reveal |= moved_by_keys(ui, place, shown.len())
                .map(|place| self.pick(cx, shown[place]))
                .is_some();
            if let Some(at) = self.current {
                toggled =
                    pressed(ui, if self.is_open(at) { Key::ArrowLeft } else { Key::ArrowRight })
                        .then_some(at);
                (pressed(ui, Key::Enter) && actions::can_add(&self.lines, at))
                    .then(|| actions::add(cx, &self.lines, at));
            }
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            LINE_HEIGHT,
            shown.len(),
            |ui, visible| {
                if let Some(place) = shown.iter().position(|at| reveal && Some(*at) == self.current)
                {
                    let top =
                        ui.cursor().top() + (place as f32 - visible.start as f32) * LINE_HEIGHT;
                    ui.scroll_to_rect(
                        Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + LINE_HEIGHT),
                        None,
                    );
                }
                for &at in &shown[visible] {
                    let rect = ui
                        .allocate_space(vec2(ui.available_width(), LINE_HEIGHT))
                        .1
                        .shrink2(vec2(8.0, 0.0));
                    toggled = self.line(ui, cx, rect, at, id).then_some(at).or(toggled);
                }
            },
        );
        if let Some(at) = toggled {
            self.open.insert(self.fold_key(at), !self.is_open(at));
            shown = self.visible();
        }
        self.shown = Some(shown);
    }

    fn pager(&mut self, ui: &mut Ui, records: u64) {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 4.0;
        let mut number = self.number + 1;
        number += u64::from(icon_button(ui, icon::RIGHT, "Next record").clicked());
        (ui.available_width() > 100.0).then(|| weak(ui, format!("of {}", grouped(records))));
        ui.add(DragValue::new(&mut number).range(1..=records).update_while_editing(false))
            .accessible_name("Record number");
        number -= u64::from(icon_button(ui, icon::LEFT, "Previous record").clicked());
        self.number = number.clamp(1, records) - 1;
    }

    fn update(&mut self, cx: &Context) {
        let entry = &cx.placed[0].transaction.path;
        let is_requested = |inputs: &Arc<Inputs>| {
            self.requested.as_ref().is_some_and(|old| {
                Arc::ptr_eq(&old.0, inputs) && (&old.1, old.2) == (entry, self.number)
            })
        };
        if let Some(inputs) = cx.sample.inputs().filter(|inputs| !is_requested(inputs)) {
            let (project, number) = (cx.document.project.clone(), self.number);
            self.requested = Some((inputs.clone(), entry.clone(), number));
            self.task = Some(Task::spawn(cx.egui, move |control, _| {
                record::load(&project, &inputs, number, control)
            }));
        }
        // The problems list has the cause of a failure.
        if let Some(Ok(root)) = Task::poll(&mut self.task) {
            (self.root, self.outlined, self.current, self.seen_selection) = (root, 0, None, 0);
        }
        if std::mem::replace(&mut self.outlined, cx.document.revision) != cx.document.revision {
            self.lines =
                self.root.as_ref().map(|root| outline::lines(root, cx.project)).unwrap_or_default();
            self.shown = None;
        }
    }

    /// Unfolds the way to the selected field's value. Tells whether there is one.
    fn follow_selection(&mut self, cx: &Context) -> bool {
        let wanted = cx.selection.field.map(|field| (cx.selection.transaction, field));
        if wanted.is_none() || self.current.is_some_and(|at| self.lines[at].field == wanted) {
            return false;
        }
        self.current = self.lines.iter().position(|line| line.field == wanted);
        for outer in std::iter::successors(self.current, |at| self.lines[*at].parent)
            .skip(1)
            .collect::<Vec<_>>()
        {
            self.open.insert(self.fold_key(outer), true);
        }
        self.shown = None;
        self.current.is_some()
    }

    fn pick(&mut self, cx: &mut Context, at: usize) {
        self.current = Some(at);
        let line = &self.lines[at];
        let list_of =
            self.lines.get(at + 1).filter(|_| line.end > at + 1).and_then(|first| first.item_of);
        match (line.field, line.item_of.or(list_of)) {
            (Some((transaction, field)), _) => cx.selection.set(transaction, Some(field)),
            (_, Some(transaction)) => cx.selection.set(transaction, None),
            _ => {}
        }
    }

    /// The same for every record, so that what is unfolded stays so while paging.
    fn fold_key(&self, at: usize) -> Vec<Step> {
        let way = std::iter::successors(Some(at), |at| self.lines[*at].parent);
        way.map(|at| {
            let line = &self.lines[at];
            let is_paged = line.anchors.iter().any(|anchor| anchor.transaction == 0);
            if is_paged { Step::Each } else { line.step.clone() }
        })
        .collect()
    }

    fn is_open(&self, at: usize) -> bool {
        let line = &self.lines[at];
        let is_usually_open = || {
            let is_in_record = std::iter::successors(line.parent, |at| self.lines[*at].parent)
                .any(|at| self.lines[at].item_of == Some(0));
            at == 0
                || line.leads_to_record
                || (line.kind == Kind::Object && (is_in_record || line.end - at < 12))
        };
        line.end > at + 1
            && self.open.get(&self.fold_key(at)).copied().unwrap_or_else(is_usually_open)
    }

    fn visible(&self) -> Vec<usize> {
        let first = usize::from(self.lines.first().is_some_and(|root| root.kind.is_container()));
        let search = self.search.to_lowercase();
        if search.is_empty() {
            let next = |at: &usize| {
                Some(if self.is_open(*at) { at + 1 } else { self.lines[*at].end })
                    .filter(|at| *at < self.lines.len())
            };
            return std::iter::successors(Some(first).filter(|at| *at < self.lines.len()), next)
                .collect();
        }
        let mut is_shown = vec![false; self.lines.len()];
        for (at, line) in self.lines.iter().enumerate().rev() {
            is_shown[at] |= [line.step.as_key().unwrap_or_default(), &line.text]
                .iter()
                .any(|text| text.to_lowercase().contains(&search));
            line.parent.inspect(|parent| is_shown[*parent] |= is_shown[at]);
        }
        (first..self.lines.len()).filter(|at| is_shown[*at]).collect()
    }

    /// Tells whether it is to be folded or unfolded.
    fn line(&mut self, ui: &mut Ui, cx: &mut Context, rect: Rect, at: usize, tree: Id) -> bool {
        let (line, colours) = (&self.lines[at], palette(ui));
        let path = || Path::absolute(steps_to(&self.lines, at)).to_string();
        let response =
            area(ui, rect, tree.with(at), Role::TreeItem, || format!("Sample {}", path()));
        let is_selected = self.current == Some(at)
            || line.field.is_some_and(|it| {
                Some(it) == cx.selection.field.map(|field| (cx.selection.transaction, field))
            });
        let is_hovered = response.contains_pointer();
        (is_selected || is_hovered).then(|| {
            ui.painter().rect_filled(
                rect,
                6.0,
                if is_selected { colours.selected } else { colours.hover },
            )
        });
        let mut room = rect.shrink2(vec2(4.0, 0.0));
        let mut button = |symbol: &str, name: &str| {
            let (rest, place) = room.split_left_right_at_x(room.right() - 22.0);
            room = rest;
            let button = area(ui, place, response.id.with(symbol), Role::Button, || {
                format!("{name} {}", path())
            })
            .on_hover_text(name);
            paint_text(
                ui,
                place,
                Align::Center,
                symbol,
                BODY,
                if button.hovered() { colours.accent } else { colours.weak },
            );
            button.clicked()
        };
        if actions::can_add(&self.lines, at)
            && button(
                icon::PLUS,
                if line.kind == Kind::Array { "Add as a transaction" } else { "Add as a field" },
            )
        {
            actions::add(cx, &self.lines, at);
        }
        let is_entry = self.lines[at + 1..line.end]
            .iter()
            .any(|inner| inner.parent == Some(at) && inner.item_of == Some(0));
        if line.kind == Kind::Array
            && !is_entry
            && (is_hovered || is_selected)
            && button(icon::TARGET, "Use as the entry point")
        {
            actions::use_as_entry(cx, &self.lines, at);
        }
        room.min.x += (line.depth.saturating_sub(1) as f32 * 12.0).min(rect.width() / 2.0);
        line.is_mapped.then(|| {
            ui.painter().circle_filled(room.left_center() + vec2(5.0, 0.0), 3.0, colours.mapped)
        });
        room.min.x += 13.0;
        let has_children = line.end > at + 1;
        if has_children {
            paint_text(
                ui,
                room,
                Align::Min,
                if self.is_open(at) || !self.search.is_empty() { icon::DOWN } else { icon::RIGHT },
                SMALL,
                colours.weak,
            );
            room.min.x += 15.0;
        }
        let key = if let Step::Position(position) = line.step {
            format!("[{position}]")
        } else {
            line.step.as_key().unwrap_or_default().to_owned()
        };
        room.min.x = paint_text(ui, room, Align::Min, &key, CODE, colours.text).0.right() + 6.0;
        let value = match line.kind {
            _ if is_entry => "entry point".to_owned(),
            Kind::Array => format!(
                "[{}]{}",
                grouped(line.count as u64),
                if line.is_hoisted { " hoisted" } else { "" }
            ),
            Kind::Object => (if has_children { "" } else { "{}" }).to_owned(),
            kind if kind.is_string() => quoted(&line.text),
            _ => line.text.clone(),
        };
        let is_cut =
            room.width() < 12.0 || paint_text(ui, room, Align::Min, &value, CODE, colours.weak).1;
        response.context_menu(|ui| actions::menu(ui, cx, &self.lines, at));
        let is_clicked =
            if is_cut { response.on_hover_text(format!("{key} {value}")) } else { response }
                .clicked();
        if is_clicked {
            self.pick(cx, at);
            ui.memory_mut(|memory| memory.request_focus(tree));
        }
        is_clicked && has_children
    }
}
