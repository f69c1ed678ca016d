//! A project in the checked form that the hot loop trusts. It never changes during a run.

mod cutting;
mod mapped;
pub mod trie;

use std::ops::Range;

use super::evaluate::unread::Patterns;
use super::plan::cutting::needs;
use super::plan::mapped::Outline;
use super::plan::trie::Trie;
use crate::base::error::{Error, Result};
use crate::path::{Base, End, Meta, Path, Step};
use crate::pipeline::Needs;
use crate::profile::Observer;
use crate::project::{
    Extras, Field, Header, OnError, OnNewField, Placed, Project, steps_from_root,
};
use crate::value::{Digits, Kind, Limit, Rules, Type};

/// The precision and scale of a decimal that states none.
pub const DEFAULT_DIGITS: Digits = (38, 15);

pub struct Plan {
    pub tables: Vec<Table>,
    pub needs: Needs,
    pub(super) transactions: Vec<Compiled>,
    pub(super) roots: Vec<usize>,
    pub(super) patterns: Patterns,
    pub(super) observer: Observer,
    pub(super) has_headers: bool,
    pub(super) strip_nul: bool,
    pub(super) on_error: OnError,
    pub(super) on_new_field: OnNewField,
    /// Whether an input may leave out its list of records.
    pub may_lack_entry: bool,
    pub(super) field_count: usize,
}

#[derive(Clone, Debug)]
pub struct Table {
    /// Its place in a batch.
    pub index: usize,
    pub name: String,
    pub columns: Vec<Column>,
    pub transaction: usize,
    /// The table that holds the parent transaction's rows, and that transaction.
    pub parent: Option<(usize, usize)>,
    /// Whether rows are repeated for children, so that `#id` is not unique.
    pub repeats: bool,
    pub recurs: bool,
    /// Whether a parent's row and `#index` identify a row.
    pub has_one_list: bool,
    /// Whether it has the document's loose values.
    pub is_loose: bool,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub digits: Digits,
    pub nanoseconds: bool,
    pub exact: bool,
    pub key: bool,
    /// What the column says about the table's own row.
    pub meta: Option<Meta>,
    /// Whether it is some transaction's `#id`.
    pub is_id: bool,
    /// The transaction and the field in it.
    pub field: (usize, usize),
    /// The count in `Batch::counts` that its cells continue from.
    pub counter: Option<usize>,
}

pub(super) struct Compiled {
    pub name: String,
    /// From the root; and from `slot` in the parent's trie.
    pub steps_from_root: Vec<Step>,
    pub slot: usize,
    pub steps: Vec<Step>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub table: usize,
    pub columns: Range<usize>,
    /// The end of the columns that this and the descendants which repeat it have.
    pub family_end: usize,
    pub repeats_parent: bool,
    pub trie: Trie,
    /// Kept apart from `fields` so that the common case touches little memory.
    pub quick: Vec<Quick>,
    pub fields: Vec<FieldPlan>,
    /// The number of its first field among those of all transactions.
    pub first_field: usize,
    pub hoists: Vec<HoistPlan>,
    pub recurs: Option<Vec<Step>>,
    pub header: Option<Header>,
}

/// How a field's cell is made, where that takes no more than a glance.
#[derive(Clone, Copy)]
pub(super) enum Quick {
    /// Sets of `Kind::bit`: those that go straight into the cell, and those that do once their
    /// text has passed the field's rules.
    Value {
        slot: u32,
        straight: u16,
        checked: u16,
    },
    Id,
    Parent,
    Index,
    No,
}

pub(super) struct FieldPlan {
    pub name: String,
    /// As the user wrote it, for messages.
    pub path: Path,
    /// Where `steps` start in the trie, if the path starts at the item.
    pub slot: usize,
    pub steps: Vec<Step>,
    pub rules: Rules,
    pub key: bool,
    pub required: bool,
    pub limit: Option<Limit>,
    /// An object or array here is not a misfit, since another path reads it.
    pub mapped_below: bool,
}

pub(super) struct HoistPlan {
    pub path: Path,
    pub slot: usize,
    pub steps: Vec<Step>,
    pub count: usize,
    pub extras: Extras,
}

impl Table {
    pub fn keys(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|at| self.columns[*at].key).collect()
    }

    /// The column that holds `meta` for the table's own rows.
    pub fn column_of(&self, meta: Meta) -> Option<usize> {
        self.columns.iter().position(|column| column.meta == Some(meta))
    }
}

