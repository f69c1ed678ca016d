//! A table of codes, and what becomes of a code that it lacks.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cast::cast;
use super::datum::{Datum, Outcome};
use super::error::Failure;
use super::types::Sort;
use crate::base::words::shortened;
use crate::value::Type;

/// What a lookup gives for a code that it does not have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The value does not fit.
    #[default]
    Fail,
    Null,
    /// The code itself.
    Keep,
    Use(String),
}

#[derive(Debug, Default)]
pub struct Codes {
    name: String,
    ty: Type,
    missing: Missing,
    values: HashMap<String, Datum<'static>>,
}

impl Codes {
    pub fn new(name: &str, ty: Type, missing: &Missing) -> Result<Codes, String> {
        let codes =
            Codes { name: name.to_owned(), ty, missing: missing.clone(), ..Codes::default() };
        if let Missing::Use(text) = missing {
            codes.typed(text).map_err(Failure::into_words)?;
        }
        Ok(codes)
    }

    /// `Err` says why the table cannot have it.
    pub fn add(&mut self, code: &str, value: Option<&str>) -> Result<(), String> {
        let value = match value {
            Some(text) => self.typed(text).map_err(Failure::into_words)?.into_owned(),
            None => Datum::Null,
        };
        let is_same = |earlier: &Datum| match earlier.compare(&value) {
            Some(order) => order.is_eq(),
            None => earlier.is_null() && value.is_null(),
        };
        match self.values.get(code) {
            Some(earlier) if is_same(earlier) => {}
            Some(_) => return Err(format!("the code '{}' has two values", shortened(code, 40))),
            None => _ = self.values.insert(code.to_owned(), value),
        }
        Ok(())
    }

    fn typed<'a>(&self, text: &'a str) -> Outcome<'a> {
        cast(Datum::Text(text.into()), Sort::of(self.ty).into())
    }

    /// A number finds the code that is its shortest spelling, so `7.0` finds `7` and not `007`.
    pub fn find<'a>(&'a self, code: Datum<'a>) -> Outcome<'a> {
        let code = match code {
            Datum::Decimal(number) => Datum::Decimal(number.trimmed()).into_text(),
            other => other.into_text(),
        };
        match (self.values.get(&*code), &self.missing) {
            (Some(value), _) => Ok(value.borrowed()),
            (None, Missing::Null) => Ok(Datum::Null),
            (None, Missing::Keep) => cast(Datum::Text(code), Sort::of(self.ty).into()),
            (None, Missing::Use(text)) => self.typed(text),
            (None, Missing::Fail) => Err(Failure::new(format!(
                "the lookup `{}` has no code '{}'; add it, or say what a `missing` code does",
                self.name,
                shortened(&code, 40)
            ))),
        }
    }
}
