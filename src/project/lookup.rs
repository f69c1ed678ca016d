//! A table of codes that formulas look values up in, as the project describes it.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::is_default;
use crate::formula::Missing;
use crate::value::Type;

/// It has either `codes` or a `file`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub codes: Option<CodeList>,
    /// CSV with a header, or JSON if its name says so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The file's column of codes, and that of their values. Of two columns, they need no naming.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub delimiter: Option<char>,
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub ty: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing: Missing,
}

/// A map in a file. Here it keeps its order, and any code that comes twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodeList<V = String>(pub Vec<(String, V)>);

impl Serialize for CodeList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(code, value)| (code, value)))
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for CodeList<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<CodeList<V>, D::Error> {
        deserializer.deserialize_map(CodeList(Vec::new()))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for CodeList<V> {
    type Value = CodeList<V>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"codes with their values, as in {"NO": "Norway"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<CodeList<V>, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl Lookup {
    /// What is wrong with it, short of reading its file.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let has_file_settings =
            self.code.is_some() || self.value.is_some() || self.delimiter.is_some();
        if self.codes.is_some() == self.file.is_some() {
            Some("it needs either `codes` or a `file`")
        } else if self.file.is_none() && has_file_settings {
            Some("`code`, `value` and `delimiter` are for a `file`")
        } else if self.code.is_some() != self.value.is_some() {
            Some("name both `code` and `value`, or neither")
        } else if self.delimiter.is_some_and(|delimiter| !delimiter.is_ascii()) {
            Some("the delimiter must be an ASCII character")
        } else {
            None
        }
    }
}