impl Plan {
    pub fn compile(project: &Project) -> Result<Plan> {
        if let Some(problem) = project.problems().first() {
            return Err(Error::new(problem.to_string()));
        }
        let placed = project.placed();
        let outline = outline(project, &placed);
        let mut plan = Plan {
            tables: Vec::new(),
            needs: Needs { rejects_lines: project.on_error == OnError::Reject, ..needs(&placed) },
            transactions: Vec::new(),
            roots: (0..placed.len()).filter(|at| placed[*at].parent.is_none()).collect(),
            patterns: Patterns::new(&project.ignore, &project.detection.include),
            observer: Observer::new(project),
            has_headers: placed.iter().any(|it| it.transaction.header.is_some()),
            strip_nul: project.reading.strip_nul,
            on_error: project.on_error,
            on_new_field: project.on_new_field,
            may_lack_entry: project.output.allow_empty,
            field_count: 0,
        };
        for at in 0..placed.len() {
            plan.add_transaction(project, &placed, at, &outline)?;
        }
        Ok(plan)
    }

    /// Makes values that `limit` refuses not fit.
    pub fn limit(&mut self, table: usize, column: usize, limit: Limit) {
        let (transaction, field) = self.tables[table].columns[column].field;
        let transaction = &mut self.transactions[transaction];
        transaction.fields[field].limit = Some(limit);
        match &mut transaction.quick[field] {
            Quick::Value { straight, .. } => *straight &= Kind::Null.bit(),
            other => *other = Quick::No,
        }
    }

    pub fn transaction_names(&self) -> impl Iterator<Item = &str> {
        self.transactions.iter().map(|transaction| &transaction.name[..])
    }

    /// The length of `Batch::counts`.
    pub fn counters(&self) -> usize {
        self.transactions.len() + 1
    }

    fn add_transaction(
        &mut self,
        project: &Project,
        placed: &[Placed],
        at: usize,
        outline: &Outline,
    ) -> Result<()> {
        let Placed { transaction, parent, steps: from_root, .. } = &placed[at];
        let own_steps = transaction.steps(parent.is_none());
        let (slot, steps) = match parent.map(|parent| &mut self.transactions[parent]) {
            None => (0, own_steps),
            Some(parent) => {
                parent.children.push(at);
                parent.trie.insert(&own_steps, false)
            }
        };
        let parent_table = parent.map(|parent| (self.transactions[parent].table, parent));
        let table = parent_table
            .filter(|_| transaction.repeats_parent)
            .map_or(self.tables.len(), |(table, _)| table);
        if table == self.tables.len() {
            let is_loose =
                project.loose_transaction().is_some_and(|loose| loose.name == transaction.name);
            self.tables.push(Table {
                index: table,
                name: transaction.name.clone(),
                columns: Vec::new(),
                transaction: at,
                parent: parent_table,
                repeats: false,
                recurs: transaction.recurs.is_some(),
                has_one_list: transaction.recurs.is_none()
                    && steps.iter().filter(|step| step.is_list()).count() == 1,
                is_loose,
            });
        }
        self.tables[table].repeats |= transaction.repeats_parent;
        let first = self.tables[table].columns.len();
        let columns = first..first + transaction.fields.len();
        let mut compiled = Compiled {
            name: transaction.name.clone(),
            steps_from_root: from_root.clone(),
            slot,
            steps,
            parent: *parent,
            children: Vec::new(),
            table,
            family_end: columns.end,
            columns,
            repeats_parent: transaction.repeats_parent,
            trie: Trie::new(),
            quick: Vec::new(),
            fields: Vec::new(),
            first_field: self.field_count,
            hoists: Vec::new(),
            recurs: transaction.recurs.as_ref().map(Path::list_steps),
            header: transaction.header.clone(),
        };
        for (number, field) in transaction.fields.iter().enumerate() {
            let mapped_below =
                steps_from_root(placed, at, &field.effective_path()).is_some_and(|it| {
                    outline.goes_below(&it) || may_be_left_out(project, placed, at, &it)
                });
            compiled.add_field(
                field,
                project.reading.rules(field).map_err(Error::new)?,
                mapped_below,
            );
            self.tables[table].columns.push(column(field, placed, (at, number)));
        }
        for hoist in &transaction.hoisted {
            let (slot, steps) = compiled.trie.insert(&hoist.path.list_steps(), false);
            compiled.hoists.push(HoistPlan {
                path: hoist.path.clone(),
                slot,
                steps,
                count: hoist.count,
                extras: hoist.extras,
            });
        }
        let mut ancestor = *parent;
        while let Some(outer) =
            ancestor.map(|it| &mut self.transactions[it]).filter(|it| it.table == table)
        {
            outer.family_end = compiled.family_end;
            ancestor = outer.parent;
        }
        self.field_count += transaction.fields.len();
        self.transactions.push(compiled);
        Ok(())
    }
}

