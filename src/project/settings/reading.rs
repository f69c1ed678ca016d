//! How text becomes values.

use serde::{Deserialize, Serialize};

use super::Detection;
use crate::project::{Field, is_default};
use crate::value::{DateFormat, NumberFormat, Recognizer, Rules, Type, zone};

/// How text becomes values, for every field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<String>,
    /// Globs for the files to read in archives and folders. With any, subfolders are searched too.
    #[serde(skip_serializing_if = "is_default")]
    pub members: Vec<String>,
    /// Inputs are YAML whatever their names say.
    #[serde(skip_serializing_if = "is_default")]
    pub yaml: bool,
    /// JavaScript that turns each input's text, `message`, into the JSON to read, `value`.
    #[serde(skip_serializing_if = "is_default")]
    pub preprocessor: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub trim: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub nulls: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub strip_nul: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub date_format: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub time_format: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub datetime_format: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub timestamp_format: Option<String>,
}

impl Reading {
    /// The project's spelling for values of `ty`, if it has one.
    pub fn format(&self, ty: Type) -> Result<Option<DateFormat>, String> {
        let format = match ty {
            Type::Date => &self.date_format,
            Type::Time => &self.time_format,
            Type::DateTime => &self.datetime_format,
            Type::Timestamp => &self.timestamp_format,
            _ => &None,
        };
        format.as_deref().map(|format| DateFormat::new(format, ty)).transpose()
    }

    /// The field's own settings on top of the project's.
    pub fn rules(&self, field: &Field) -> Result<Rules, String> {
        // The project's are about the source's spelling, and would undo a formula's padding.
        let shared = if field.formula().is_some() { &Reading::default() } else { self };
        let mut rules = Rules {
            ty: field.ty,
            trim: shared.trim || field.trim,
            nulls: [&shared.nulls[..], &field.nulls].concat(),
            ..Rules::default()
        };
        if let Some(name) = &field.zone {
            if !field.ty.is_temporal() {
                return Err(format!("a {} field takes no zone", field.ty));
            }
            rules.zone = Some(zone::named(name)?);
        }
        let read_as = if rules.zone.is_some() { Rules::across_zone(field.ty) } else { field.ty };
        match &field.format {
            Some(example) if field.ty.is_numeric() => {
                rules.number_format = Some(NumberFormat::new(example, field.ty == Type::Integer)?);
            }
            Some(format) => {
                let own = DateFormat::new(format, field.ty);
                rules.format = Some(DateFormat::new(format, read_as).or(own)?);
            }
            None => rules.format = shared.format(read_as)?.or(shared.format(field.ty)?),
        }
        Ok(rules)
    }

    pub fn recognizer(&self, detection: &Detection) -> Recognizer {
        let cleaning = Rules { trim: self.trim, nulls: self.nulls.clone(), ..Rules::default() };
        // A format that is wrong is reported by the project's check.
        Recognizer::new(cleaning, |ty| self.format(ty).ok().flatten(), detection.parse_dates)
    }
}
