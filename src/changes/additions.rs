//! Changes that give a place to the values which a survey left behind.

use super::edit::{Edit, FieldEdit};
use super::hoist::{numbered, position_in};
use super::renames::{either, is_probably_renamed, may_be_entry, plain_entry};
use super::types::example;
use super::{Action, Change, Kind};
use crate::detect::Proposer;
use crate::path::{End, Meta, Path, Step};
use crate::profile::Node;
use crate::project::names::Taken;
use crate::project::{Arrays, Field, Placed, Project, Transaction};
use crate::survey::Survey;
use crate::words::counted;

pub fn additions(project: &Project, survey: &Survey) -> Vec<Change> {
    let placed = project.placed();
    let mut all = Additions {
        project,
        survey,
        proposer: Proposer::new(project),
        tables: project.transaction_names(),
        changes: Vec::new(),
    };
    let loose = project
        .loose_transaction()
        .and_then(|loose| placed.iter().position(|it| it.transaction.name == loose.name));
    // The lists and objects that only lead to other transactions' items are nothing new.
    let mut all_unread = survey.findings.unread.clone();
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
    survey: &'a Survey,
    proposer: Proposer<'a>,
    tables: Taken,
    changes: Vec<Change>,
}

/// A transaction that gains something, with its unread values.
struct Owner<'a> {
    at: usize,
    transaction: &'a Transaction,
    steps: &'a [Step],
    unread: &'a Node,
    columns: Taken,
}

impl<'a> Additions<'a> {
    fn owner(&self, placed: &'a [Placed], at: usize, unread: &'a Node) -> Owner<'a> {
        let Placed { transaction, steps, .. } = &placed[at];
        Owner {
            at,
            transaction,
            steps,
            unread,
            columns: self.project.column_names(&transaction.name),
        }
    }

    fn inside(&mut self, placed: &'a [Placed], at: usize, unread: &'a Node) {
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
                        super::hoist::outer_index(self.project, hoist),
                    );
                }
            }
            if !known.contains(&child.path) {
                known.push(child.path.clone());
                self.child(&owner, child);
            }
        }
    }

    fn outside(&mut self, placed: &'a [Placed], loose: Option<usize>, unread: &'a Node) {
        let (lists, mut values) = self.proposer.outside_records(unread);
        let is_linked = placed[0].transaction.fields.iter().any(|field| field.is(Meta::Document));
        let (entry, is_lost) = (placed[0].transaction, self.survey.missing_entry.is_some());
        let plain = plain_entry(entry, &lists);
        for (at, mut list) in lists.into_iter().enumerate() {
            if is_linked {
                crate::detect::link_to_document(&mut list);
            }
            let is_candidate = is_lost && may_be_entry(entry, &list);
            let path = either(&Path::absolute(placed[0].steps.clone()), &list.path);
            let mut change = self.transaction(None, &[], list, unread);
            if is_candidate {
                change.choices[0].0 = Action::KeepBoth;
                // Keeping both leaves a project whose entry point no run finds, but mixes nothing up.
                let place = usize::from(plain != Some(at));
                change.choices.insert(place, (Action::Repoint, vec![Edit::RepointEntry(path)]));
                change.action = change.choices[0].0;
                change.kind = Kind::ProbablyRenamed;
                change.transaction = entry.name.clone();
                change.detail = format!("→ {}", change.path);
                change.path = entry.path.to_string();
            }
            self.changes.push(change);
        }
        match loose {
            Some(at) => self.fields(&mut self.owner(placed, at, unread), values.fields),
            None if self.project.detection.arrays == Arrays::Rows => {
                let fields = values
                    .fields
                    .into_iter()
                    .map(|field| Field { relative: false, ..field })
                    .collect();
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
            owner.transaction.fields.iter().map(Field::effective_path).collect();
        let mut gone: Vec<_> = owner
            .transaction
            .fields
            .iter()
            .zip(&self.survey.fields[owner.at])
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
            copies.retain(|copy| known.insert(copy.effective_path()));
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
            let change = match old {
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
                        if is_reshaped { Kind::ShapeChanged } else { Kind::NewField },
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
                        ..Change::new(Kind::ProbablyRenamed, name, &old.path, choices)
                    }
                }
            };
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
        // Where one value has become an array, its columns go on reading the first item.
        let is_single = |field: &&Field| {
            field.reads_item()
                && field.path.steps.starts_with(&list)
                && !field.path.steps.get(list.len()).is_some_and(Step::is_list)
        };
        let is_array = owner.unread.follow(&list).is_some_and(|node| node.has_items());
        let repoint =
            owner.transaction.fields.iter().filter(is_single).filter(|_| is_array).map(|field| {
                let mut path = field.path.clone();
                path.steps.insert(list.len(), Step::Each);
                Edit::field(name, &field.name, FieldEdit::Repoint(path))
            });
        let repoint: Vec<_> = repoint.collect();
        if !repoint.is_empty() {
            (change.kind, change.detail) = (Kind::ShapeChanged, "one value → array".to_owned());
            change.choices[0].1.extend(repoint);
        }
        self.changes.push(change);
    }

    fn transaction(
        &mut self,
        parent: Option<&String>,
        steps: &[Step],
        mut new: Transaction,
        unread: &Node,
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
        Change { example, records, ..Change::new(Kind::NewTransaction, &shown, path, choices) }
    }
}
