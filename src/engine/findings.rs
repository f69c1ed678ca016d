//! What the engine learns beside the rows: what was left behind, and in a dry run what each field held.

use std::collections::BTreeMap;

use serde::Serialize;

use super::plan::Plan;
use crate::base::error::Error;
use crate::path::{Path, Step, missing_entry};
use crate::profile::Summary;
use crate::value::Stats;

/// How many different texts that do not fit are remembered for a field.
const MOST_MISFIT_TEXTS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub(super) entry_found: bool,
    /// Whether some records came from a rejects file.
    pub replayed: bool,
    /// The lowest `#document` among them.
    pub first_replayed_document: Option<u64>,
    /// For each field of each transaction, whether any item had its path.
    pub(super) seen: Vec<bool>,
    /// The values that nothing read, under the transaction whose item holds them.
    pub unread: BTreeMap<Option<usize>, Summary>,
    /// How many chunks' findings have been merged into these.
    chunks: u64,
    /// How many lone surrogates became U+FFFD.
    pub replaced: u64,
    /// For each transaction, how many of its items were rejected with their record.
    pub rejected: BTreeMap<usize, u64>,
    pub rejected_records: u64,
    /// How many of those were lines that are not JSON.
    pub broken_lines: u64,
    pub first_reject: Option<Error>,
    /// Only in a dry run.
    pub(super) fields: Vec<FieldFindings>,
    /// For each transaction and hoist in it, the most items seen and how many lists had too many.
    pub overfull: BTreeMap<(usize, usize), (usize, u64)>,
}

#[derive(Clone, Debug, Default)]
pub struct FieldFindings {
    /// Of every plain value, whether it fits or not.
    pub stats: Stats,
    pub seen: bool,
    pub filled: u64,
    /// How many values fit although they are strings in a field that is not text.
    pub converted: u64,
    /// How many objects and arrays stood where a plain value was expected.
    pub containers: u64,
    /// How many plain values do not fit, and the first few different ones.
    pub misfits: u64,
    pub misfit_texts: Vec<String>,
    pub first_misfit: Option<Error>,
}

/// A path with values that no table has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LeftBehind {
    /// From the document's root.
    pub path: String,
    /// How many values.
    pub count: u64,
    /// Whether they were hidden by a later value with the same key, rather than unmapped.
    pub repeated_key: bool,
}

impl FieldFindings {
    pub(super) fn note_misfit_text(&mut self, text: &str) {
        if self.misfit_texts.len() < MOST_MISFIT_TEXTS
            && !self.misfit_texts.iter().any(|known| known == text)
        {
            self.misfit_texts.push(text.to_owned());
        }
    }

    /// Whether `misfit_texts` has every text that does not fit.
    pub fn knows_all_misfits(&self) -> bool {
        self.misfit_texts.len() < MOST_MISFIT_TEXTS
    }

    fn merge(&mut self, other: FieldFindings) {
        self.stats.merge(&other.stats);
        self.seen |= other.seen;
        self.filled += other.filled;
        self.converted += other.converted;
        self.containers += other.containers;
        self.misfits += other.misfits;
        other.misfit_texts.iter().for_each(|text| self.note_misfit_text(text));
        self.first_misfit = self.first_misfit.take().or(other.first_misfit);
    }
}

impl Findings {
    /// Takes the findings of the next chunk.
    pub fn merge(&mut self, other: Findings) {
        self.entry_found |= other.entry_found;
        self.replayed |= other.replayed;
        self.note_replayed_document(other.first_replayed_document);
        self.seen.resize(other.seen.len(), false);
        self.seen.iter_mut().zip(other.seen).for_each(|(own, other)| *own |= other);
        self.chunks += 1;
        for (owner, mut node) in other.unread {
            node.place_in_sample(self.chunks);
            self.unread.entry(owner).or_default().merge(&node);
        }
        self.replaced += other.replaced;
        other
            .rejected
            .into_iter()
            .for_each(|(at, count)| *self.rejected.entry(at).or_default() += count);
        self.rejected_records += other.rejected_records;
        self.broken_lines += other.broken_lines;
        self.first_reject = self.first_reject.take().or(other.first_reject);
        self.fields.resize_with(other.fields.len(), FieldFindings::default);
        self.fields.iter_mut().zip(other.fields).for_each(|(own, other)| own.merge(other));
        for (hoist, (most, lists)) in other.overfull {
            let own = self.overfull.entry(hoist).or_default();
            *own = (own.0.max(most), own.1 + lists);
        }
    }

