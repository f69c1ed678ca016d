//! Turns a field into a formula over what it read, which stays as a hidden field.

use super::text_literal;
use crate::formula::spelled;
use crate::path::Path;
use crate::project::{Edit, Field, FieldEdit, OnMisfit, Project, Transaction};
use crate::value::Type;

#[derive(Clone, Debug)]
pub enum Cleaning {
    Trim,
    Replace {
        old: String,
        new: String,
    },
    /// The last column has the rest, so that no text is lost.
    Split {
        separator: String,
        columns: usize,
    },
    /// Of a Timestamp, in UTC.
    Day,
    /// Of a Timestamp in ISO 8601, in its own zone.
    DayAsWritten,
}

impl Cleaning {
    pub fn edits(&self, project: &Project, owner: &Transaction, field: &Field) -> Vec<Edit> {
        let named = |word: &str| project.detection.name(&[field.name.clone(), word.to_owned()]);
        let mut source = Field {
            name: project.column_names(owner.id).take_like(&named("source")),
            hidden: true,
            key: false,
            required: false,
            note: String::new(),
            ..field.duplicate()
        };
        let value = spelled(&source.name);
        let (formula, ty) = match self {
            Cleaning::Trim if field.formula().is_none() => {
                return vec![Edit::Field(field.id, FieldEdit::Trim(true))];
            }
            Cleaning::Split { separator, columns } => {
                let parts = (1..=*columns).map(|number| {
                    let formula = part(&spelled(&field.name), separator, number, *columns);
                    let name = named(&number.to_string());
                    Field {
                        position: field.position,
                        ..Field::new(name, Path::formula(formula), Type::Text)
                    }
                });
                let mut edits = Edit::add_fields(owner.id, Some(field.id), parts);
                // A Key must be written.
                edits.push(Edit::Field(field.id, FieldEdit::Hidden(!field.key)));
                return edits;
            }
            Cleaning::Trim => (format!("trim({value})"), Type::Text),
            Cleaning::Replace { old, new } => {
                let (old, new) = (text_literal(old), text_literal(new));
                (format!("replace({value}, {old}, {new})"), Type::Text)
            }
            Cleaning::Day => (format!("CAST({value} AS date)"), Type::Date),
            Cleaning::DayAsWritten => {
                source.pin_type(Type::Text);
                (format!("CAST(left({value}, 10) AS date)"), Type::Date)
            }
        };
        let cleaned = Field {
            id: field.id,
            key: field.key,
            required: field.required,
            note: field.note.clone(),
            on_misfit: if ty == Type::Text { OnMisfit::Fail } else { field.on_misfit },
            position: field.position,
            ..Field::new(&field.name, Path::formula(formula), ty)
        };
        let mut edits = Edit::add_fields(owner.id, Some(field.id), [source]);
        edits.extend(Edit::between_fields(field, &cleaned));
        edits
    }
}

/// The formula for part `number` of `count`.
fn part(value: &str, separator: &str, number: usize, count: usize) -> String {
    let piece = |number| format!("split_part({value}, {}, {number})", text_literal(separator));
    if number < count {
        return format!("nullif({}, '')", piece(number));
    }
    let earlier: Vec<_> = (1..count).map(|number| format!("length({})", piece(number))).collect();
    let separators = (count - 1) * separator.chars().count();
    format!("nullif(substr({value}, {} + {}), '')", earlier.join(" + "), separators + 1)
}
