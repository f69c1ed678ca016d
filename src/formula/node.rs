//! A formula whose names and types have been checked, and its value for a row.

use std::cmp::Ordering;

use super::cast::cast;
use super::datum::{Datum, Outcome};
use super::error::Failure;
use super::functions::Function;
use super::types::CastTarget;
use crate::value::Type;

/// A field by the numbers that `Names` gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub transaction: usize,
    pub field: usize,
    pub ty: Type,
}

/// What a formula reads while it is evaluated.
pub trait Row {
    fn field(&self, input: Input) -> Outcome<'_>;

    /// Of the formula's aggregate with this number.
    fn aggregate(&self, number: usize) -> Outcome<'_>;

    /// `code` is not NULL.
    fn lookup<'a>(&'a self, table: usize, code: Datum<'a>) -> Outcome<'a>;
}

/// Operands that are compared or chosen from are of one type.
#[derive(Clone, Debug)]
pub enum Node {
    Constant(Datum<'static>),
    Field(Input),
    Aggregate(usize),
    Lookup(usize, Box<Node>),
    /// A variable that the run was not given.
    Unset(String),
    Call(&'static Function, Vec<Node>),
    Cast {
        value: Box<Node>,
        target: CastTarget,
        is_try: bool,
    },
    /// `decisive` is true for `OR`, and false for `AND`.
    Logic {
        decisive: bool,
        conditions: Vec<Node>,
    },
    Coalesce(Vec<Node>),
    In(Box<Node>, Vec<Node>),
    Between(Box<[Node; 3]>),
    Case {
        subject: Option<Box<Node>>,
        branches: Vec<(Node, Node)>,
        otherwise: Box<Node>,
    },
}

impl Node {
    /// Inlined, since most operands are a field or a constant.
    #[inline(always)]
    pub fn evaluate<'a>(&'a self, row: &'a impl Row) -> Outcome<'a> {
        match self {
            Node::Constant(value) => Ok(value.borrowed()),
            Node::Field(input) => row.field(*input),
            _ => self.work_out(row),
        }
    }

    fn work_out<'a>(&'a self, row: &'a impl Row) -> Outcome<'a> {
        match self {
            Node::Constant(_) | Node::Field(_) => unreachable!("`evaluate` has taken these"),
            Node::Aggregate(number) => row.aggregate(*number),
            Node::Lookup(table, code) => match code.evaluate(row)? {
                Datum::Null => Ok(Datum::Null),
                code => row.lookup(*table, code),
            },
            Node::Unset(name) => Err(Failure::new(format!("the variable `{name}` is not set"))),
            Node::Call(function, arguments) => call(function, arguments, row),
            Node::Cast { value, target, is_try } => match cast(value.evaluate(row)?, *target) {
                Err(_) if *is_try => Ok(Datum::Null),
                outcome => outcome,
            },
            Node::Logic { decisive, conditions } => logic(*decisive, conditions, row),
            Node::Coalesce(choices) => first_present(choices, row),
            Node::In(subject, choices) => is_among(&subject.evaluate(row)?, choices, row),
            Node::Between(operands) => is_between(operands, row),
            Node::Case { subject, branches, otherwise } => {
                chosen(subject.as_deref(), branches, row)?.unwrap_or(otherwise).evaluate(row)
            }
        }
    }
}

#[inline(always)]
fn call<'a>(function: &Function, arguments: &'a [Node], row: &'a impl Row) -> Outcome<'a> {
    match arguments {
        [only] => function.apply(&mut [only.evaluate(row)?]),
        [one, other] => function.apply(&mut [one.evaluate(row)?, other.evaluate(row)?]),
        _ => call_with_many(function, arguments, row),
    }
}

#[inline(never)]
fn call_with_many<'a>(
    function: &Function,
    arguments: &'a [Node],
    row: &'a impl Row,
) -> Outcome<'a> {
    let mut values = Vec::with_capacity(arguments.len());
    for argument in arguments {
        values.push(argument.evaluate(row)?);
    }
    function.apply(&mut values)
}

/// From the left, and no further than needed, so that a condition can guard the next.
fn logic<'a>(decisive: bool, conditions: &'a [Node], row: &'a impl Row) -> Outcome<'a> {
    let mut result = Datum::Boolean(!decisive);
    for condition in conditions {
        match condition.evaluate(row)? {
            Datum::Boolean(value) if value == decisive => return Ok(Datum::Boolean(decisive)),
            Datum::Null => result = Datum::Null,
            _ => {}
        }
    }
    Ok(result)
}

fn first_present<'a>(choices: &'a [Node], row: &'a impl Row) -> Outcome<'a> {
    for choice in choices {
        let value = choice.evaluate(row)?;
        if !value.is_null() {
            return Ok(value);
        }
    }
    Ok(Datum::Null)
}

fn is_among<'a>(subject: &Datum, choices: &'a [Node], row: &'a impl Row) -> Outcome<'a> {
    let mut result = Datum::Boolean(false);
    for choice in choices {
        match subject.compare(&choice.evaluate(row)?) {
            Some(Ordering::Equal) => return Ok(Datum::Boolean(true)),
            Some(_) => {}
            None => result = Datum::Null,
        }
    }
    Ok(result)
}

fn is_between<'a>([subject, least, most]: &'a [Node; 3], row: &'a impl Row) -> Outcome<'a> {
    let subject = subject.evaluate(row)?;
    Ok(match (subject.compare(&least.evaluate(row)?), subject.compare(&most.evaluate(row)?)) {
        (Some(Ordering::Less), _) | (_, Some(Ordering::Greater)) => Datum::Boolean(false),
        (Some(_), Some(_)) => Datum::Boolean(true),
        _ => Datum::Null,
    })
}

fn chosen<'a>(
    subject: Option<&'a Node>,
    branches: &'a [(Node, Node)],
    row: &'a impl Row,
) -> Result<Option<&'a Node>, Failure> {
    let subject = match subject {
        Some(subject) => subject.evaluate(row)?,
        None => Datum::Boolean(true),
    };
    for (test, result) in branches {
        if subject.compare(&test.evaluate(row)?) == Some(Ordering::Equal) {
            return Ok(Some(result));
        }
    }
    Ok(None)
}
