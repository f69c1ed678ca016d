//! Names tables after their keys; those that clash take the shortest distinguishing end of their path.

use foldhash::HashMap;

use super::Proposer;
use crate::path::Step;
use crate::project::Transaction;
use crate::project::names::Taken;

impl Proposer<'_> {
    /// Names the nameless among `transactions`, whose parent's items are at `steps`.
    pub fn name_tables(
        &self,
        transactions: &mut [Transaction],
        steps: &[Step],
        stem: &str,
        taken: &mut Taken,
    ) {
        let mut paths = Vec::new();
        for transaction in transactions.iter() {
            collect(transaction, steps, stem, &mut paths);
        }
        let name = |path: &Naming| self.options.name(&path.words[path.words.len() - path.used..]);
        loop {
            let mut users: HashMap<String, usize> = HashMap::default();
            for path in &paths {
                *users.entry(name(path).to_lowercase()).or_default() += 1;
            }
            let mut any_longer = false;
            for path in &mut paths {
                let clashes = users[&name(path).to_lowercase()] > 1 || taken.has(&name(path));
                if clashes && path.used < path.words.len() {
                    path.used += 1;
                    any_longer = true;
                }
            }
            if !any_longer {
                break;
            }
        }
        let mut names: Vec<_> = paths.iter().map(name).collect();
        taken.settle_by_path(paths.into_iter().map(|path| path.steps).zip(&mut names).collect());
        let mut names = names.into_iter();
        for transaction in transactions {
            transaction.visit_mut(&mut |it| it.name = names.next().unwrap_or_default());
        }
    }
}

/// A transaction on its way to a name.
struct Naming {
    steps: Vec<Step>,
    /// The last `used` of these make the name.
    words: Vec<String>,
    used: usize,
}

fn collect(transaction: &Transaction, parent: &[Step], stem: &str, paths: &mut Vec<Naming>) {
    let steps = [parent, &transaction.path.steps].concat();
    let mut parts: Vec<_> = steps.iter().filter_map(Step::as_key).map(str::to_owned).collect();
    if parts.is_empty() {
        parts.push(stem.to_owned());
    }
    // A list directly inside an item has no key of its own.
    let bare = steps
        .iter()
        .rev()
        .take_while(|step| step.as_key().is_none())
        .filter(|step| matches!(step, Step::Each | Step::Members));
    let levels = bare.count();
    let mut used = 1;
    if levels > 1 && transaction.path.steps.iter().all(Step::is_list) && !parent.is_empty() {
        parts.push(if levels == 2 { "item".to_owned() } else { format!("item{}", levels - 1) });
        used = 2;
    }
    if !transaction.name.is_empty() {
        (parts, used) = (vec![transaction.name.clone()], 1);
    }
    paths.push(Naming { steps: steps.clone(), words: parts, used });
    let own = if steps.is_empty() { vec![Step::Each] } else { steps };
    transaction.children.iter().for_each(|child| collect(child, &own, stem, paths));
}
