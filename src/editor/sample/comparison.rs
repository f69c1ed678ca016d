//! What the toolbar and the grid say of the review's changes before it is opened.

use foldhash::HashMap;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::changes::{self, Change};
use crate::path::Path;
use crate::project::{Project, TransactionIndex};
use crate::source::Inputs;

/// The default is that of a project which fits its sample.
#[derive(Default)]
pub struct Comparison {
    pub listed: usize,
    /// Whether confirming the review as it opens would change the project.
    pub has_effect: bool,
    /// The path that probably took the place of a field's, by transaction and field.
    renamed: HashMap<(TransactionIndex, usize), Path>,
}

impl Comparison {
    pub(super) fn read(project: &Project, inputs: &Inputs, control: &Control) -> Result<Self> {
        let changes = changes::refresh(project, inputs, control)?;
        let new_paths: HashMap<_, _> = changes
            .iter()
            .filter_map(|change| Some(((change.owner?, &change.path), change.renamed_to()?)))
            .collect();
        let mut renamed = HashMap::default();
        for (number, transaction) in project.indexed_transactions() {
            for (index, field) in transaction.fields.iter().enumerate() {
                if let Some(&new) = new_paths.get(&(transaction.id, &field.path)) {
                    renamed.insert((number, index), new.clone());
                }
            }
        }
        let has_effect = changes.iter().any(Change::is_effective);
        Ok(Comparison { listed: changes.len(), has_effect, renamed })
    }

    pub(super) fn new_path_of(&self, transaction: TransactionIndex, field: usize) -> Option<&Path> {
        self.renamed.get(&(transaction, field))
    }
}
