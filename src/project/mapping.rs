//! The tree of transactions, and where each is in the document.

use super::{Project, Transaction};
use crate::path::{Base, Path, Step};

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
