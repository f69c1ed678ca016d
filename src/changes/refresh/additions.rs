//! Changes that give a place to the values which a dry run left behind.

use super::renames::{either, is_probably_renamed, may_be_entry, plain_entry};
use super::shapes::to_first_item;
use super::types::example;
use crate::base::words::counted;
use crate::changes::edit::{Edit, FieldEdit};
use crate::changes::hoist::{numbered, position_in};
use crate::changes::{Action, Change, ChangeKind};
use crate::detect::Proposer;
use crate::drive::DryRun;
use crate::path::{End, Meta, Path, Step};
use crate::profile::Summary;
use crate::project::names::Taken;
use crate::project::{Arrays, Field, Placed, Project, Transaction};
use crate::value::Type;

pub fn additions(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let placed = project.placed();
    let mut all = Additions {
        project,
        dry_run,
        proposer: Proposer::extending(project),
        tables: project.transaction_names(),
        changes: Vec::new(),
    };
    let loose = project
        .loose_transaction()
        .and_then(|loose| placed.iter().position(|it| it.transaction.name == loose.name));
    // The lists and objects that only lead to other transactions' items are nothing new.
    let mut all_unread = dry_run.findings.unread.clone();
    all_unread.retain(|_, unread| unread.prune());
    for (owner, unread) in &all_unread {
        match owner.filter(|_| *owner != loose) {
            Some(at) => all.inside(&placed, at, unread),
            None => all.outside(&placed, loose, unread),
        }
    }
    all.changes
}

struct Additions<'a> {
    project: &'a Project,
    dry_run: &'a DryRun,
    proposer: Proposer<'a>,
    tables: Taken,
    changes: Vec<Change>,
}

/// A transaction that gains something, with its unread values.
struct Owner<'a> {
    at: usize,
    transaction: &'a Transaction,
    steps: &'a [Step],
    unread: &'a Summary,
    columns: Taken,
}

