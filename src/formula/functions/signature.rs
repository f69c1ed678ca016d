//! What a function takes and gives.

use std::fmt;

use crate::base::limits;
use crate::formula::datum::{Datum, Outcome};
use crate::formula::error::Failure;
use crate::formula::short::Operation;
use crate::formula::types::Sort;

/// Its arguments have the types of the parameters. It may take their texts for its result.
pub type Body = for<'a> fn(&mut [Datum<'a>]) -> Outcome<'a>;

pub struct Function {
    /// In lower case, or else an operator.
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// `None` for the type of arguments that are `Alike`.
    pub result: Option<Sort>,
    /// How many arguments it needs, and how many it takes. The last parameter stands for any further.
    arguments: (usize, usize),
    /// Otherwise a NULL among the arguments gives NULL.
    takes_nulls: bool,
    body: Body,
    /// What it does with two short numbers, where that is simple.
    pub operation: Option<Operation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Of(Sort),
    /// A text in a notation of its own. A constant is checked with the formula.
    Checked(&'static Notation),
    Any,
    /// Any type, but the same for all arguments.
    Alike,
}

#[derive(Debug)]
pub struct Notation {
    pub name: &'static str,
    pub read: fn(&str) -> Result<(), Failure>,
}

impl Notation {
    pub fn check(&self, text: &str) -> Result<(), Failure> {
        (self.read)(text)
    }
}

impl PartialEq for Notation {
    fn eq(&self, other: &Notation) -> bool {
        self.name == other.name
    }
}

pub const BOOLEAN: Parameter = Parameter::Of(Sort::Boolean);
pub const INTEGER: Parameter = Parameter::Of(Sort::Integer);
pub const DECIMAL: Parameter = Parameter::Of(Sort::Decimal);
pub const FLOAT: Parameter = Parameter::Of(Sort::Float);
pub const TEXT: Parameter = Parameter::Of(Sort::Text);
pub const DATE: Parameter = Parameter::Of(Sort::Date);
pub const TIME: Parameter = Parameter::Of(Sort::Time);
pub const DATETIME: Parameter = Parameter::Of(Sort::DateTime);
pub const TIMESTAMP: Parameter = Parameter::Of(Sort::Timestamp);
pub const INTERVAL: Parameter = Parameter::Of(Sort::Interval);
pub const ANY: Parameter = Parameter::Any;
pub const ALIKE: Parameter = Parameter::Alike;

impl Parameter {
    pub const fn sort(self) -> Option<Sort> {
        match self {
            Parameter::Of(sort) => Some(sort),
            Parameter::Checked(_) => Some(Sort::Text),
            Parameter::Any | Parameter::Alike => None,
        }
    }
}

pub const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Parameter,
    body: Body,
) -> Function {
    let arguments = (parameters.len(), parameters.len());
    Function {
        name,
        parameters,
        result: result.sort(),
        arguments,
        takes_nulls: false,
        body,
        operation: None,
    }
}

impl Function {
    /// So many of its last arguments may be left out.
    pub const fn optional(mut self, count: usize) -> Function {
        self.arguments.0 -= count;
        self
    }

    pub const fn and_more(mut self) -> Function {
        self.arguments.1 = usize::MAX;
        self
    }

    pub const fn with_nulls(mut self) -> Function {
        self.takes_nulls = true;
        self
    }

    pub const fn quick(mut self, operation: Operation) -> Function {
        self.operation = Some(operation);
        self
    }

    pub fn takes(&self, count: usize) -> bool {
        (self.arguments.0..=self.arguments.1).contains(&count)
    }

    pub fn parameter(&self, index: usize) -> Parameter {
        self.parameters[index.min(self.parameters.len() - 1)]
    }

    #[inline(always)]
    pub fn apply<'a>(&self, arguments: &mut [Datum<'a>]) -> Outcome<'a> {
        if !self.takes_nulls && arguments.iter().any(Datum::is_null) {
            return Ok(Datum::Null);
        }
        (self.body)(arguments)
    }

    /// Such as `lpad(Text, Integer[, Text])`.
    pub fn usage(&self) -> String {
        let mut list = String::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let name = match parameter {
                Parameter::Of(sort) => sort.to_string(),
                Parameter::Checked(notation) => notation.name.to_owned(),
                Parameter::Any | Parameter::Alike => "value".to_owned(),
            };
            let item = if index == 0 { name } else { format!(", {name}") };
            list += &if index < self.arguments.0 { item } else { format!("[{item}]") };
        }
        let more = if self.arguments.1 == usize::MAX { ", …" } else { "" };
        format!("{}({list}{more})", self.name)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.usage())
    }
}

/// To be asked before a text of this length is made.
#[inline]
pub fn within_limit(bytes: usize) -> Result<(), Failure> {
    if bytes > limits::FORMULA_TEXT_BYTES {
        let most = limits::FORMULA_TEXT_BYTES >> 20;
        return Err(Failure::new(format!("the text is past the limit of {most} MiB")));
    }
    Ok(())
}
