//! A part of a formula with its type, and how it is made to fit where it stands.

use std::ops::Range;

use super::cast::cast;
use super::datum::Datum;
use super::error::FormulaError;
use super::node::Node;
use super::types::{CastTarget, Sort};

pub struct Operand {
    pub node: Node,
    pub sort: Sort,
    pub span: Range<usize>,
    /// As in PostgreSQL, `'2031-01-02'` is read as whatever type is needed there.
    pub is_quoted: bool,
}

impl Operand {
    pub fn new(node: Node, sort: Sort, span: Range<usize>) -> Operand {
        Operand { node, sort, span, is_quoted: false }
    }

    /// Whether it takes its type from what stands around it.
    pub fn is_open(&self) -> bool {
        self.is_quoted || self.sort == Sort::Null
    }

    pub fn as_constant_text(&self) -> Option<&str> {
        match &self.node {
            Node::Constant(Datum::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Its type can be cast to the target's. A constant is cast at once.
    pub fn cast(self, target: CastTarget, is_try: bool) -> Result<Node, FormulaError> {
        if target == self.sort.into() {
            return Ok(self.node);
        }
        if let Node::Constant(value) = &self.node {
            match cast(value.borrowed(), target) {
                Ok(value) => return Ok(Node::Constant(value.into_owned())),
                Err(failure) if self.is_quoted && !is_try => {
                    return Err(FormulaError::new(self.span, failure.into_words()));
                }
                Err(_) => {}
            }
        }
        if self.sort == Sort::Integer && target == Sort::Decimal.into() {
            return Ok(Node::Exact(Box::new(self.node)));
        }
        Ok(Node::Cast { value: Box::new(self.node), target, is_try })
    }

    /// As `wanted`, where that takes no `CAST`.
    pub fn fitted(self, wanted: Sort) -> Result<Node, FormulaError> {
        if !self.is_open() && self.sort.steps_to(wanted).is_none() {
            let (found, needed) = (self.sort.with_article(), wanted.with_article());
            let mut cause =
                format!("this is {found}, where {needed} is needed{}", remedy(self.sort, wanted));
            if self.sort == Sort::Text && matches!(self.node, Node::Field(_)) {
                cause += ", or change the field's type";
            }
            return Err(FormulaError::new(self.span, cause));
        }
        self.cast(wanted.into(), false)
    }
}

/// How to get from one type to the other, to end a message with.
pub fn remedy(found: Sort, wanted: Sort) -> String {
    match wanted {
        Sort::Boolean => "; compare it with something".to_owned(),
        _ if found.can_cast_to(wanted) => format!("; write CAST(… AS {})", wanted.cast_name()),
        _ => String::new(),
    }
}

/// Makes operands that are compared or chosen from of one type.
pub fn unified(operands: Vec<Operand>) -> Result<(Vec<Node>, Sort), FormulaError> {
    let mut shared = Sort::Null;
    for operand in operands.iter().filter(|operand| !operand.is_open()) {
        // If the two have nothing in common, fitting says so. It should blame the text, since numbers
        // that are made text compare wrongly.
        let blameless = if shared == Sort::Text { operand.sort } else { shared };
        shared = shared.shared_with(operand.sort).unwrap_or(blameless);
    }
    if shared == Sort::Null && operands.iter().any(|operand| operand.is_quoted) {
        shared = Sort::Text;
    }
    let nodes = operands.into_iter().map(|operand| operand.fitted(shared));
    Ok((nodes.collect::<Result<_, _>>()?, shared))
}
