//! Decides which lists become top-level transactions, and what is left for `document`.

use super::proposer::{Proposer, Trail};
use super::shapes::{rows, tree};
use crate::base::error::Result;
use crate::path::{Base, Meta, Path, Step, missing_entry};
use crate::profile::{Profile, Summary};
use crate::project::names::Taken;
use crate::project::{Field, Project, Transaction};

/// The keys that services put their records under, the likeliest first.
const WRAPPERS: [&str; 22] = [
    "result",
    "results",
    "data",
    "value",
    "values",
    "records",
    "entries",
    "rows",
    "list",
    "elements",
    "objects",
    "nodes",
    "children",
    "resources",
    "objectlist",
    "entities",
    "events",
    "logs",
    "messages",
    "entity",
    "documents",
    "items",
];

/// Parts of the keys that describe a page or a response, as opposed to a thing.
const PAGING_WORDS: [&str; 18] = [
    "page",
    "paging",
    "pagination",
    "total",
    "count",
    "next",
    "prev",
    "cursor",
    "offset",
    "limit",
    "more",
    "link",
    "odata",
    "startat",
    "maxresults",
    "islast",
    "skip",
    "continuation",
];
const RESPONSE_KEYS: [&str; 8] =
    ["status", "ok", "success", "message", "object", "kind", "error", "took"];

/// A list of plain values is the main table only if it is long: short ones describe the document.
const LONG_LIST: u64 = 1000;

/// A list that could be the entry point.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub steps: Vec<Step>,
    pub records: u64,
    bytes: u64,
    holds_records: bool,
}

impl Candidate {
    fn of(list: &Summary, steps: &[Step], step: Step) -> Candidate {
        let item = if step == Step::Members { list.member() } else { list.item() };
        let holds_records = item.has_members() || item.has_items();
        Candidate {
            steps: [steps, &[step]].concat(),
            records: item.count(),
            bytes: list.bytes,
            holds_records,
        }
    }

    /// The steps to the list itself.
    fn list(&self) -> &[Step] {
        &self.steps[..self.steps.len() - 1]
    }

    fn wrapper_rank(&self) -> Option<usize> {
        let key = self.list().last()?.as_key()?;
        WRAPPERS.iter().position(|name| key.eq_ignore_ascii_case(name))
    }
}

/// Every list in the sample, nested ones too, the largest first.
pub fn candidates(profile: &Profile, settings: &Project) -> Vec<Candidate> {
    fn gather(proposer: &Proposer, node: &Summary, steps: &[Step], all: &mut Vec<Candidate>) {
        for list in proposer.lists(node, steps) {
            let item = node.follow(&list.steps[steps.len()..]);
            let inner = list.steps.clone();
            all.push(list);
            item.filter(|_| inner.len() < 12).inspect(|item| gather(proposer, item, &inner, all));
        }
    }
    let mut all = Vec::new();
    gather(&Proposer::new(settings), &profile.root, &[], &mut all);
    all.sort_by_key(|list| std::cmp::Reverse((list.holds_records, list.bytes)));
    all
}