    pub(super) fn note_replayed_document(&mut self, number: Option<u64>) {
        self.first_replayed_document = self.first_replayed_document.into_iter().chain(number).min();
    }

    /// In a dry run, what each field of each transaction held.
    pub fn fields(&self, plan: &Plan) -> Vec<Vec<FieldFindings>> {
        let field = |at: usize| self.fields.get(at).cloned().unwrap_or_default();
        plan.transactions
            .iter()
            .map(|it| (it.first_field..).take(it.fields.len()).map(field).collect())
            .collect()
    }

    /// The transaction and name of each field that no item had, where there were items.
    pub fn absent_fields(&self, plan: &Plan, items: &[u64]) -> Vec<(String, String)> {
        let used =
            plan.transactions.iter().zip(items).filter(|(_, items)| **items > 0).map(|(it, _)| it);
        used.flat_map(|it| {
            let absent =
                it.fields.iter().zip(&self.seen[it.first_field..]).filter(|(_, seen)| !**seen);
            absent.map(|(field, _)| (it.name.clone(), field.name.clone()))
        })
        .collect()
    }

    /// Whether the project reads values, and the input had none of them: it is probably an error
    /// message or an empty answer, and not data.
    pub fn found_no_field(&self, plan: &Plan) -> bool {
        let fields = plan.transactions.iter().flat_map(|it| &it.fields).zip(&self.seen);
        let mut seen = fields
            .filter(|(field, _)| field.path.as_meta().is_none())
            .map(|(_, seen)| *seen)
            .peekable();
        seen.peek().is_some() && !seen.any(|seen| seen)
    }

    pub fn left_behind(&self, plan: &Plan) -> Vec<LeftBehind> {
        let mut all = Vec::new();
        for (owner, node) in &self.unread {
            let mut steps =
                owner.map_or(Vec::new(), |owner| plan.transactions[owner].steps_from_root.clone());
            // Whether the document is an array is not the path's business.
            if steps == [Step::Each] {
                steps.clear();
            }
            node.visit(&mut steps, &mut |steps, node| {
                let counts = [(node.stats.values(), false), (node.shadowed, true)];
                all.extend(counts.into_iter().filter(|(count, _)| *count > 0).map(
                    |(count, repeated_key)| LeftBehind {
                        path: Path::absolute(steps.to_vec()).to_string(),
                        count,
                        repeated_key,
                    },
                ));
            });
        }
        all
    }

    /// If no document had the entry point, says so and suggests the lists that it may have become.
    /// `items` has each transaction's count.
    pub fn missing_entry(&self, plan: &Plan, items: &[u64]) -> Option<Error> {
        if self.entry_found {
            return None;
        }
        let lists = self.other_lists(plan, items);
        // Some services leave out a list that is empty. But `include` would hide a renamed one,
        // and values that nothing reads may be a message of failure.
        let may_be_left_out =
            lists.is_empty() && !plan.patterns.includes && self.left_behind(plan).is_empty();
        if may_be_left_out && plan.may_lack_entry {
            return None;
        }
        let error = missing_entry(&Path::absolute(plan.transactions[0].steps.clone()), lists);
        if !may_be_left_out {
            return Some(error);
        }
        Some(error.with_help(
            "the input has no lists; `/` reads each document, and a run with `--allow-empty` \
             takes this for an input without records",
        ))
    }

    /// The paths of the input's lists that have items, apart from those inside records.
    fn other_lists(&self, plan: &Plan, items: &[u64]) -> Vec<String> {
        let mut lists = Vec::new();
        for &at in plan.roots.iter().skip(1) {
            let steps = &plan.transactions[at].steps;
            let has_items = items[at] > 0 || self.rejected.contains_key(&at);
            if has_items && steps.len() > 1 {
                lists.push(Path::absolute(steps.clone()).to_string());
            }
        }
        for (owner, unread) in &self.unread {
            if owner.is_some_and(|at| plan.transactions[at].steps_from_root.len() > 1) {
                continue;
            }
            unread.visit(&mut Vec::new(), &mut |steps, node| {
                if steps.last() == Some(&Step::Each) {
                    lists.push(Path::absolute(steps.to_vec()).to_string());
                } else if node.has_members() && node.is_keyed(steps.is_empty()) {
                    lists.push(Path::absolute([steps, &[Step::Members]].concat()).to_string());
                }
            });
        }
        lists
    }
}
