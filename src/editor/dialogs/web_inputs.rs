//! The two kinds of row that only the forms for a web service have.

use std::mem::discriminant;

use eframe::egui::Ui;
use foldhash::HashMap;

use super::form;
use crate::path::{Path, read_typed};

/// Text boxes for paths. The project holds only paths that parse, so the text is kept here.
#[derive(Default)]
pub struct PathBoxes {
    by_label: HashMap<String, PathBox>,
    /// What is wrong with a box that was drawn since this was last taken.
    pub shown_refusal: Option<String>,
}

#[derive(Default)]
struct PathBox {
    text: String,
    /// Why `text` is no path.
    refusal: Option<String>,
}

impl PathBoxes {
    /// Blank means `None`. While the text is no path, `path` stays as it was.
    pub fn optional(&mut self, ui: &mut Ui, label: &str, path: &mut Option<Path>, hint: &str) {
        let PathBox { text, refusal } = self.by_label.entry(label.to_owned()).or_default();
        // Printing the path would change the text under the hands of someone who types.
        if refusal.is_none() && !ui.ctx().text_edit_focused() {
            *text = match path {
                Some(path) if *path != Path::default() => path.to_string(),
                _ => String::new(),
            };
        }
        if form::text(ui, label, text, hint).changed() {
            match read_typed(text, |_| false) {
                Ok(typed) => {
                    *path = Some(typed);
                    *refusal = None;
                }
                Err(error) => *refusal = Some(error.to_string()),
            }
            if text.is_empty() {
                *path = None;
            }
        }
        if let Some(why) = refusal {
            form::complaint(ui, why);
            self.shown_refusal = Some(why.clone());
        }
    }

    /// Blank means the path without steps.
    pub fn required(&mut self, ui: &mut Ui, label: &str, path: &mut Path, hint: &str) {
        let mut typed = Some(std::mem::take(path));
        self.optional(ui, label, &mut typed, hint);
        *path = typed.unwrap_or_default();
    }
}

/// Chooses among all the variants of an enum; a new one starts as it is in `variants`.
pub fn variant<T: Clone>(ui: &mut Ui, label: &str, value: &mut T, variants: &[(T, &str)]) {
    let is_current = |(variant, _): &(T, &str)| discriminant(variant) == discriminant(value);
    let before = variants.iter().position(is_current).expect("every variant is listed");
    let labels: Vec<_> = variants.iter().map(|(_, label)| *label).enumerate().collect();
    let mut chosen = before;
    form::choice(ui, label, &mut chosen, &labels);
    if chosen != before {
        *value = variants[chosen].0.clone();
    }
}
