//! A list whose items are told apart by a field, as a column or a table for each value of it.

use foldhash::HashSet;

use super::distinct::{distinct, isolated};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::drive::DryRun;
use crate::path::{End, Filter, Literal, Path, Step, name_parts};
use crate::project::{Detection, Field, Project, Transaction};
use crate::source::Inputs;
use crate::value::Type;

pub const MOST_COLUMNS: usize = 2000;
pub const MOST_TABLES: usize = 100;

pub struct ByValue<'a> {
    pub project: &'a Project,
    /// One of the project's transactions, which reads all the items.
    pub list: &'a Transaction,
    pub inputs: &'a Inputs,
    pub control: &'a Control,
}

/// The items that have one value.
pub struct Group {
    pub value: String,
    /// Takes them from the list.
    pub filter: Step,
    /// The most of them in one list.
    pub times: u64,
}

/// From the parent's item to the array or object that holds the transaction's items.
pub fn container_of(transaction: &Transaction) -> &[Step] {
    match &transaction.path.steps[..] {
        [container @ .., Step::Each | Step::Members] => container,
        steps => steps,
    }
}

impl ByValue<'_> {
    /// A group for each value of `field` in the sample, if there are no more than `most`.
    pub fn groups(&self, field: &Field, most: usize) -> Result<Vec<Group>> {
        let is_top_level = self.project.parent_of(self.list.id).is_none();
        if self.list.steps(is_top_level).last() != Some(&Step::Each) {
            let name = &self.list.name;
            return Err(Error::new(format!("`{name}` must read a whole array for this")));
        }
        // A filter compares the text as it is written, before any cleaning.
        let mut as_written = self.project.clone();
        as_written.reading.trim = false;
        as_written.reading.nulls.clear();
        let raw = Field::new("raw", field.path.clone(), Type::Text);
        let found = distinct(&as_written, self.list, &raw, self.inputs, self.control)?;
        if found.more || found.values.len() > most {
            let name = &field.name;
            return Err(Error::new(format!("`{name}` has more than {most} different values")));
        }
        let filter = |literal| {
            let steps = field.path.steps.clone();
            Step::Filter(Box::new(Filter { steps, negated: false, literal }))
        };
        let mut groups = Vec::new();
        for (value, times) in found.values {
            groups.push(Group { filter: filter(Literal::Text(value.clone())), value, times });
        }
        if found.nulls > 0 {
            let value = "other".to_owned();
            groups.push(Group { filter: filter(Literal::Null), value, times: found.nulls });
        }
        Ok(groups)
    }

    /// The list's own path, narrowed to the group's items.
    pub fn path_to(&self, group: &Group) -> Path {
        let mut steps = container_of(self.list).to_vec();
        steps.push(group.filter.clone());
        Path { steps, ..self.list.path.clone() }
    }

    /// A column of the parent for each of the list's `fields`, read in the group's item.
    pub fn columns(&self, group: &Group, fields: &[&Field]) -> Vec<Field> {
        let naming = &self.project.detection;
        let item = self.path_to(group).steps;
        let mut columns = Vec::new();
        for field in fields {
            let mut parts = name_parts(container_of(self.list));
            parts.push(match fields {
                [_] => group.value.clone(),
                _ => format!("{}{}{}", group.value, naming.separator(), field.name),
            });
            let mut path = Path::relative([&item[..], &field.path.steps].concat());
            if group.times > 1 {
                // A value that repeats in one list keeps all its items.
                path.end = End::Join(", ".to_owned());
            }
            let untyped = group.times == 1 && !naming.all_text;
            columns.push(Field { untyped, ..Field::new(naming.name(&parts), path, Type::Text) });
        }
        columns
    }

    /// A copy of the list's family for the group's items, with only what those items have.
    pub fn table(&self, group: &Group) -> Result<Transaction> {
        let naming = &self.project.detection;
        let mut table = self.list.duplicate();
        table.path = self.path_to(group);
        table.visit_mut(&mut |member| {
            member.name = naming.name(&[group.value.clone(), member.name.clone()]);
        });
        table.name = naming.name(std::slice::from_ref(&group.value));
        self.prune(&mut table)?;
        shorten_names(&mut table, &group.value, naming);
        Ok(table)
    }

    fn prune(&self, table: &mut Transaction) -> Result<()> {
        let probe = isolated(self.project, self.list.id, table.clone());
        let dry_run = DryRun::whole(&probe, self.inputs, self.control)?;
        let mut unseen = HashSet::default();
        for (member, findings) in probe.all_transactions().zip(dry_run.fields.iter()) {
            for (field, found) in member.fields.iter().zip(findings) {
                if !found.seen {
                    unseen.insert(field.id);
                }
            }
        }
        // A formula needs its fields, even where they are NULL.
        for mention in probe.mentionings().into_iter().flat_map(|it| it.mentions) {
            if let Some(field) = mention.field {
                unseen.remove(&field);
            }
        }
        table.visit_mut(&mut |member| member.fields.retain(|field| !unseen.contains(&field.id)));
        table.visit_mut(&mut |member| member.children.retain(|child| !child.fields.is_empty()));
        Ok(())
    }
}

/// A child needs only its own key beside the kind's name, unless another child has that key too.
fn shorten_names(table: &mut Transaction, kind: &str, naming: &Detection) {
    let key_of = |member: &Transaction| name_parts(&member.path.steps).pop();
    let keys: Vec<_> = table.family()[1..].iter().map(|member| key_of(member)).collect();
    for child in &mut table.children {
        child.visit_mut(&mut |member| {
            if let Some(key) = key_of(member)
                && member.name.ends_with(&key)
                && keys.iter().filter(|other| other.as_ref() == Some(&key)).count() == 1
            {
                member.name = naming.name(&[kind.to_owned(), key]);
            }
        });
    }
}
