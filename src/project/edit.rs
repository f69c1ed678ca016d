//! Edits that keep a project whole: names stay unique, and what is deleted is ignored.

use super::names::Taken;
use super::{Field, Placed, Project, Transaction, steps_from_root};
use crate::path::{Base, End, Meta, Path, Pattern, Step};

impl Project {
    pub(crate) fn transaction(&self, name: &str) -> Option<&Transaction> {
        self.transactions.iter().flat_map(Transaction::family).find(|it| it.name == name)
    }

    pub(crate) fn transaction_mut(&mut self, name: &str) -> Option<&mut Transaction> {
        let (siblings, at) = self.siblings_mut(name)?;
        Some(&mut siblings[at])
    }

    /// The list that holds the transaction, and its place in it.
    pub(crate) fn siblings_mut(&mut self, name: &str) -> Option<(&mut Vec<Transaction>, usize)> {
        fn find<'a>(
            list: &'a mut Vec<Transaction>,
            name: &str,
        ) -> Option<(&'a mut Vec<Transaction>, usize)> {
            match list.iter().position(|it| it.name == name) {
                Some(at) => Some((list, at)),
                None => list.iter_mut().find_map(|it| find(&mut it.children, name)),
            }
        }
        find(&mut self.transactions, name)
    }

    pub(crate) fn parent_of(&self, name: &str) -> Option<&Transaction> {
        let mut all = self.transactions.iter().flat_map(Transaction::family);
        all.find(|it| it.children.iter().any(|child| child.name == name))
    }

    /// The steps from the document's root to each item of the transaction.
    pub(crate) fn steps_to(&self, name: &str) -> Option<Vec<Step>> {
        self.placed().into_iter().find(|it| it.transaction.name == name).map(|it| it.steps)
    }

    pub(crate) fn transaction_names(&self) -> Taken {
        Taken::of(self.transactions.iter().flat_map(Transaction::family).map(|it| &it.name))
    }

    /// The column names of the table that the transaction's fields go into.
    pub(crate) fn column_names(&self, name: &str) -> Taken {
        fn add<'a>(transaction: &'a Transaction, names: &mut Vec<&'a String>) {
            names.extend(transaction.fields.iter().map(|field| &field.name));
            transaction
                .children
                .iter()
                .filter(|it| it.repeats_parent)
                .for_each(|it| add(it, names));
        }
        let mut table = self.transaction(name);
        while let Some(inner) = table.filter(|it| it.repeats_parent) {
            table = self.parent_of(&inner.name);
        }
        let mut names = Vec::new();
        table.inspect(|table| add(table, &mut names));
        Taken::of(names)
    }

    /// Inserts `fields` at `at`, or at the end, and returns the names that they got.
    pub(crate) fn add_fields(
        &mut self,
        name: &str,
        at: Option<usize>,
        mut fields: Vec<Field>,
    ) -> Vec<String> {
        self.column_names(name).settle(fields.iter_mut().map(|field| &mut field.name));
        let names = fields.iter().map(|field| field.name.clone()).collect();
        if let Some(transaction) = self.transaction_mut(name) {
            let at = at.unwrap_or(usize::MAX).min(transaction.fields.len());
            transaction.fields.splice(at..at, fields);
        }
        names
    }

    /// Adds `child` under `parent`, which gains an `_id` if the child links to it. Returns its name.
    pub(crate) fn add_transaction(
        &mut self,
        parent: Option<&str>,
        mut child: Transaction,
    ) -> String {
        let mut taken = self.transaction_names();
        child.visit_mut(&mut |it| it.name = taken.take_like(&it.name));
        let name = child.name.clone();
        let Some(parent) = parent else {
            let loose = usize::from(self.loose_transaction().is_some());
            self.transactions.insert(self.transactions.len() - loose, child);
            return name;
        };
        let has_id = self
            .transaction(parent)
            .is_some_and(|it| it.fields.iter().any(|field| field.is(Meta::Id)));
        if !has_id && child.fields.iter().any(|field| field.is(Meta::Parent)) {
            self.add_fields(parent, Some(0), vec![Field::link(Meta::Id)]);
        }
        let mut columns = self.column_names(parent);
        settle_repeating(&mut child, &mut columns);
        if let Some(parent) = self.transaction_mut(parent) {
            parent.children.push(child);
        }
        name
    }

    pub(crate) fn add_ignore(&mut self, steps: &[Step]) {
        let pattern = Pattern::covering(steps);
        // The empty pattern would silence the whole document, new fields included.
        if !pattern.steps().is_empty() && !self.ignore.iter().any(|old| old.covers(steps)) {
            self.ignore.push(pattern);
        }
    }

    /// Stops ignoring exactly what `steps` reach, because something reads it again.
    pub(crate) fn remove_ignore(&mut self, steps: &[Step]) {
        let pattern = Pattern::covering(steps);
        self.ignore.retain(|old| *old != pattern);
    }

    pub(crate) fn delete_fields(&mut self, name: &str, doomed: impl Fn(&Field) -> bool) {
        let placed = self.placed();
        let Some(at) = placed.iter().position(|it| it.transaction.name == name) else { return };
        let reach = |field: &Field| steps_from_root(&placed, at, &field.effective_path());
        let (gone, kept): (Vec<_>, Vec<_>) =
            placed[at].transaction.fields.iter().partition(|it| doomed(it));
        let still_read: foldhash::HashSet<_> = kept.into_iter().filter_map(reach).collect();
        let unread: Vec<_> =
            gone.into_iter().filter(|it| it.path.end != End::Count).filter_map(reach).collect();
        unread
            .iter()
            .filter(|steps| !still_read.contains(*steps))
            .for_each(|steps| self.add_ignore(steps));
        if let Some(transaction) = self.transaction_mut(name) {
            transaction.fields.retain(|field| !doomed(field));
        }
    }

    /// Deletes the transaction with its children.
    pub(crate) fn delete_transaction(&mut self, name: &str) {
        let placed = self.placed();
        let Some(own) = placed.iter().find(|it| it.transaction.name == name) else { return };
        let pattern = Pattern::covering(&own.steps);
        let is_own = |other: &str| own.transaction.family().iter().any(|it| it.name == other);
        let overlaps = placed
            .iter()
            .any(|other| !is_own(&other.transaction.name) && pattern.covers(&other.steps));
        if overlaps || pattern.steps().is_empty() {
            // Its own path would also silence new fields of the transactions that stay.
            let family: Vec<_> =
                own.transaction.family().iter().map(|it| it.name.clone()).collect();
            family.iter().for_each(|name| self.delete_fields(name, |_| true));
        } else {
            let steps = own.steps.clone();
            self.add_ignore(&steps);
        }
        if let Some((siblings, at)) = self.siblings_mut(name) {
            siblings.remove(at);
        }
    }

    /// Sets the Relative flag, and rewrites the path to read the same value where it can.
    pub(crate) fn set_relative(&mut self, name: &str, field: &str, relative: bool) {
        let placed = self.placed();
        let Some(at) = placed.iter().position(|it| it.transaction.name == name) else { return };
        let Some(path) = placed[at].transaction.field(field).map(Field::effective_path) else {
            return;
        };
        let Some(steps) = steps_from_root(&placed, at, &path) else { return };
        let from_item = if relative { from_nearest_item(&placed, at, &steps) } else { None };
        let (base, steps) = from_item.unwrap_or((Base::Item, steps));
        if let Some(field) = self.transaction_mut(name).and_then(|it| it.field_mut(field)) {
            field.path = Path { base, steps, end: path.end };
            field.relative = relative;
        }
    }
}

/// `steps` from the root, as seen from the innermost item on their way that a row of the
/// transaction `at` lies in.
fn from_nearest_item(placed: &[Placed], at: usize, steps: &[Step]) -> Option<(Base, Vec<Step>)> {
    let outer_lists = (1..=placed[at].steps.len()).rev().map(Base::Via);
    let ancestors = (1..placed.len()).map(Base::Up);
    std::iter::once(Base::Item).chain(outer_lists).chain(ancestors).find_map(|base| {
        let item = steps_from_root(placed, at, &Path { base, ..Path::relative(Vec::new()) })?;
        Some((base, steps.strip_prefix(&item[..])?.to_vec()))
    })
}

/// Keeps the columns of a child that repeats its parent apart from the parent's own.
fn settle_repeating(child: &mut Transaction, columns: &mut Taken) {
    if child.repeats_parent {
        columns.settle(child.fields.iter_mut().map(|field| &mut field.name));
        child.children.iter_mut().for_each(|it| settle_repeating(it, columns));
    }
}
