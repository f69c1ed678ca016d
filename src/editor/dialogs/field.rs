//! A field's further settings and what it holds; and renaming many by their prefix.

use std::sync::Arc;

use eframe::egui::{DragValue, Label, Ui};

use super::{Dialog, Flow, focus_once, form};
use crate::base::error::{Error, Result};
use crate::base::words::{counted, grouped, shortened};
use crate::changes::{Distinct, distinct};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::task::Task;
use crate::editor::widgets::{title, weak};
use crate::project::{Edit, Field, FieldEdit, FieldId, Project};
use crate::value::Type;

pub struct FieldDetails {
    /// Both as they were when the dialog opened.
    project: Arc<Project>,
    original: Field,
    field: Field,
    /// Kept apart from `field`, so that a look at another type does not clear it.
    exact: bool,
    counting: Option<Task<Distinct>>,
    counted: Option<Result<Distinct>>,
    refusal: Option<Error>,
}

impl FieldDetails {
    /// For the selected transaction's field of this number.
    pub fn new(cx: &Context, number: usize) -> FieldDetails {
        let field = cx.selected().fields[number].clone();
        let counting = cx.sample.inputs().map(|inputs| {
            let project = cx.document.project.clone();
            let transaction = cx.selected().clone();
            Task::spawn(cx.egui, move |control, _| {
                distinct(&project, &transaction, &transaction.fields[number], &inputs, control)
            })
        });
        FieldDetails {
            project: cx.document.project.clone(),
            original: field.clone(),
            exact: field.exact,
            field,
            counting,
            counted: None,
            refusal: None,
        }
    }

    fn settings(&mut self, ui: &mut Ui) {
        let (field, names) = (&mut self.field, Type::ALL.map(|ty| ty.to_string()));
        let mut ty = field.ty;
        form::choice(
            ui,
            "Type",
            &mut ty,
            &Type::ALL.into_iter().zip(names.iter().map(String::as_str)).collect::<Vec<_>>(),
        );
        (ty != field.ty).then(|| field.pin_type(ty));
        if ty.is_temporal() {
            form::optional(
                ui,
                "Format",
                &mut field.format,
                if ty == Type::Timestamp {
                    "ISO 8601, epoch_seconds, epoch_millis or a pattern"
                } else {
                    "ISO 8601, or a pattern such as dd/MM/yyyy"
                },
            );
            (ty != Type::Date).then(|| {
                form::tick(ui, "Keep nanoseconds in typed outputs", &mut field.nanoseconds)
            });
        }
        if ty == Type::Decimal {
            let before @ (mut precision, mut scale) =
                field.digits.unwrap_or(crate::engine::DEFAULT_DIGITS);
            form::row(ui, "Digits", |ui| {
                ui.horizontal(|ui| {
                    ui.add(DragValue::new(&mut precision).range(1..=38))
                        .accessible_name("Precision");
                    ui.label("in all, with");
                    ui.add(DragValue::new(&mut scale).range(0..=precision))
                        .accessible_name("Scale");
                    ui.label("after the point");
                });
            });
            (before != (precision, scale)).then(|| field.digits = Some((precision, scale)));
            form::tick(ui, "Exact: SQLite keeps it as text, not as a number", &mut self.exact);
            field.exact = self.exact;
        }
        form::texts(ui, "Texts that mean NULL", &mut field.nulls, "Empty text");
        form::tick(ui, "Trim white space", &mut field.trim);
        form::tick(ui, "Required: a missing value does not fit", &mut field.required);
        form::tick(ui, "Keep this type when refreshing", &mut field.pinned);
        form::lines(ui, "Note", &mut field.note, "", 1);
    }
}

fn statistics(ui: &mut Ui, found: &Distinct) {
    let mut fact = |label: &str, text: String| {
        form::row(ui, label, |ui| ui.horizontal(|ui| drop(ui.add(Label::new(text).truncate()))))
    };
    fact(
        "Distinct",
        format!(
            "{}{}",
            if found.more { "More than " } else { "" },
            counted(found.values.len(), "value")
        ),
    );
    if let (Some(least), Some(greatest)) = (&found.least, &found.greatest) {
        fact("Range", format!("{} to {}", shortened(least, 26), shortened(greatest, 26)));
    }
    let kinds = [
        (found.stats.strings, "text"),
        (found.stats.numbers, "number"),
        (found.stats.booleans, "true or false"),
        (found.nulls, "null or missing"),
    ];
    fact(
        "Kinds seen",
        kinds
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, kind)| format!("{kind}: {}", grouped(*count)))
            .collect::<Vec<_>>()
            .join(" · "),
    );
}

impl Dialog for FieldDetails {
    fn title(&self) -> String {
        format!("Details of {}", shortened(&self.field.name, 40))
    }

    fn width(&self) -> f32 {
        560.0
    }

    fn is_busy(&self) -> bool {
        self.counting.is_some()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        self.counted = Task::poll(&mut self.counting).or(self.counted.take());
        form::scrolled(ui, |ui| {
            self.settings(ui);
            ui.separator();
            title(ui, "In the sample");
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.counted {
                Some(Ok(found)) => statistics(ui, found),
                Some(Err(error)) => form::complaint(ui, &error.to_string()),
                None => drop(weak(
                    ui,
                    if self.is_busy() { "Counting…" } else { "The sample is not loaded." },
                )),
            }
        });
        form::confirmed(ui, ("", "OK"), &mut self.refusal, intents, || {
            let edits = Edit::between_fields(&self.original, &self.field);
            Ok(vec![Intent::checked_edit("Edit field", edits, &self.project)?])
        })
    }
}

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
        let old = shared_prefix(&fields, cx.project.detection.separator()).to_owned();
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

/// The longest start of all their names that ends in `separator`; empty if there is none.
fn shared_prefix<'a>(fields: &[&'a Field], separator: &str) -> &'a str {
    let Some(first) = fields.first() else { return "" };
    let ends = first.name.rmatch_indices(separator).map(|(start, _)| start + separator.len());
    let mut prefixes = ends.map(|end| &first.name[..end]);
    prefixes.find(|prefix| fields.iter().all(|field| field.name.starts_with(prefix))).unwrap_or("")
}

impl Dialog for RenamePrefix {
    fn title(&self) -> String {
        "Rename by prefix".to_owned()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        form::text(ui, "Names that start with", &mut self.old, "Anything");
        let new = form::text(ui, "Start instead with", &mut self.new, "Nothing");
        focus_once(ui, &new, &mut self.focused);
        let renamed: Vec<_> = self
            .fields
            .iter()
            .filter_map(|(id, name)| {
                Some((*id, name, format!("{}{}", self.new, name.strip_prefix(&self.old)?)))
            })
            .collect();
        let example = renamed
            .first()
            .map(|(_, old, new)| format!(", such as {old} → {new}"))
            .unwrap_or_default();
        form::hint(ui, &format!("{}{example}", counted(renamed.len(), "field")));
        form::confirmed(ui, ("", "Rename"), &mut self.refusal, intents, || {
            let edits =
                renamed.into_iter().map(|(id, _, new)| Edit::Field(id, FieldEdit::Rename(new)));
            Ok(vec![Intent::checked_edit("Rename fields", edits.collect(), &self.project)?])
        })
    }
}
