//! Finds what is wrong with a project without reading any data.

use std::fmt;

use super::names::Taken;
use super::{Field, Header, Nesting, Placed, Project, steps_from_root};
use crate::base::limits;
use crate::base::words::grouped;
use crate::path::{Base, End, Meta, Path, Step};
use crate::value::Type;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub transaction: Option<String>,
    pub field: Option<String>,
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.transaction, &self.field) {
            (Some(transaction), Some(field)) => write!(f, "field `{field}` of `{transaction}`: ")?,
            (Some(transaction), None) => write!(f, "transaction `{transaction}`: ")?,
            _ => {}
        }
        f.write_str(&self.cause)
    }
}

impl Project {
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let placed = self.placed();
        let general = self.setting_faults(placed.len());
        let mut problems: Vec<_> = general
            .into_iter()
            .map(|cause| Problem { transaction: None, field: None, cause })
            .collect();
        let mut tables = Taken::default();
        let mut columns: Vec<Taken> = placed.iter().map(|_| Taken::default()).collect();
        for (at, own) in placed.iter().enumerate() {
            let transaction = own.transaction;
            let mut report = |field: Option<&Field>, cause: Option<String>| {
                problems.extend(cause.map(|cause| Problem {
                    transaction: Some(transaction.name.clone()),
                    field: field.map(|field| field.name.clone()),
                    cause,
                }));
            };
            report(None, name_fault(&transaction.name, &mut tables, "transaction"));
            report(None, transaction_fault(&placed, at));
            let mut table = at;
            while let (true, Some(parent)) =
                (placed[table].transaction.repeats_parent, placed[table].parent)
            {
                table = parent;
            }
            for field in &transaction.fields {
                report(
                    Some(field),
                    name_fault(&field.name, &mut columns[table], "field of this table"),
                );
                report(Some(field), path_fault(&placed, at, &field.effective_path()));
                report(Some(field), type_fault(field).or(self.reading.rules(field).err()));
            }
        }
        problems
    }

    /// Refuses an edit of `before` that adds a problem. Those that it had already may stay.
    pub(crate) fn no_worse_than(&self, before: &Project) -> crate::Result<()> {
        let problems = self.problems();
        let old = if problems.is_empty() { Vec::new() } else { before.problems() };
        let new =
            problems.iter().find(|problem| problems.len() > old.len() && !old.contains(problem));
        new.map_or(Ok(()), |problem| Err(crate::Error::new(&problem.cause)))
    }

    fn setting_faults(&self, transactions: usize) -> Vec<String> {
        let mut faults: Vec<_> =
            Type::ALL.into_iter().filter_map(|ty| self.reading.format(ty).err()).collect();
        if transactions == 0 {
            faults.push("the project has no transactions".into());
        }
        if transactions > limits::TRANSACTIONS {
            faults.push(format!(
                "{} transactions are past the limit of {}",
                grouped(transactions as u64),
                grouped(limits::TRANSACTIONS as u64)
            ));
        }
        if let Some(label) = &self.reading.encoding
            && encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).is_none()
        {
            faults.push(format!("unknown encoding `{label}`; try `windows-1252` or `utf-16le`"));
        }
        if self.output.delimiter.is_some_and(|it| !it.is_ascii() || "\"'\r\n".contains(it)) {
            faults.push(
                "the delimiter must be an ASCII character other than a quote or line break".into(),
            );
        }
        if self.output.nested_object == Nesting::NamedObject {
            faults.push("`NamedObject` is for `first_object` only".into());
        }
        faults
    }
}

fn name_fault(name: &str, taken: &mut Taken, what: &str) -> Option<String> {
    if name.trim().is_empty() {
        return Some("the name is blank".into());
    }
    (!taken.take(name))
        .then(|| format!("another {what} has this name; names must differ in more than case"))
}

fn transaction_fault(placed: &[Placed], at: usize) -> Option<String> {
    let Placed { transaction, parent, .. } = &placed[at];
    let is_list_in_item =
        |path: &Path| path.base == Base::Item && path.end == End::Value && !path.steps.is_empty();
    let fault = match transaction.path.base {
        _ if transaction.path.end != End::Value => {
            "its path must lead to items, not to a function or a # name"
        }
        Base::Up(_) | Base::Via(_) => "its path cannot start with `../` or `#via`",
        Base::Root | Base::Document if parent.is_some() => {
            "a child needs a path that starts at its parent's item, without a leading `/`"
        }
        _ if transaction.repeats_parent && parent.is_none() => "it has no parent to repeat",
        _ if transaction.repeats_parent && transaction.recurs.is_some() => {
            "it cannot both recur and repeat its parent"
        }
        _ if transaction.recurs.as_ref().is_some_and(|it| {
            !is_list_in_item(it)
                || !it.steps.iter().any(|it| it.as_key().is_some() || *it == Step::Members)
        }) =>
        {
            "`recurs` must be a path from the item through a key, such as `children[]`"
        }
        _ if transaction.hoisted.iter().any(|it| {
            !is_list_in_item(&it.path) || it.path.list_steps().last() != Some(&Step::Each)
        }) =>
        {
            "a hoisted path must lead from the item to an array, such as `charges[]`"
        }
        _ if transaction.header == Some(Header::FirstRow)
            && placed[at].steps.last().is_some_and(|last| *last != Step::Each) =>
        {
            "`header: FirstRow` needs a path that ends in `[]`"
        }
        _ if !transaction.repeats_parent && !transaction.has_columns() => "it has no fields",
        _ if transaction.fields.len() > limits::FIELDS => {
            return Some(format!(
                "{} fields are past the limit of {} in a transaction",
                grouped(transaction.fields.len() as u64),
                grouped(limits::FIELDS as u64)
            ));
        }
        _ => {
            let Some(Header::From(path)) = &transaction.header else { return None };
            return path_fault(placed, at, path).map(|fault| format!("its header: {fault}"));
        }
    };
    Some(fault.to_owned())
}

fn path_fault(placed: &[Placed], at: usize, path: &Path) -> Option<String> {
    let start = Path { base: path.base, ..Path::default() };
    if steps_from_root(placed, at, &start).is_none() {
        return Some(match path.base {
            Base::Via(list) => format!("the transaction's path has no list number {list}"),
            _ => {
                "`../` goes above the top transaction; a leading `/` starts at the document's root"
                    .into()
            }
        });
    }
    let levels = if let Base::Up(levels) = path.base { levels } else { 0 };
    let row = &placed[(0..levels).try_fold(at, |at, _| placed[at].parent)?];
    let fault = match path.as_meta()? {
        Meta::Index | Meta::Key => return None,
        _ if matches!(path.base, Base::Via(_)) => "only `#index` and `#key` can follow `#via`",
        Meta::Parent if row.parent.is_none() => "`#parent` needs a parent transaction",
        Meta::Above | Meta::Depth if row.transaction.recurs.is_none() => {
            "`#above` and `#depth` need a transaction that recurs"
        }
        _ => return None,
    };
    Some(fault.to_owned())
}

fn type_fault(field: &Field) -> Option<String> {
    let path = field.effective_path();
    let counts = path.end == End::Count || path.as_meta().is_some_and(Meta::is_number);
    match field.digits {
        _ if counts && !field.ty.is_numeric() && field.ty != Type::Text => {
            Some(format!("`{path}` is a number, so it cannot be a {}", field.ty))
        }
        Some((precision, scale)) if !(1..=38).contains(&precision) || scale > precision => Some(
            "`digits` is (precision, scale): a precision from 1 to 38, and a scale no larger"
                .into(),
        ),
        _ => None,
    }
}