impl<'a> Additions<'a> {
    fn owner(&self, placed: &'a [Placed], at: usize, unread: &'a Summary) -> Owner<'a> {
        let Placed { transaction, steps, .. } = &placed[at];
        Owner {
            at,
            transaction,
            steps,
            unread,
            columns: self.project.column_names(&transaction.name),
        }
    }

    fn inside(&mut self, placed: &'a [Placed], at: usize, unread: &'a Summary) {
        let mut owner = self.owner(placed, at, unread);
        let found = self.proposer.contents(unread, owner.steps);
        self.fields(&mut owner, found.fields);
        let mut known: Vec<Path> = Vec::new();
        for mut child in found.children {
            // A list inside hoisted items is one child, whichever position it was seen at.
            for hoist in &owner.transaction.hoisted {
                if let Some((_, at)) = position_in(hoist, &child.path.steps) {
                    child.path.steps[at] = Step::Each;
                    child.fields.insert(
                        child.fields.iter().take_while(|it| it.path.as_meta().is_some()).count(),
                        crate::changes::hoist::outer_index(self.project, hoist),
                    );
                }
            }
            if !known.contains(&child.path) {
                known.push(child.path.clone());
                self.child(&owner, child);
            }
        }
    }

    fn outside(&mut self, placed: &'a [Placed], loose: Option<usize>, unread: &'a Summary) {
        let (lists, mut values) = self.proposer.outside_records(unread);
        let is_linked = placed[0].transaction.fields.iter().any(|field| field.is(Meta::Document));
        let (entry, is_lost) = (placed[0].transaction, self.dry_run.missing_entry.is_some());
        let plain = plain_entry(entry, &lists);
        for (at, mut list) in lists.into_iter().enumerate() {
            if is_linked {
                crate::detect::link_to_document(&mut list);
            }
            let is_candidate = is_lost && may_be_entry(entry, &list);
            let path = either(&Path::absolute(placed[0].steps.clone()), &list.path);
            let repoint = first_items_at_root(placed, loose, &list.path.steps);
            let mut change = self.transaction(None, &[], list, unread);
            change.keep_columns(repoint);
            if is_candidate {
                change.choices[0].0 = Action::KeepBoth;
                // Keeping both leaves a project whose entry point no run finds, but mixes nothing up.
                let place = usize::from(plain != Some(at));
                change.choices.insert(place, (Action::Repoint, vec![Edit::RepointEntry(path)]));
                change.action = change.choices[0].0;
                change.kind = ChangeKind::ProbablyRenamed;
                change.transaction = entry.name.clone();
                change.detail = format!("→ {}", change.path);
                change.path = entry.path.to_string();
            }
            self.changes.push(change);
        }
        match loose {
            Some(at) => self.fields(&mut self.owner(placed, at, unread), values.fields),
            None if self.project.detection.arrays == Arrays::Rows => {
                let mut fields = Vec::new();
                for field in values.fields {
                    let field = Field { relative: false, ..field };
                    if entry.fields.iter().any(|old| reading(old) == reading(&field)) {
                        self.changes.extend(without_row(entry, &field, unread));
                    } else {
                        fields.push(field);
                    }
                }
                self.fields(&mut Owner { steps: &[], ..self.owner(placed, 0, unread) }, fields);
            }
            None if values.fields.is_empty() => {}
            None => {
                values.name = "document".to_owned();
                let paths: Vec<_> =
                    values.fields.iter().map(|field| field.path.steps.clone()).collect();
                let mut change = self.transaction(None, &[], values, unread);
                if let [(_, apply), _, (_, ignore)] = &mut change.choices[..] {
                    apply.push(Edit::LinkToDocument);
                    *ignore = paths.into_iter().map(Edit::Ignore).collect();
                }
                self.changes.push(change);
            }
        }
    }

    fn fields(&mut self, owner: &mut Owner, fields: Vec<Field>) {
        let name = &owner.transaction.name;
        let mut known: foldhash::HashSet<_> =
            owner.transaction.fields.iter().map(reading).collect();
        let mut gone: Vec<_> = owner
            .transaction
            .fields
            .iter()
            .zip(&self.dry_run.fields[owner.at])
            .filter(|(old, found)| !found.seen && old.path.end == End::Value)
            .map(|(old, _)| old)
            .collect();
        let mut additions = Vec::new();
        for field in fields {
            let stats = owner.unread.stats_at(&field.path.steps);
            let hoist = owner
                .transaction
                .hoisted
                .iter()
                .find_map(|hoist| Some((hoist, position_in(hoist, &field.path.steps)?.1)));
            let mut ignored = field.path.steps.clone();
            let mut copies = match hoist {
                None => vec![field],
                Some((hoist, at)) => {
                    ignored[at] = Step::Each;
                    (1..=hoist.count)
                        .map(|position| numbered(self.project, &field, at, position))
                        .collect()
                }
            };
            copies.retain(|copy| known.insert(reading(copy)));
            additions.push((copies, stats, ignored, hoist));
        }
        let all_copies = additions.iter_mut().flat_map(|(copies, ..)| copies);
        let named = all_copies.map(|copy| (copy.path.steps.clone(), &mut copy.name));
        owner.columns.settle_by_path(named.collect());
        for (copies, stats, ignored, hoist) in additions {
            let Some(first) = copies.first().cloned() else { continue };
            let add = copies
                .into_iter()
                .map(|field| Edit::AddField { to: name.clone(), field })
                .collect();
            let (skip, ignore) = (
                (Action::Skip, Vec::new()),
                (Action::Ignore, vec![Edit::Ignore([owner.steps, &ignored].concat())]),
            );
            let old = gone
                .iter()
                .position(|old| {
                    hoist.is_none() && stats.values() > 0 && is_probably_renamed(old, &first)
                })
                .map(|at| gone.remove(at));
            let mut change = match old {
                None => {
                    let is_reshaped = owner.transaction.fields.iter().any(|old| {
                        old.reads_item()
                            && !old.path.steps.is_empty()
                            && !first.path.steps.is_empty()
                            && hoist.is_none()
                            && (first.path.steps.starts_with(&old.path.steps)
                                || old.path.steps.starts_with(&first.path.steps))
                    });
                    Change::new(
                        if is_reshaped { ChangeKind::ShapeChanged } else { ChangeKind::NewField },
                        name,
                        Path::relative(ignored),
                        vec![(Action::Apply, add), skip, ignore],
                    )
                }
                Some(old) => {
                    let repoint = Edit::field(
                        name,
                        &old.name,
                        FieldEdit::Repoint(either(&old.path, &first.path)),
                    );
                    let choices = vec![
                        (Action::KeepBoth, add),
                        (Action::Repoint, vec![repoint]),
                        skip,
                        ignore,
                    ];
                    Change {
                        detail: format!("→ {}", first.path),
                        ..Change::new(ChangeKind::ProbablyRenamed, name, &old.path, choices)
                    }
                }
            };
            let is_array = owner.unread.follow(&first.path.steps).is_some_and(|it| it.has_items());
            if first.ty == Type::Json && is_array && hoist.is_none() {
                let is_beside =
                    |field: &Field| field.relative == first.relative && field.path.reads_item();
                change.keep_columns(to_first_item(owner.transaction, &first.path.steps, is_beside));
            }
            self.changes.push(Change {
                example: example(&stats),
                records: stats.values(),
                ..change
            });
        }
    }

    fn child(&mut self, owner: &Owner, child: Transaction) {
        let name = &owner.transaction.name;
        let list = child.path.steps[..child.path.steps.len() - 1].to_vec();
        let mut change = self.transaction(Some(name), owner.steps, child, owner.unread);
        if owner.unread.follow(&list).is_some_and(|node| node.has_items()) {
            change.keep_columns(to_first_item(owner.transaction, &list, Field::reads_item));
        }
        self.changes.push(change);
    }

    fn transaction(
        &mut self,
        parent: Option<&String>,
        steps: &[Step],
        mut new: Transaction,
        unread: &Summary,
    ) -> Change {
        let stem = parent.unwrap_or(&self.project.transactions[0].name);
        self.proposer.name_tables(std::slice::from_mut(&mut new), steps, stem, &mut self.tables);
        let example = counted(
            new.fields.iter().filter(|field| field.path.as_meta().is_none()).count(),
            "field",
        );
        let list = &new.path.steps[..new.path.steps.len().saturating_sub(1)];
        let records = unread.follow(list).map_or(0, |node| node.arrays + node.objects).max(1);
        let ignore = vec![Edit::Ignore([steps, &new.path.steps].concat())];
        let (shown, path) = (parent.unwrap_or(&new.name).clone(), new.path.clone());
        let add = vec![Edit::AddTransaction { to: parent.cloned(), transaction: new }];
        let choices =
            vec![(Action::Apply, add), (Action::Skip, Vec::new()), (Action::Ignore, ignore)];
        Change {
            example,
            records,
            ..Change::new(ChangeKind::NewTransaction, &shown, path, choices)
        }
    }
}