impl Proposer<'_> {
    pub(super) fn whole_document(&self, profile: &Profile) -> Vec<Transaction> {
        let root = &profile.root;
        if profile.documents() > profile.inputs && rows::are_rows(root) {
            let mut one_list = Summary::default();
            one_list.arrays = profile.inputs;
            let mut found = self.rows(&one_list, root, &[], &one_list, 0, true);
            found.path = Path { base: Base::Document, ..Path::default() };
            self.link(&mut found, true, false);
            return vec![found];
        }
        let mut lists = self.lists(root, &[]);
        let best =
            best_of(&lists).map(|best| lists.remove(best)).or_else(|| self.awaited_list(root));
        let Some(best) = best.filter(|best| !self.documents_are_records(profile, best, &lists))
        else {
            return vec![self.each_document(root)];
        };
        lists.insert(0, best);
        let (mut found, mut loose) = self.top_level(root, &lists);
        if self.is_flat() {
            found[0]
                .fields
                .extend(loose.fields.into_iter().map(|field| Field { relative: false, ..field }));
            self.link(&mut found[0], true, false);
        } else if !loose.fields.is_empty() {
            loose.name = "document".to_owned();
            found.push(loose);
            // However few documents the sample has, a later run may have many.
            for transaction in &mut found {
                link_to_document(transaction);
            }
        }
        found
    }

    /// The transactions for the lists in `root`, and a nameless one for the loose values.
    pub fn outside_records(&self, root: &Summary) -> (Vec<Transaction>, Transaction) {
        self.top_level(root, &self.lists(root, &[]))
    }

    fn top_level(&self, root: &Summary, lists: &[Candidate]) -> (Vec<Transaction>, Transaction) {
        let transaction = |list: &Candidate| match list.list() {
            [] if list.steps == [Step::Each] => Some(self.each_document(root)),
            steps => Some(self.list(root.follow(steps)?.as_ref(), &list.steps, root, 0, true)),
        };
        let taken: Vec<_> = lists.iter().map(|list| list.list().to_vec()).collect();
        let mut trail = Trail { taken: &taken, ..Trail::new(root, &[]) };
        let mut loose = Transaction::new("", Path::absolute(Vec::new()));
        if is_envelope(root) {
            loose.path.base = Base::Document;
            self.spread_each(root.positions(), &mut trail, &mut loose);
            for field in &mut loose.fields {
                let keys: Vec<_> =
                    field.path.steps.iter().filter_map(Step::as_key).map(str::to_owned).collect();
                field.name = self.options.name(&keys);
            }
        } else {
            self.spread(root, &mut trail, &mut loose);
        }
        Taken::default().settle_columns(&mut loose);
        (lists.iter().filter_map(transaction).collect(), loose)
    }

    /// The entry point `/`.
    fn each_document(&self, root: &Summary) -> Transaction {
        let found = self.list(root, &[Step::Each], &Summary::default(), 0, true);
        Transaction { path: Path::absolute(Vec::new()), ..found }
    }

    fn documents_are_records(
        &self,
        profile: &Profile,
        best: &Candidate,
        others: &[Candidate],
    ) -> bool {
        let root = &profile.root;
        let may_be_empty =
            || root.follow(best.list()).is_some_and(|list| list.arrays < profile.documents());
        // With one list, the loose values can be repeated on its rows without holding the document.
        let needs_document =
            self.is_flat() && (!others.is_empty() || profile.is_series() || may_be_empty());
        best.steps == [Step::Each]
            || needs_document
            || (profile.is_series() && !is_page(root, best))
            || tree::find(root, &[]).is_some_and(|inner| inner == best.steps)
    }

    /// The outermost lists in `node`, which `steps` lead to.
    fn lists(&self, node: &Summary, steps: &[Step]) -> Vec<Candidate> {
        let inner = |node, step| self.lists(node, &[steps, &[step]].concat());
        if !self.is_wanted(steps) || self.keeps_json(steps) || rows::are_coordinates(node, steps) {
            Vec::new()
        } else if steps.is_empty() && is_envelope(node) {
            node.positions()
                .iter()
                .enumerate()
                .flat_map(|(at, node)| inner(node, Step::Position(at + 1)))
                .collect()
        } else if node.has_items() {
            vec![Candidate::of(node, steps, Step::Each)]
        } else if node.stats.values() == 0
            && self.is_keyed(node, steps, steps.last().is_none_or(Step::is_list))
        {
            vec![Candidate::of(node, steps, Step::Members)]
        } else {
            node.fields().flat_map(|(key, node)| inner(node, Step::key(key))).collect()
        }
    }

    /// In a page that happens to be empty, the list where the records will be.
    fn awaited_list(&self, root: &Summary) -> Option<Candidate> {
        let empty = root.fields().filter(|(_, node)| {
            node.arrays > 0 && node.arrays == node.count() && !node.has_items()
        });
        let mut lists = empty.map(|(key, node)| Candidate::of(node, &[Step::key(key)], Step::Each));
        lists.find(|list| {
            self.is_wanted(list.list()) && is_envelope_beside(root, list, &RESPONSE_KEYS)
        })
    }

    /// The transaction at `entry`, and the paths of everything beside it.
    pub(super) fn under_entry(
        &self,
        profile: &Profile,
        entry: &Path,
    ) -> Result<(Transaction, Vec<Vec<Step>>)> {
        let root = &profile.root;
        let mut steps = Path::absolute(entry.steps.clone()).list_steps();
        let found =
            root.follow(&steps[..steps.len() - 1]).filter(|_| root.follow(&steps).is_some());
        let Some(list) = found else {
            let known = candidates(profile, self.project)
                .into_iter()
                .map(|it| Path::absolute(it.steps).to_string());
            return Err(missing_entry(&Path::absolute(entry.steps.clone()), known.collect()));
        };
        if entry.base == Base::Document {
            let mut found = self.items(root, &[]);
            self.link(&mut found, true, false);
            return Ok((Transaction { path: entry.clone(), ..found }, Vec::new()));
        }
        if entry.steps.last().is_some_and(|it| it.as_key().is_some())
            && !list.has_items()
            && self.is_keyed(&list, &entry.steps, false)
        {
            steps = [&entry.steps[..], &[Step::Members]].concat();
        }
        let transaction = match steps.last() {
            _ if entry.steps.is_empty() => self.each_document(root),
            Some(Step::Position(_)) => {
                let mut found = self.items(&root.follow(&steps).unwrap_or_default(), &steps);
                found.fields.splice(0..0, self.outer_keys(&steps, 0));
                self.link(&mut found, true, false);
                Transaction { path: Path::absolute(steps.clone()), ..found }
            }
            _ => self.list(&list, &steps, root, 0, true),
        };
        let mut beside = Vec::new();
        for (depth, step) in steps.iter().enumerate() {
            let Some(node) = root.follow(&steps[..depth]) else { break };
            let others: Vec<_> = match step {
                Step::Key(_) | Step::Either(_) => node
                    .fields()
                    .filter(|(key, _)| !step.takes_key(key.as_bytes()))
                    .map(|(key, _)| Step::key(key))
                    .collect(),
                Step::Position(own) => (1..=node.longest.min(LONG_LIST) as usize)
                    .filter(|it| it != own)
                    .map(Step::Position)
                    .collect(),
                Step::Filter(filter) => vec![Step::Filter(Box::new(crate::path::Filter {
                    negated: !filter.negated,
                    ..(**filter).clone()
                }))],
                _ => Vec::new(),
            };
            beside.extend(others.into_iter().map(|other| [&steps[..depth], &[other]].concat()));
        }
        Ok((transaction, beside))
    }
}

