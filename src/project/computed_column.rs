//! The numbered column for a formula of a hoisted child.
//!
//! Such a child stays in the project, hidden, and each column picks one item's result from it:
//! `min(lines.total) FILTER (WHERE lines._index = 2)`. So the formula is still written only once,
//! and an item that is not there gives NULL.

use std::ops::Range;

use super::{Detection, Field, Transaction};
use crate::formula::{self, Form, Syntax, spelled};
use crate::path::{Meta, Path};

pub struct ComputedColumn {
    pub position: usize,
    /// Where its formula has that number.
    digits: Range<usize>,
}

impl ComputedColumn {
    /// `index` is the name of the child's field for `#index`.
    pub fn field(child: &Transaction, field: &Field, index: &str, position: usize) -> Field {
        let (child, name, index) = (spelled(&child.name), spelled(&field.name), spelled(index));
        let formula = format!("min({child}.{name}) FILTER (WHERE {child}.{index} = {position})");
        let ty = formula::Sort::of(field.ty).field_type();
        Field {
            digits: field.digits,
            nanoseconds: field.nanoseconds,
            exact: field.exact,
            ..Field::new("", Path::formula(formula), ty)
        }
    }

    /// `None` unless `column` is one for the hidden child `twin`.
    pub fn of(column: &Field, twin: &Transaction) -> Option<ComputedColumn> {
        let Syntax { form: Form::Aggregate { function, has_filter: true, .. }, parts, .. } =
            formula::parse(column.formula()?).ok()?
        else {
            return None;
        };
        let [_, Syntax { form: Form::Call(test), parts: compared, .. }] = &parts[..] else {
            return None;
        };
        let [
            Syntax { form: Form::Reference(index), .. },
            Syntax { form: Form::Number(digits), span, .. },
        ] = &compared[..]
        else {
            return None;
        };
        let is_index = index.transaction.as_ref()?.text == twin.name
            && twin.field(&index.field.as_ref()?.text)?.is(Meta::Index);
        let column = ComputedColumn { position: digits.parse().ok()?, digits: span.clone() };
        (is_index && function.text == "min" && test.text == "=").then_some(column)
    }

    /// `column`, which is this one, for the item at `position`.
    pub fn renumber(&self, column: &Field, position: usize, naming: &Detection) -> Field {
        let mut formula = column.formula().expect("it is a formula").to_owned();
        formula.replace_range(self.digits.clone(), &position.to_string());
        let between = |number: usize| format!("{0}{number}{0}", naming.separator());
        Field {
            id: column.id.at_position(position),
            name: column.name.replacen(&between(self.position), &between(position), 1),
            path: Path::formula(formula),
            ..column.clone()
        }
    }
}
