//! A formula whose names and types have been checked, and its value for a row.

use std::cmp::Ordering;

use super::cast::cast;
use super::datum::{Datum, Outcome};
use super::error::Failure;
use super::functions::Function;
use super::short::{Operation, Short};
use super::types::{CastTarget, Sort};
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

    /// The same value, if it is at hand as a short number.
    fn short(&self, input: Input) -> Option<Short>;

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
    /// An Integer as a Decimal, which is by far the commonest cast.
    Exact(Box<Node>),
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

    /// `None` for NULL, for a failure, and for all that is not simple arithmetic on short numbers.
    #[inline(always)]
    pub fn short(&self, row: &impl Row) -> Option<Short> {
        match self {
            Node::Constant(value) => Short::of(value),
            Node::Field(input) => row.short(*input),
            _ => self.work_out_short(row),
        }
    }

    fn work_out_short(&self, row: &impl Row) -> Option<Short> {
        match self {
            Node::Exact(value) => value.short(row),
            Node::Call(function, arguments) => {
                let (operation, [one, other]) = (function.operation?, &arguments[..]) else {
                    unreachable!("an operation has two operands")
                };
                one.short(row)?.apply(operation, other.short(row)?)
            }
            _ => None,
        }
    }

    /// For a condition. `None` for NULL.
    #[inline(always)]
    pub fn truth(&self, row: &impl Row) -> Result<Option<bool>, Failure> {
        if let Node::Call(function, arguments) = self
            && let Some(Operation::Compare(test)) = function.operation
            && let Some(one) = arguments[0].short(row)
            && let Some(order) = arguments[1].short(row).and_then(|other| one.compare(other))
        {
            return Ok(Some(test(order)));
        }
        match &self.evaluate(row) {
            Ok(Datum::Null) => Ok(None),
            Ok(truth) => Ok(Some(truth.boolean())),
            Err(failure) => Err(failure.clone()),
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
            Node::Call(function, arguments) => {
                if let Some(Operation::Add | Operation::Subtract | Operation::Multiply) =
                    function.operation
                    && let Some(result) = self.work_out_short(row)
                {
                    return Ok(result.as_datum(function.result == Some(Sort::Integer)));
                }
                call(function, arguments, row)
            }
            Node::Exact(value) => Ok(match value.evaluate(row)? {
                Datum::Null => Datum::Null,
                integer => Datum::Decimal(integer.integer().into()),
            }),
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
        [one, two, three] => {
            function.apply(&mut [one.evaluate(row)?, two.evaluate(row)?, three.evaluate(row)?])
        }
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
    let mut has_null = false;
    for condition in conditions {
        match condition.truth(row)? {
            Some(value) if value == decisive => return Ok(Datum::Boolean(decisive)),
            Some(_) => {}
            None => has_null = true,
        }
    }
    Ok(if has_null { Datum::Null } else { Datum::Boolean(!decisive) })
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
    let subject = subject.map(|subject| subject.evaluate(row)).transpose()?;
    for (test, result) in branches {
        let is_chosen = match &subject {
            Some(subject) => subject.compare(&test.evaluate(row)?) == Some(Ordering::Equal),
            None => test.truth(row)? == Some(true),
        };
        if is_chosen {
            return Ok(Some(result));
        }
    }
    Ok(None)
}
