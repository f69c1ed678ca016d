//! How text becomes values.

use serde::{Deserialize, Serialize};

use super::Detection;
use crate::project::{Field, is_default};
use crate::value::{DateFormat, Recognizer, Rules, Type};

/// How text becomes values, for every field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<String>,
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
        let format = match &field.format {
            Some(format) => Some(DateFormat::new(format, field.ty)?),
            None => self.format(field.ty)?,
        };
        let nulls = [&self.nulls[..], &field.nulls].concat();
        Ok(Rules { ty: field.ty, format, trim: self.trim || field.trim, nulls })
    }

    pub fn recognizer(&self, detection: &Detection) -> Recognizer {
        let cleaning = Rules { trim: self.trim, nulls: self.nulls.clone(), ..Rules::default() };
        // A format that is wrong is reported by the project's check.
        Recognizer::new(cleaning, |ty| self.format(ty).ok().flatten(), detection.parse_dates)
    }
}
