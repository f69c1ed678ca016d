//! Renames many fields by the start of their names.

use std::sync::Arc;

use eframe::egui::Ui;

use super::{Dialog, Flow, focus_once, form};
use crate::base::error::Error;
use crate::base::words::counted;
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::project::{Edit, FieldEdit, FieldId, Project};

pub struct RenamePrefix {
    /// As it was when the dialog opened.
    project: Arc<Project>,
    /// The selected fields; or all, unless several are selected.
    fields: Vec<(FieldId, String)>,
    old: String,
    new: String,
    refusal: Option<Error>,
    focused: bool,
}

impl RenamePrefix {
    pub fn new(cx: &Context) -> RenamePrefix {
        let mut fields = cx.selected_fields();
        let names: Vec<_> = fields.iter().map(|field| &field.name[..]).collect();
        let old = shared_prefix(&names, cx.project.detection.separator()).to_owned();
        if fields.len() <= 1 {
            fields = cx.selected().fields.iter().collect();
        }
        RenamePrefix {
            project: cx.document.project.clone(),
            fields: fields.iter().map(|field| (field.id, field.name.clone())).collect(),
            old,
            new: String::new(),
            refusal: None,
            focused: false,
        }
    }
}

/// The longest start of all `names` that ends in `separator`; empty if there is none.
fn shared_prefix<'a>(names: &[&'a str], separator: &str) -> &'a str {
    let Some(first) = names.first() else { return "" };
    for (start, _) in first.rmatch_indices(separator) {
        let prefix = &first[..start + separator.len()];
        if names.iter().all(|name| name.starts_with(prefix)) {
            return prefix;
        }
    }
    ""
}

impl Dialog for RenamePrefix {
    fn title(&self) -> String {
        "Rename by prefix".to_owned()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        form::text(ui, "Names that start with", &mut self.old, "Anything");
        let new = form::text(ui, "Start instead with", &mut self.new, "Nothing");
        focus_once(ui, &new, &mut self.focused);
        let mut renamed = Vec::new();
        for (id, name) in &self.fields {
            if let Some(rest) = name.strip_prefix(&self.old) {
                renamed.push((*id, name, format!("{}{rest}", self.new)));
            }
        }
        let mut summary = counted(renamed.len(), "field");
        if let Some((_, old, new)) = renamed.first() {
            summary += &format!(", such as {old} → {new}");
        }
        form::hint(ui, &summary);
        form::confirmed(ui, ("", "Rename"), &mut self.refusal, intents, || {
            let edits =
                renamed.into_iter().map(|(id, _, new)| Edit::Field(id, FieldEdit::Rename(new)));
            Ok(vec![Intent::checked_edit("Rename fields", edits.collect(), &self.project)?])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_prefix_ends_in_a_separator() {
        let cases: [(&[&str], &str); 5] = [
            (&[], ""),
            (&["town"], ""),
            (&["site_geo_lat"], "site_geo_"),
            (&["site_geo_lat", "site_gate"], "site_"),
            (&["site_town", "size_max"], ""),
        ];
        for (names, expected) in cases {
            assert_eq!(shared_prefix(names, "_"), expected, "{names:?}");
        }
    }
}
