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
        let name =
            |(parts, used): &(Vec<String>, usize)| self.options.name(&parts[parts.len() - used..]);
        loop {
            let mut users: HashMap<String, usize> = HashMap::default();
            paths.iter().for_each(|path| *users.entry(name(path).to_lowercase()).or_default() += 1);
            let clashes = |path: &(Vec<String>, usize)| {
                users[&name(path).to_lowercase()] > 1 || taken.has(&name(path))
            };
            let longer = paths.iter_mut().filter(|path| path.1 < path.0.len() && clashes(path));
            if longer.map(|path| path.1 += 1).count() == 0 {
                break;
            }
        }
        let mut names: Vec<_> = paths.iter().map(name).collect();
        taken.settle(&mut names);
        let mut names = names.into_iter();
        for transaction in transactions {
            transaction.visit_mut(&mut |it| it.name = names.next().unwrap_or_default());
        }
    }
}

/// For each transaction, the words of its path and how many of the last make its name.
fn collect(
    transaction: &Transaction,
    parent: &[Step],
    stem: &str,
    paths: &mut Vec<(Vec<String>, usize)>,
) {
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
    paths.push(if transaction.name.is_empty() {
        (parts, used)
    } else {
        (vec![transaction.name.clone()], 1)
    });
    let own = if steps.is_empty() { vec![Step::Each] } else { steps };
    transaction.children.iter().for_each(|child| collect(child, &own, stem, paths));
}
