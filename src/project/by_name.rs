//! For callers that have a transaction's name and no id: a command line, a project that names
//! another as its source, and detection while it builds a project that nothing else can see.

use super::{Edit, Project, Transaction};
use crate::path::Step;

impl Project {
    pub(crate) fn transaction(&self, name: &str) -> Option<&Transaction> {
        self.all_transactions().find(|transaction| transaction.name == name)
    }

    pub(crate) fn transaction_mut(&mut self, name: &str) -> Option<&mut Transaction> {
        self.find_mut(self.transaction(name)?.id)
    }

    /// The steps from the document's root to each item of the transaction.
    pub(crate) fn steps_to(&self, name: &str) -> Option<Vec<Step>> {
        self.item_steps(self.transaction(name)?.id)
    }

    /// Gives the name that `child` got.
    pub(crate) fn add_transaction(&mut self, parent: Option<&str>, child: Transaction) -> String {
        let parent = parent.map(|name| self.transaction(name).expect("the parent exists").id);
        let id = child.id;
        self.apply(&[Edit::add_transaction(parent, child)]);
        self.find(id).expect("it was just added").name.clone()
    }
}
