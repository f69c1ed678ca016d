//! What the toolbar and the grid say of the review's changes before it is opened.

use std::sync::Arc;

use foldhash::HashMap;

use super::tried::Tried;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::secrets::Secrets;
use crate::changes::{self, Change};
use crate::path::Path;
use crate::project::OnNewField;
use crate::project::{Project, TransactionIndex};
use crate::run::Prepared;
use crate::source::Inputs;

/// The default is that of a project which fits its sample.
#[derive(Default)]
pub struct Comparison {
    pub listed: usize,
    /// Whether confirming the review as it opens would change the project.
    pub has_effect: bool,
    /// The path that probably took the place of a field's, by transaction and field.
    renamed: HashMap<(TransactionIndex, usize), Path>,
    /// The dry run with what `on_new_field: Add` gives the project, if that is anything.
    pub(super) with_additions: Option<Tried>,
}

impl Comparison {
    pub(super) fn read(
        project: &Project,
        inputs: &Inputs,
        secrets: &Secrets,
        control: &Control,
    ) -> Result<Self> {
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
        let listed = changes.len();
        let additions = Prepared::additions(project, changes);
        let mut with_additions = None;
        if project.on_new_field == OnNewField::Add && !additions.is_empty() {
            let grown = Arc::new(changes::applied(project, &additions));
            with_additions = Some(Tried::read(&grown, inputs, secrets, control, &|_| {})?);
        }
        Ok(Comparison { listed, has_effect, renamed, with_additions })
    }

    pub(super) fn new_path_of(&self, transaction: TransactionIndex, field: usize) -> Option<&Path> {
        self.renamed.get(&(transaction, field))
    }
}
