//! Lists whose items are told apart by a field: pivoted to columns, or split into tables.

use super::choices::Work;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::distinct::distinct;
use crate::changes::edit::Edit;
use crate::changes::{Action, Change, ChangeKind};
use crate::drive::DryRun;
use crate::path::{End, Filter, Literal, Path, Pattern, Step};
use crate::project::{Field, Project, Transaction};
use crate::source::Inputs;
use crate::value::Type;

const MOST_COLUMNS: usize = 2000;
const MOST_TABLES: usize = 100;

impl Work<'_> {
    /// A filter for each value of `field`, with the value and its most occurrences under a parent.
    fn filters(&self, field: &Field, most: usize) -> Result<Vec<(Step, String, u64)>> {
        if self.own.steps(self.parent.is_none()).last() != Some(&Step::Each) {
            return Err(Error::new(format!(
                "`{}` must read a whole array for this",
                self.own.name
            )));
        }
        let raw = Field::new("raw", field.path.clone(), Type::Text);
        let as_written = Project {
            reading: crate::project::Reading {
                trim: false,
                nulls: Vec::new(),
                ..self.project.reading.clone()
            },
            ..self.project.clone()
        };
        let found = distinct(&as_written, &self.own.name, &raw, self.inputs, self.control)?;
        if found.more || found.values.len() > most {
            return Err(Error::new(format!(
                "`{}` has more than {most} different values",
                field.name
            )));
        }
        let filter = |literal| {
            Step::Filter(Box::new(Filter {
                steps: field.path.steps.clone(),
                negated: false,
                literal,
            }))
        };
        let values = found
            .values
            .into_iter()
            .map(|(value, times)| (filter(Literal::Text(value.clone())), value, times));
        Ok(values
            .chain(
                (found.nulls > 0).then(|| (filter(Literal::Null), "other".to_owned(), found.nulls)),
            )
            .collect())
    }

    pub(super) fn pivot(&mut self, name: &Field) -> Result<()> {
        let parent = self.parent()?;
        let values: Vec<_> =
            self.own.fields.iter().filter(|it| it.reads_item() && it.name != name.name).collect();
        let mut columns = Vec::new();
        for (filter, value, times) in self.filters(name, MOST_COLUMNS)? {
            columns.extend(self.pivot_columns(
                &[self.list(), &[filter]].concat(),
                &value,
                times,
                &values,
            ));
        }
        self.project.add_fields(&parent, None, columns);
        if self.own.children.is_empty() {
            self.remove(&self.own.name);
        }
        self.settle()
    }

    /// The columns for the item that has `value` as its name, at most `times` in one list.
    fn pivot_columns(
        &self,
        item: &[Step],
        value: &str,
        times: u64,
        fields: &[&Field],
    ) -> Vec<Field> {
        let column = |field: &&Field| {
            // A name that repeats in one list keeps all its values.
            let end = if times > 1 { End::Join(", ".to_owned()) } else { End::Value };
            let last = if fields.len() == 1 {
                value.to_owned()
            } else {
                format!("{value}{}{}", self.project.detection.separator(), field.name)
            };
            let untyped = times == 1 && !self.project.detection.all_text;
            Field {
                name: self.name_with(&last),
                untyped,
                ..self.column([item, &field.path.steps].concat(), end, Type::Text)
            }
        };
        fields.iter().map(column).collect()
    }

    /// A copy of the transaction for the items at `steps`, named after their `value`.
    fn part(&self, steps: Vec<Step>, value: &str) -> Transaction {
        let naming = &self.project.detection;
        let mut part = Transaction { name: naming.name(&[value.to_owned()]), ..self.own.clone() };
        part.path.steps = steps;
        part.children.iter_mut().for_each(|child| {
            child.visit_mut(&mut |it| it.name = naming.name(&[value.to_owned(), it.name.clone()]))
        });
        part
    }

    pub(super) fn split(&mut self, by: &Field) -> Result<()> {
        let filters = self.filters(by, MOST_TABLES)?.into_iter();
        let parts = filters
            .map(|(filter, value, _)| {
                self.pruned(self.part([self.list(), &[filter]].concat(), &value))
            })
            .collect::<Result<Vec<_>>>()?;
        let place = self.project.siblings_mut(&self.own.name).map_or(0, |(_, at)| at);
        self.remove(&self.own.name);
        let names: Vec<_> = parts
            .into_iter()
            .map(|part| self.project.add_transaction(self.parent.as_deref(), part))
            .collect();
        for (offset, name) in names.iter().enumerate() {
            self.project
                .siblings_mut(name)
                .into_iter()
                .for_each(|(siblings, at)| siblings[(place + offset).min(at)..=at].rotate_right(1));
        }
        Ok(())
    }

    /// `part` without the fields and children that none of its items has.
    fn pruned(&self, mut part: Transaction) -> Result<Transaction> {
        let mut probe = Project {
            transactions: Vec::new(),
            ignore: vec![Pattern::covering(&[])],
            ..self.project.clone()
        };
        let mut outer = part.clone();
        let mut inner_name = self.own.name.clone();
        while let Some(parent) = self.project.parent_of(&inner_name) {
            inner_name.clone_from(&parent.name);
            outer = Transaction { children: vec![outer], ..parent.clone() };
        }
        probe.add_transaction(None, outer);
        let dry_run = DryRun::whole(&probe, self.inputs, self.control)?;
        let mut at = probe.placed().len() - part.family().len();
        part.visit_mut(&mut |it| {
            let mut found = dry_run.fields[at].iter();
            it.fields.retain(|_| found.next().is_some_and(|found| found.seen));
            at += 1;
        });
        let is_used = |it: &Transaction| !it.fields.is_empty();
        part.visit_mut(&mut |it| it.children.retain(is_used));
        Ok(part)
    }
}