impl Change {
    /// Makes it the change of one value to an array, if `repoint` has columns that read that value.
    fn keep_columns(&mut self, repoint: Vec<Edit>) {
        if !repoint.is_empty() {
            (self.kind, self.detail) = (ChangeKind::ShapeChanged, "one value → array".to_owned());
            self.choices[0].1.extend(repoint);
        }
    }
}

/// Two fields for which this is equal take the same values.
fn reading(field: &Field) -> (Path, bool) {
    (field.effective_path(), field.ty == Type::Json)
}

/// The change for a root value that has its column, but was in a document that gave no rows.
/// Ignoring it leaves the column as it is, since a pattern only silences what nothing read.
fn without_row(entry: &Transaction, field: &Field, unread: &Summary) -> Option<Change> {
    let node = unread.follow(&field.path.steps)?;
    let mut records = node.stats.values();
    if field.ty == Type::Json {
        records += node.objects + node.arrays;
    }
    if records == 0 {
        return None;
    }
    let choices = vec![
        (Action::Ignore, vec![Edit::Ignore(field.path.steps.clone())]),
        (Action::Skip, Vec::new()),
    ];
    let example = if node.stats.values() > 0 { example(&node.stats) } else { String::new() };
    Some(Change {
        example,
        records,
        ..Change::new(ChangeKind::NoRow, &entry.name, &field.path, choices)
    })
}

/// `to_first_item` for a new top-level list, whose items `steps` lead to.
fn first_items_at_root(placed: &[Placed], loose: Option<usize>, steps: &[Step]) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let [list @ .., Step::Each] = steps
        && !list.is_empty()
    {
        for (at, own) in placed.iter().enumerate() {
            let starts_at_root = |field: &Field| {
                field.effective_path().base.is_absolute()
                    || (loose == Some(at) && field.reads_item())
            };
            edits.extend(to_first_item(own.transaction, list, starts_at_root));
        }
    }
    edits
}