impl Compiled {
    fn add_field(&mut self, field: &Field, rules: Rules, mapped_below: bool) {
        let path = field.effective_path();
        let is_value = path.end == End::Value;
        let all_steps = if is_value {
            path.steps.clone()
        } else {
            Path::absolute(path.steps.clone()).list_steps()
        };
        let (slot, steps) =
            if path.reads_item() { self.trie.insert(&all_steps, is_value) } else { (0, all_steps) };
        let required = field.required || field.key;
        self.quick.push(match (&path.end, path.base) {
            (End::Value, Base::Item) if steps.is_empty() => Quick::Value {
                slot: slot as u32,
                straight: rules.accepted_kinds() | if required { 0 } else { Kind::Null.bit() },
                checked: rules.unaltered_kinds(),
            },
            (End::Meta(Meta::Id), Base::Item) => Quick::Id,
            (End::Meta(Meta::Parent), Base::Item) if self.parent.is_some() => Quick::Parent,
            (End::Meta(Meta::Index), Base::Item) => Quick::Index,
            _ => Quick::No,
        });
        self.fields.push(FieldPlan {
            name: field.name.clone(),
            path,
            slot,
            steps,
            rules,
            key: field.key,
            required,
            limit: None,
            mapped_below,
        });
    }
}

fn column(field: &Field, placed: &[Placed], (transaction, number): (usize, usize)) -> Column {
    let path = field.effective_path();
    let levels = if let Base::Up(levels) = path.base { levels } else { 0 };
    let above = |levels| (0..levels).try_fold(transaction, |at, _| placed[at].parent);
    let counter = match path.as_meta() {
        Some(Meta::Id | Meta::Above) => above(levels),
        Some(Meta::Parent) => above(levels + 1),
        Some(Meta::Document) => Some(placed.len()),
        _ => None,
    };
    Column {
        name: field.name.clone(),
        ty: field.ty,
        digits: field.digits.unwrap_or(DEFAULT_DIGITS),
        nanoseconds: field.nanoseconds,
        exact: field.exact,
        key: field.key && !placed[transaction].transaction.repeats_parent,
        meta: path
            .as_meta()
            .filter(|_| path.base == Base::Item && !placed[transaction].transaction.repeats_parent),
        is_id: path.as_meta() == Some(Meta::Id),
        field: (transaction, number),
        counter,
    }
}

/// Whether the patterns may leave out an object or array at `steps`, which a field of `placed[at]`
/// reads, in a way that the outline does not show: by `include`, or at a deeper level of a tree.
fn may_be_left_out(project: &Project, placed: &[Placed], at: usize, steps: &[Step]) -> bool {
    let include = &project.detection.include;
    if !include.is_empty() && !include.iter().any(|pattern| pattern.covers(steps)) {
        return true;
    }
    for tree in std::iter::successors(Some(&placed[at]), |own| Some(&placed[own.parent?])) {
        let Some(recurs) = &tree.transaction.recurs else { continue };
        let Some(inside) = steps.strip_prefix(&tree.steps[..]) else { continue };
        for pattern in &project.ignore {
            let mut level = tree.steps.clone();
            // Each level takes at least one of the pattern's steps.
            for _ in pattern.steps() {
                level.extend(recurs.list_steps());
                if pattern.touches(&[&level, inside].concat()) {
                    return true;
                }
            }
        }
    }
    false
}

fn outline(project: &Project, placed: &[Placed]) -> Outline {
    let mut outline = Outline::default();
    project.ignore.iter().for_each(|pattern| outline.add(pattern.steps(), true));
    for (at, own) in placed.iter().enumerate() {
        outline.add(&own.steps, false);
        own.transaction
            .recurs
            .iter()
            .for_each(|path| outline.add(&[own.steps.clone(), path.list_steps()].concat(), false));
        for field in own.transaction.fields.iter().filter(|field| field.path.end != End::Count) {
            steps_from_root(placed, at, &field.effective_path())
                .inspect(|steps| outline.add(steps, field.ty == Type::Json));
        }
    }
    outline
}