/// Gives a top-level transaction its `_document` field.
pub fn link_to_document(transaction: &mut Transaction) {
    if transaction.fields.iter().any(|field| field.is(Meta::Document)) {
        return;
    }
    let mut link = Field::link(Meta::Document);
    link.name = Taken::of(transaction.fields.iter().map(|field| &field.name)).take_like(&link.name);
    let after_id = transaction.fields.iter().take_while(|field| field.is(Meta::Id)).count();
    transaction.fields.insert(after_id, link);
}

/// The largest list; among those of at least half its size, the best name, then the shallowest.
fn best_of(lists: &[Candidate]) -> Option<usize> {
    let any_records = lists.iter().any(|list| list.holds_records);
    let qualifies = |list: &Candidate| {
        list.holds_records || (!any_records && (list.records > LONG_LIST || list.list().is_empty()))
    };
    let largest = lists.iter().filter(|list| qualifies(list)).map(|list| list.bytes).max()?;
    let close =
        lists.iter().enumerate().filter(|(_, list)| qualifies(list) && list.bytes * 2 >= largest);
    let rank = |list: &Candidate| {
        (list.wrapper_rank().unwrap_or(usize::MAX), list.steps.len(), std::cmp::Reverse(list.bytes))
    };
    close.min_by_key(|(_, list)| rank(list)).map(|(at, _)| at)
}

/// Whether a root array is a few different things, such as a paging object and then the records.
fn is_envelope(root: &Summary) -> bool {
    let holds_records =
        |it: &Summary| !it.has_members() && it.has_items() && it.item().has_members();
    root.positions().iter().any(holds_records)
        && root.positions().iter().any(|it| it.arrays == 0)
        && root.objects == 0
}

fn is_page(root: &Summary, list: &Candidate) -> bool {
    let in_most = root.follow(list.list()).is_some_and(|node| node.count() * 2 > root.count());
    in_most
        && (list.wrapper_rank().is_some_and(|rank| WRAPPERS[rank] != "items")
            || is_envelope(root)
            || is_envelope_beside(root, list, &[]))
}

/// Whether nothing stands beside the list but counts, paging keys and those in `also`.
fn is_envelope_beside(root: &Summary, list: &Candidate, also: &[&str]) -> bool {
    let is_paging = |key: &str| {
        let key = key.to_lowercase();
        let is_thing = ["account", "country", "county", "discount", "homepage", "subtotal"]
            .iter()
            .any(|word| key.contains(word));
        key == "meta"
            || also.contains(&&*key)
            || (!is_thing && PAGING_WORDS.iter().any(|word| key.contains(word)))
    };
    list.list().iter().enumerate().all(|(depth, step)| {
        let node = root.follow(&list.steps[..depth]).unwrap_or_default();
        node.fields().all(|(key, _)| step.as_key() == Some(key) || is_paging(key))
    })
}
