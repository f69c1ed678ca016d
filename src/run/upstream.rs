//! Documents that are the values of a field in another project.

use std::path::Path;

use super::{Opening, open};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::words::quoted;
use crate::changes::each_value;
use crate::project::{Project, Reading};
use crate::source::{Inputs, Rejected, Store};

const MOST_DEPTH: usize = 8;

/// Reads the other project's source, but writes no output of its and consumes nothing.
pub fn inputs(
    file: &Path,
    transaction: &str,
    field: &str,
    reading: &Reading,
    opening: &Opening,
    control: &Control,
) -> Result<Inputs> {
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
    let (dry_run, rejected_lines) =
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
    let documents = Inputs::listed(documents.into_iter().collect::<Result<_>>()?, reading);
    let mut documents = documents.made_from([inputs.files(), vec![file.to_owned()]].concat());
    // The dry run counts what was rejected further up too.
    documents.rejected = Rejected {
        lines: [inputs.rejected.lines, marked(&rejected_lines, file)].concat(),
        count: dry_run.findings.rejected_records,
        first: dry_run.findings.first_reject,
    };
    Ok(documents)
}

/// Each line with the project whose source it is from, since a replay here must not take it for
/// one of this project's own documents.
fn marked(lines: &[u8], project: &Path) -> Vec<u8> {
    let mark = format!(",\"upstream\":{}}}\n", quoted(&project.display().to_string()));
    let mut marked = Vec::new();
    for line in lines.split_inclusive(|byte| *byte == b'\n') {
        marked.extend_from_slice(line.strip_suffix(b"}\n").expect("each line is an object"));
        marked.extend_from_slice(mark.as_bytes());
    }
    marked
}
