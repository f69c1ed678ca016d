//! Transactions and fields.

use serde::{Deserialize, Serialize};

use super::{Detection, Project, is_default};
use crate::path::{Base, Meta, Path, Step, name_parts};
use crate::value::{Digits, Type, Typing};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    pub path: Path,
    #[serde(rename = "type", default)]
    pub ty: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digits: Option<Digits>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// Typed outputs keep nanoseconds instead of microseconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nanoseconds: bool,
    /// A Decimal is stored as text where the only other choice is a float, as in SQLite.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub relative: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trim: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub nulls: Vec<String>,
    /// The user chose the type, so a refresh leaves it alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// Only nulls were seen, so a refresh may still give it a type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untyped: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
}

fn yes() -> bool {
    true
}

fn is_yes(value: &bool) -> bool {
    *value
}

/// A list that was folded into its parent as numbered columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hoist {
    pub path: Path,
    pub count: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub extras: Extras,
    /// The child's name, where it was not the list's key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The child's fields that have no numbered form or are required, each with its place from 0, where they
    /// were not the usual links. Restoring the child puts them back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aside: Option<Vec<(usize, Field)>>,
}

impl Hoist {
    /// The name of the child transaction that it was, and would be again.
    pub fn child_name(&self, naming: &Detection) -> String {
        self.name
            .clone()
            .unwrap_or_else(|| naming.name(name_parts(&self.path.steps).pop().as_slice()))
    }
}

/// What becomes of items beyond a hoist's count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extras {
    #[default]
    Fail,
    Drop,
}

impl Field {
    /// A field of this name reads `#source`, whatever its path.
    pub const INPUT_FILE: &str = "SYS.INPUTFILE";

    pub fn new(name: impl Into<String>, path: Path, ty: Type) -> Field {
        Field {
            name: name.into(),
            path,
            ty,
            digits: None,
            format: None,
            nanoseconds: false,
            exact: false,
            relative: true,
            key: false,
            required: false,
            trim: false,
            nulls: Vec::new(),
            pinned: false,
            untyped: false,
            note: String::new(),
        }
    }

    /// The field that detection makes for `meta`.
    pub fn link(meta: Meta) -> Field {
        let name = match meta {
            Meta::Id => "_id",
            Meta::Parent => "_parent_id",
            Meta::Index => "_index",
            Meta::Key => "key",
            Meta::Document => "_document",
            Meta::Source => "_source",
            Meta::Above => "_above_id",
            Meta::Depth => "_depth",
        };
        Field::new(
            name,
            Path::meta(meta),
            if meta.is_number() { Type::Integer } else { Type::Text },
        )
    }

    /// The path that is really read, with the Relative flag and the field's name applied.
    pub fn effective_path(&self) -> Path {
        if self.name.eq_ignore_ascii_case(Field::INPUT_FILE) {
            Path::meta(Meta::Source)
        } else if !self.relative && self.path.reads_item() {
            Path { base: Base::Root, ..self.path.clone() }
        } else {
            self.path.clone()
        }
    }

    pub fn reads_item(&self) -> bool {
        self.relative
            && self.path.reads_item()
            && !self.name.eq_ignore_ascii_case(Field::INPUT_FILE)
    }

    /// Whether the path is exactly `meta`, of the field's own row.
    pub fn is(&self, meta: Meta) -> bool {
        self.path == Path::meta(meta)
    }

    pub fn set_typing(&mut self, typing: &Typing) {
        self.ty = typing.ty;
        self.digits = typing.digits;
        self.format = typing.format.map(str::to_owned);
        self.nanoseconds = typing.nanoseconds;
        self.exact = typing.ty == Type::Decimal && (self.exact || typing.exact);
        self.untyped = false;
        if let Some([one, other]) = typing.ambiguous {
            self.note = format!(
                "Day and month cannot be told apart: give it a date type with the format {one} or {other}"
            );
        }
    }

    /// Takes the narrowest type that also holds the values of `other`.
    pub fn widen_to_hold(&mut self, other: &Field) {
        self.nanoseconds |= other.nanoseconds;
        self.exact |= other.exact;
        match (self.ty, other.ty) {
            _ if other.untyped => {}
            (Type::Integer | Type::Decimal, Type::Decimal) => {
                (self.ty, self.digits) = (other.ty, self.digits.max(other.digits))
            }
            (Type::Decimal, Type::Integer) => {}
            (own, other) if own == other => {}
            _ => self.set_typing(&Typing::default()),
        }
    }

    /// Sets a type that the user chose, and drops the settings that belong to the old one.
    pub fn pin_type(&mut self, ty: Type) {
        if ty != self.ty {
            self.set_typing(&Typing { ty, ..Typing::default() });
        }
        self.pinned = true;
        self.untyped = false;
    }
}

/// A transaction with its place in the tree.
#[derive(Clone, Debug)]
pub struct Placed<'a> {
    pub transaction: &'a Transaction,
    /// An index into the same list.
    pub parent: Option<usize>,
    pub depth: usize,
    /// From the document's root to each item.
    pub steps: Vec<Step>,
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

impl Project {
    /// Every transaction, parents first. A transaction's index here is its number everywhere.
    pub(crate) fn placed(&self) -> Vec<Placed<'_>> {
        fn add<'a>(list: &'a [Transaction], parent: Option<usize>, all: &mut Vec<Placed<'a>>) {
            for transaction in list {
                let (mut steps, depth) =
                    parent.map_or((Vec::new(), 0), |at| (all[at].steps.clone(), all[at].depth + 1));
                steps.extend(transaction.steps(parent.is_none()));
                all.push(Placed { transaction, parent, depth, steps });
                add(&transaction.children, Some(all.len() - 1), all);
            }
        }
        let mut all = Vec::new();
        add(&self.transactions, None, &mut all);
        all
    }

    /// The top-level transaction of loose values: at the root, but not the first.
    pub(crate) fn loose_transaction(&self) -> Option<&Transaction> {
        self.transactions.iter().skip(1).find(|transaction| transaction.is_at_root())
    }
}

/// The steps from the document's root to what `path` reads in the transaction `placed[at]`.
pub fn steps_from_root(placed: &[Placed], at: usize, path: &Path) -> Option<Vec<Step>> {
    let own = &placed[at];
    let start = match path.base {
        _ if path.as_meta().is_some() => return None,
        Base::Root | Base::Document => &[][..],
        Base::Item => &own.steps,
        Base::Up(levels) => &placed[(0..levels).try_fold(at, |at, _| placed[at].parent)?].steps,
        Base::Via(list) => {
            let inherited = own.parent.map_or(0, |parent| placed[parent].steps.len());
            let end =
                (inherited..own.steps.len()).filter(|at| own.steps[*at].is_list()).nth(list - 1)?;
            &own.steps[..=end]
        }
    };
    Some([start, &path.steps].concat())
}
