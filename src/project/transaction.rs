//! A transaction: a repeating thing in the document, which becomes a table.

use serde::{Deserialize, Serialize};

use super::{Field, Hoist};
use crate::path::{Base, Path, Step};

/// A repeating thing in the document; it becomes a table.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transaction {
    pub name: String,
    #[serde(default = "root")]
    pub path: Path,
    #[serde(default)]
    pub note: String,
    /// The fields go into the parent's table, whose row is repeated for each item.
    #[serde(default)]
    pub repeats_parent: bool,
    /// Where an item holds further items of this same transaction.
    #[serde(default)]
    pub recurs: Option<Path>,
    #[serde(default)]
    pub header: Option<Header>,
    #[serde(default)]
    pub fields: Vec<Field>,
    #[serde(default)]
    pub hoisted: Vec<Hoist>,
    #[serde(default)]
    pub children: Vec<Transaction>,
}

fn root() -> Path {
    Path::absolute(Vec::new())
}

/// Where items that are arrays get their keys from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Header {
    FirstRow,
    /// The names, addressed as a field of the transaction would address them.
    From(Path),
}

impl Transaction {
    pub fn new(name: impl Into<String>, path: Path) -> Transaction {
        Transaction { name: name.into(), path, ..Transaction::default() }
    }

    /// Whether it has a field, itself or in a child that shares its table.
    pub fn has_columns(&self) -> bool {
        !self.fields.is_empty()
            || self.children.iter().any(|it| it.repeats_parent && it.has_columns())
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        self.fields.iter_mut().find(|field| field.name == name)
    }

    /// The steps to each item, from the parent's item or from the root.
    pub fn steps(&self, top_level: bool) -> Vec<Step> {
        match self.path.base {
            Base::Item if top_level => Path::absolute(self.path.steps.clone()).list_steps(),
            _ => self.path.list_steps(),
        }
    }

    /// Whether a top-level transaction's item is the document, unless that is an array.
    pub fn is_at_root(&self) -> bool {
        self.path.steps.is_empty()
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Transaction)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.visit_mut(visit));
    }

    /// This transaction and everything under it, parents first.
    pub fn family(&self) -> Vec<&Transaction> {
        std::iter::once(self).chain(self.children.iter().flat_map(Transaction::family)).collect()
    }
}
