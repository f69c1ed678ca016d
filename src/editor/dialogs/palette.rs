//! The command palette.

use eframe::egui::{Button, Key, ScrollArea, Ui, vec2};

use super::{Dialog, Flow};
use crate::editor::command::{Command, State};
use crate::editor::intent::Intent;
use crate::editor::widgets::{pressed, text_input};
use crate::project::TransactionId;

pub struct Palette {
    typed: String,
    chosen: usize,
    commands: Vec<Command>,
    transactions: Vec<(TransactionId, String)>,
}

impl Palette {
    pub fn new(state: State) -> Palette {
        let commands = Command::all()
            .filter(|command| command.is_enabled(state) && *command != Command::Palette)
            .collect();
        let transactions = state
            .document
            .iter()
            .flat_map(|document| document.project.all_transactions())
            .map(|transaction| (transaction.id, transaction.name.clone()))
            .collect();
        Palette { typed: String::new(), chosen: 0, commands, transactions }
    }
}

impl Dialog for Palette {
    fn title(&self) -> String {
        "Commands".to_owned()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        let (up, down, enter) =
            (pressed(ui, Key::ArrowUp), pressed(ui, Key::ArrowDown), pressed(ui, Key::Enter));
        let input =
            text_input(ui, "Find a command", &mut self.typed, "Type a command or a transaction");
        input.request_focus();
        let commands = self
            .commands
            .iter()
            .map(|it| (it.label().to_owned(), it.shortcut(), Intent::Command(*it)));
        let transactions = self
            .transactions
            .iter()
            .map(|(id, name)| (format!("Go to {name}"), None, Intent::Select(*id, None)));
        let typed = self.typed.to_lowercase();
        let mut found: Vec<_> = commands
            .chain(transactions)
            .filter(|(label, ..)| {
                typed.split_whitespace().all(|word| label.to_lowercase().contains(word))
            })
            .take(60)
            .collect();
        found.sort_by_key(|(label, ..)| !label.to_lowercase().starts_with(&typed));
        self.chosen = if input.changed() {
            0
        } else {
            (self.chosen + usize::from(down))
                .saturating_sub(up.into())
                .min(found.len().saturating_sub(1))
        };
        let mut flow = Flow::Stay;
        ScrollArea::vertical()
            .max_height(300.0)
            .min_scrolled_height(300.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (at, (label, shortcut, intent)) in found.into_iter().enumerate() {
                    let keys = shortcut.map(|it| ui.ctx().format_shortcut(&it)).unwrap_or_default();
                    let item = ui.add(
                        Button::selectable(at == self.chosen, label)
                            .shortcut_text(keys)
                            .min_size(vec2(ui.available_width(), 28.0)),
                    );
                    (at == self.chosen && (up || down)).then(|| item.scroll_to_me(None));
                    if item.clicked() || (enter && at == self.chosen) {
                        intents.push(intent);
                        flow = Flow::Close;
                    }
                }
            });
        flow
    }
}
