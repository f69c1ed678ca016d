//! The values of a column that are ticked, kept as conditions of its transaction's `where`.

use super::text_literal;
use crate::changes::conditions::{conditions, set_conditions};
use crate::formula::{Form, parse, spelled};
use crate::project::{Edit, Field, Transaction};
use crate::value::Type;

/// A cell's text, or `None` for NULL.
type Value = Option<String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ticks {
    /// Whether `listed` are the only values that are kept. Otherwise they are the only ones left
    /// out, so that NULLs and values which the sample lacks stay.
    keeps_only: bool,
    listed: Vec<Value>,
}

impl Ticks {
    pub fn only(value: Option<&str>) -> Ticks {
        Ticks { keeps_only: true, listed: vec![value.map(str::to_owned)] }
    }

    pub fn of(transaction: &Transaction, field: &Field) -> Ticks {
        Ticks::with_other_conditions(transaction, field).0
    }

    pub fn is_ticked(&self, value: Option<&str>) -> bool {
        self.listed.iter().any(|listed| listed.as_deref() == value) == self.keeps_only
    }

    /// Unticking the last of the only values ticks all again, since no table is wanted empty.
    pub fn toggled(mut self, value: Option<&str>) -> Ticks {
        match self.listed.iter().position(|listed| listed.as_deref() == value) {
            Some(known) => _ = self.listed.remove(known),
            None => self.listed.push(value.map(str::to_owned)),
        }
        self.keeps_only &= !self.listed.is_empty();
        self
    }

    /// Puts these in the place of the field's ticks. Other conditions stay.
    pub fn edit(&self, transaction: &Transaction, field: &Field) -> Edit {
        let (_, mut all) = Ticks::with_other_conditions(transaction, field);
        let own = self.conditions(field);
        all.extend(own.iter().map(String::as_str));
        set_conditions(transaction, all)
    }

    fn conditions(&self, field: &Field) -> Vec<String> {
        let name = spelled(&field.name);
        if !self.keeps_only {
            let without = |value: &Value| match value {
                Some(text) => format!("{name} IS DISTINCT FROM {}", literal(field, text)),
                None => format!("{name} IS NOT NULL"),
            };
            return self.listed.iter().map(without).collect();
        }
        let values: Vec<_> = self.listed.iter().flatten().map(|it| literal(field, it)).collect();
        let among = format!("{name} IN ({})", values.join(", "));
        vec![match (values.is_empty(), self.listed.contains(&None)) {
            (true, _) => format!("{name} IS NULL"),
            (false, true) => format!("({among} OR {name} IS NULL)"),
            (false, false) => among,
        }]
    }

    fn with_other_conditions<'a>(
        transaction: &'a Transaction,
        field: &Field,
    ) -> (Ticks, Vec<&'a str>) {
        let (mut ticks, mut others) = (Ticks::default(), Vec::new());
        for condition in conditions(transaction) {
            match Ticks::read(condition, field) {
                Some(read) if ticks.listed.is_empty() => ticks = read,
                Some(read) if !read.keeps_only && !ticks.keeps_only => {
                    ticks.listed.extend(read.listed);
                }
                _ => others.push(condition),
            }
        }
        (ticks, others)
    }

    /// A condition counts as ticks only if they would be written just so.
    fn read(condition: &str, field: &Field) -> Option<Ticks> {
        let syntax = parse(condition).ok()?;
        let has_null = syntax.form == Form::Or;
        let test = if has_null { &syntax.parts[0] } else { &syntax };
        let mut guesses = vec![Ticks::only(None), Ticks { keeps_only: false, listed: vec![None] }];
        if test.form == Form::In {
            let values = test.parts[1..].iter().map(|part| value_of(&condition[part.span.clone()]));
            let listed = values.chain(has_null.then_some(None)).collect();
            guesses.push(Ticks { keeps_only: true, listed });
        }
        let unticked = format!("{} IS DISTINCT FROM ", spelled(&field.name));
        if let Some(literal) = condition.strip_prefix(&unticked)
            && parse(literal).is_ok_and(|syntax| syntax.references().is_empty())
        {
            guesses.push(Ticks { keeps_only: false, listed: vec![value_of(literal)] });
        }
        guesses.into_iter().find(|guess| guess.conditions(field) == [condition])
    }
}

/// A value that does not fit is quoted in any field, so that it is refused and not read as a formula.
fn literal(field: &Field, text: &str) -> String {
    let is_bare = match field.ty {
        Type::Boolean => matches!(text, "true" | "false"),
        ty => ty.is_numeric() && text.parse::<f64>().is_ok_and(f64::is_finite),
    };
    if is_bare { text.to_owned() } else { text_literal(text) }
}

fn value_of(literal: &str) -> Value {
    Some(match literal.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => literal.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    #[test]
    fn ticks_are_read_back_from_among_other_conditions() {
        let project: Project = r#"Project(version: 1, transactions: [(name: "t",
            where: "n IS DISTINCT FROM n + 1 OR n > 2",
            fields: [(name: "end", path: "a"), (name: "n", path: "n", type: Integer)])])"#
            .parse()
            .unwrap();
        let all = Ticks::default;
        let cases = [
            (0, all().toggled(Some("it's AND x")), r#""end" IS DISTINCT FROM 'it''s AND x'"#),
            (1, all().toggled(Some("-1")).toggled(None), "n IS DISTINCT FROM -1 AND n IS NOT NULL"),
            (1, Ticks::only(Some("-1")).toggled(Some("2")), "n IN (-1, 2)"),
            (0, Ticks::only(Some("")).toggled(None), r#"("end" IN ('') OR "end" IS NULL)"#),
            (1, Ticks::only(None), "n IS NULL"),
        ];
        for (number, ticks, expected) in cases {
            let before = &project.transactions[0];
            let edited = project.edited(&[ticks.edit(before, &before.fields[number])]);
            let after = &edited.transactions[0];
            let filter = format!("(n IS DISTINCT FROM n + 1 OR n > 2) AND {expected}");
            assert_eq!(after.filter, Some(filter));
            assert!(edited.problems().is_empty(), "{expected}");
            assert_eq!(Ticks::of(after, &after.fields[number]), ticks);
            assert_eq!(Ticks::of(after, &after.fields[1 - number]), all());
        }
    }
}
