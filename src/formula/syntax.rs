//! A formula as it is written, before its names and types are known.

use std::ops::Range;

use super::types::CastTarget;

#[derive(Clone, Debug, PartialEq)]
pub struct Syntax {
    pub form: Form,
    /// In the order of the text, unless `form` says otherwise.
    pub parts: Vec<Syntax>,
    pub span: Range<usize>,
    /// 1 without parts.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Null,
    Boolean(bool),
    Number(String),
    Text(String),
    Reference(Reference),
    /// A function or an operator, in lower case. The parts are its arguments.
    Call(Name),
    And,
    Or,
    /// Whether the first part is among the others.
    In,
    /// Whether the first part lies between the two others.
    Between,
    /// The parts are the subject if it has one, each condition with its result, and the `ELSE`.
    Case {
        has_subject: bool,
    },
    Cast {
        target: CastTarget,
        is_try: bool,
    },
    /// The parts are its arguments, and then the condition of its `FILTER`.
    Aggregate {
        function: Name,
        is_distinct: bool,
        has_filter: bool,
    },
}

/// `field`, `transaction.field` or `transaction.*`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub transaction: Option<Name>,
    /// `None` for `*`.
    pub field: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Range<usize>,
}

impl Syntax {
    /// In the order of the text.
    pub fn references(&self) -> Vec<&Reference> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(syntax) = pending.pop() {
            if let Form::Reference(reference) = &syntax.form {
                found.push(reference);
            }
            pending.extend(&syntax.parts);
        }
        found.sort_by_key(|reference| reference.span().start);
        found
    }

    /// The conditions that `AND` joins at its top, or else itself.
    pub fn conjuncts(&self) -> Vec<&Syntax> {
        match self.form {
            Form::And => self.parts.iter().collect(),
            _ => vec![self],
        }
    }
}

impl Reference {
    /// Without any `.*`.
    pub fn span(&self) -> Range<usize> {
        let mut names = self.transaction.iter().chain(&self.field);
        let first = names.next().expect("a reference has a name");
        first.span.start..names.next().unwrap_or(first).span.end
    }
}