/// Where a list is pivoted or split by a field, turns the proposal of a table for the items that
/// nothing takes into more columns or tables of the same kind.
pub fn more_of_the_same(
    project: &Project,
    changes: Vec<Change>,
    inputs: &Inputs,
    control: &Control,
) -> Result<Vec<Change>> {
    let mut all = Vec::new();
    for change in changes {
        match change.edits() {
            [Edit::AddTransaction { to, transaction }]
                if let Some(like) =
                    like_its_siblings(project, to.as_deref(), transaction, inputs, control)? =>
            {
                all.extend(like)
            }
            _ => all.push(change),
        }
    }
    Ok(all)
}

fn like_its_siblings(
    project: &Project,
    parent: Option<&str>,
    new: &Transaction,
    inputs: &Inputs,
    control: &Control,
) -> Result<Option<Vec<Change>>> {
    let steps = new.steps(parent.is_none());
    let Some((Step::Each, list)) = steps.split_last() else { return Ok(None) };
    let filter_in = |path: &Path| match path.steps.strip_prefix(list)? {
        [step @ Step::Filter(filter), ..] if !filter.negated => {
            Some((step.clone(), filter.steps.clone()))
        }
        _ => None,
    };
    let owner = parent.and_then(|parent| project.transaction(parent));
    let columns: Vec<_> =
        owner.iter().flat_map(|it| &it.fields).filter_map(|field| filter_in(&field.path)).collect();
    let tables: Vec<_> = owner
        .map_or(&project.transactions, |it| &it.children)
        .iter()
        .filter_map(|it| filter_in(&it.path))
        .collect();
    let Some((_, key)) = columns.first().or(tables.first()) else { return Ok(None) };
    let mut with_new = project.clone();
    let name = with_new.add_transaction(parent, new.clone());
    let work = Work {
        before: project,
        project: with_new,
        own: &Transaction { name, ..new.clone() },
        steps: Vec::new(),
        parent: parent.map(str::to_owned),
        inputs,
        control,
    };
    let Ok(filters) = work.filters(
        &Field::new("key", Path::relative(key.clone()), Type::Text),
        if columns.is_empty() { MOST_TABLES } else { MOST_COLUMNS },
    ) else {
        return Ok(None);
    };
    let mut changes = Vec::new();
    for (filter, value, times) in filters
        .into_iter()
        .filter(|(filter, ..)| !columns.iter().chain(&tables).any(|(known, _)| known == filter))
    {
        let item = [list, &[filter]].concat();
        let (kind, edits) = match parent.filter(|_| !columns.is_empty()) {
            Some(parent) => {
                let values: Vec<_> = new
                    .fields
                    .iter()
                    .filter(|it| it.reads_item() && it.path.steps != *key)
                    .collect();
                (
                    ChangeKind::NewField,
                    work.pivot_columns(&item, &value, times, &values)
                        .into_iter()
                        .map(|field| Edit::AddField { to: parent.to_owned(), field })
                        .collect(),
                )
            }
            None => {
                let part = work.pruned(work.part(item.clone(), &value))?;
                (
                    ChangeKind::NewTransaction,
                    vec![Edit::AddTransaction { to: parent.map(str::to_owned), transaction: part }],
                )
            }
        };
        let ignore = vec![Edit::Ignore(
            [parent.and_then(|it| project.steps_to(it)).unwrap_or_default(), item.clone()].concat(),
        )];
        let choices =
            vec![(Action::Apply, edits), (Action::Skip, Vec::new()), (Action::Ignore, ignore)];
        let change = Change::new(
            kind,
            parent.unwrap_or(&value),
            Path { steps: item, ..new.path.clone() },
            choices,
        );
        changes.push(Change {
            example: crate::base::words::quoted(&value),
            records: times,
            ..change
        });
    }
    Ok(Some(changes).filter(|changes| !changes.is_empty()))
}
