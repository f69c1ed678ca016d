//! Documents that are the values of a field in another project.

use std::path::Path;

use super::{Opening, open};
use crate::changes::each_value;
use crate::error::{Error, Result};
use crate::pipeline::Control;
use crate::project::Project;
use crate::source::{Input, Store};

const MOST_DEPTH: usize = 8;

/// Reads the other project's source, but writes no output of its and consumes nothing.
pub fn documents(
    file: &Path,
    transaction: &str,
    field: &str,
    opening: &Opening,
    control: &Control,
) -> Result<Vec<Input>> {
    if opening.depth == MOST_DEPTH {
        return Err(Error::new(format!(
            "{} reads itself, through the projects that are its source",
            file.display()
        )));
    }
    let project = Project::load(file)?;
    let own = project.transaction(transaction).and_then(|it| it.field(field));
    let own = own.ok_or_else(|| {
        Error::new(format!(
            "{} has no field `{field}` in a transaction `{transaction}`",
            file.display()
        ))
    })?;
    let inputs = open(
        &project,
        &Opening { inputs: Vec::new(), depth: opening.depth + 1, ..opening.clone() },
        control,
    )?;
    let (store, mut documents, mut row) = (Store::default(), Vec::new(), 0);
    each_value(&project, transaction, own, &inputs, control, |text, _| {
        row += 1;
        let name = || format!("{}: {transaction}.{field}, row {row}", file.display());
        documents.extend(
            text.filter(|text| !text.trim().is_empty())
                .map(|text| store.put(&name(), &mut text.as_bytes())),
        );
    })?;
    if documents.is_empty() {
        return Err(Error::new(format!(
            "the field `{field}` of `{transaction}` in {} has no values",
            file.display()
        )));
    }
    documents.into_iter().collect()
}
