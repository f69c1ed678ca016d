//! Chooses among the functions of one name by the types of the arguments.

use super::error::FormulaError;
use super::functions::{self, Function, Parameter};
use super::node::Node;
use super::operand::{Operand, unified};
use super::syntax::Name;
use super::types::Sort;
use crate::base::words::nearest;

pub fn call(name: &Name, arguments: Vec<Operand>) -> Result<(Node, Sort), FormulaError> {
    let cost = |function: &'static Function| Some((cost_of(function, &arguments)?, function));
    // Of two that cost the same, the first is taken.
    let cheapest = functions::named(&name.text).filter_map(cost).min_by_key(|(cost, _)| *cost);
    let Some((_, function)) = cheapest else {
        return Err(FormulaError::new(name.span.clone(), mismatch(&name.text, &arguments)));
    };
    let (nodes, sort) = if function.parameters.first() == Some(&Parameter::Alike) {
        let (nodes, shared) = unified(arguments)?;
        (nodes, function.result.unwrap_or(shared))
    } else {
        (fitted(function, arguments)?, function.result.expect("only alike arguments give theirs"))
    };
    let mut constants = Vec::new();
    for node in &nodes {
        let Node::Constant(value) = node else { return Ok((Node::Call(function, nodes), sort)) };
        constants.push(value.borrowed());
    }
    // A failure is left to the rows, since a `CASE` may keep them all from it.
    match function.apply(&mut constants) {
        Ok(value) => Ok((Node::Constant(value.into_owned()), sort)),
        Err(_) => Ok((Node::Call(function, nodes), sort)),
    }
}

fn fitted(function: &Function, arguments: Vec<Operand>) -> Result<Vec<Node>, FormulaError> {
    let mut nodes = Vec::new();
    for (index, argument) in arguments.into_iter().enumerate() {
        let parameter = function.parameter(index);
        if let (Parameter::Checked(notation), Some(text)) = (parameter, argument.as_constant_text())
            && let Err(failure) = notation.check(text)
        {
            return Err(FormulaError::new(argument.span, failure.into_words()));
        }
        nodes.push(match parameter {
            Parameter::Any => argument.node,
            _ => argument.fitted(parameter.sort().expect("it has a type"))?,
        });
    }
    Ok(nodes)
}

/// How far the arguments are from what `function` takes. `None` if it cannot take them.
fn cost_of(function: &Function, arguments: &[Operand]) -> Option<usize> {
    if !function.takes(arguments.len()) {
        return None;
    }
    let mut cost = 0;
    for (index, argument) in arguments.iter().enumerate() {
        let Some(wanted) = function.parameter(index).sort() else { continue };
        cost += match argument.as_constant_text() {
            _ if !argument.is_open() => argument.sort.steps_to(wanted)?,
            _ if wanted == Sort::Text => 0,
            // A constant that reads as the type goes before one that would be an error.
            Some(text) if !wanted.can_read(text) => 10,
            _ => 1,
        };
    }
    Some(cost)
}

fn mismatch(name: &str, arguments: &[Operand]) -> String {
    let sorts: Vec<_> = arguments.iter().map(|argument| argument.sort).collect();
    if !functions::is_called_by_name(name) {
        let found: Vec<_> = sorts.iter().map(|sort| sort.with_article()).collect();
        let advice = match name {
            "+" if sorts.contains(&Sort::Text) => {
                "; `||` joins texts, and CAST makes a number of one"
            }
            _ if sorts.contains(&Sort::Text) && name != "NOT" => {
                "; CAST it, or change the field's type"
            }
            _ => "",
        };
        return format!("`{name}` does not take {}{advice}", found.join(" and "));
    }
    let mut usages: Vec<_> = functions::named(name).map(Function::usage).collect();
    usages.dedup();
    if usages.is_empty() {
        return unknown(name);
    }
    let found: Vec<_> = sorts.iter().map(Sort::to_string).collect();
    format!("`{name}` does not take ({}); it is {}", found.join(", "), usages.join(" or "))
}

fn unknown(name: &str) -> String {
    // What spreadsheets and other databases call them.
    let advice = match name {
        "if" | "iif" | "ifs" | "switch" | "decode" => Some("CASE WHEN … THEN … ELSE … END"),
        "ifnull" | "isnull" | "nvl" => Some("coalesce"),
        "len" => Some("length"),
        "mid" => Some("substr"),
        "today" => Some("current_date"),
        "getdate" => Some("now"),
        "year" | "month" | "day" | "hour" => Some("extract(year FROM …)"),
        "date" | "int" | "text" | "convert" => Some("CAST(… AS date)"),
        "vlookup" | "xlookup" => Some("lookup"),
        _ => nearest(name, super::catalogue::function_names()),
    };
    match advice {
        Some(advice) => format!("there is no function `{name}`; did you mean `{advice}`?"),
        None => format!("there is no function `{name}`"),
    }
}

impl Sort {
    fn can_read(self, text: &str) -> bool {
        super::cast::cast(text.to_owned().into(), self.into()).is_ok()
    }
}
