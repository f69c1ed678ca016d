//! What is wrong with a formula's text, and why one has no value for a row.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormulaError {
    /// The bytes of the formula that it is about. Empty where something is missing.
    pub span: Range<usize>,
    pub cause: String,
}

impl FormulaError {
    pub fn new(span: Range<usize>, cause: impl Into<String>) -> FormulaError {
        FormulaError { span, cause: cause.into() }
    }
}

/// Boxed, so that a result is no larger than a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure(pub Box<FailureCause>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FailureCause {
    Own(Cow<'static, str>),
    /// A field that it reads has a value that does not fit. The number is the caller's for that.
    Input(usize),
}

impl Failure {
    #[cold]
    pub fn new(cause: impl Into<Cow<'static, str>>) -> Failure {
        Failure(Box::new(FailureCause::Own(cause.into())))
    }

    #[cold]
    pub fn of_input(number: usize) -> Failure {
        Failure(Box::new(FailureCause::Input(number)))
    }

    pub fn overflow() -> Failure {
        Failure::new("the result is too large")
    }

    pub fn division_by_zero() -> Failure {
        Failure::new("it divides by zero")
    }

    /// For a failure of constants, which read no field.
    pub fn into_words(self) -> String {
        match *self.0 {
            FailureCause::Own(cause) => cause.into_owned(),
            FailureCause::Input(_) => unreachable!("a constant reads no field"),
        }
    }
}

impl From<jiff::Error> for Failure {
    fn from(_: jiff::Error) -> Failure {
        Failure::new("there is no such date or time")
    }
}
