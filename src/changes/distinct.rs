//! The different values of one path, counted by the engine itself.

use foldhash::HashMap;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::drive::DryRun;
use crate::path::Pattern;
use crate::project::{Field, Project, Transaction};
use crate::source::Inputs;
use crate::value::{Stats, Type, as_text, float};

/// Counting stops here, to bound memory.
const MOST_VALUES: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Distinct {
    /// In the order first seen, with the most times that each occurs under one parent.
    pub values: Vec<(String, u64)>,
    /// Whether there are more than `values` lists.
    pub more: bool,
    pub least: Option<String>,
    pub greatest: Option<String>,
    pub stats: Stats,
    pub nulls: u64,
}

/// The values of `field`, read in each item of the transaction `name`.
pub fn distinct(
    project: &Project,
    name: &str,
    field: &Field,
    inputs: &Inputs,
    control: &Control,
) -> Result<Distinct> {
    let mut found = Distinct::default();
    // For each value, its place in the list, and its last parent with how often it came there.
    let mut seen: HashMap<String, (usize, u64, u64)> = HashMap::default();
    let is_less = |one: &str, other: &str| match (float(one.as_bytes()), float(other.as_bytes())) {
        (Some(one), Some(other)) if field.ty.is_numeric() => one < other,
        _ => one < other,
    };
    let (dry_run, _) = each_value(project, name, field, inputs, control, |text, parent| {
        let Some(text) = text else { return found.nulls += 1 };
        if found.least.as_deref().is_none_or(|least| is_less(text, least)) {
            found.least = Some(text.to_owned());
        }
        if found.greatest.as_deref().is_none_or(|greatest| is_less(greatest, text)) {
            found.greatest = Some(text.to_owned());
        }
        if let Some((at, last_parent, times)) = seen.get_mut(text) {
            (*times, *last_parent) = (if *last_parent == parent { *times + 1 } else { 1 }, parent);
            found.values[*at].1 = found.values[*at].1.max(*times);
        } else if seen.len() < MOST_VALUES && text.len() <= 1000 {
            seen.insert(text.to_owned(), (found.values.len(), parent, 1));
            found.values.push((text.to_owned(), 1));
        } else {
            found.more = true;
        }
    })?;
    let stats = dry_run.fields.last().map(|fields| fields[0].stats.clone()).unwrap_or_default();
    Ok(Distinct { stats, ..found })
}

/// Gives `visit` the field's value in each item, with the number of the item's parent.
/// Returns the dry run of that field, and the lines for a rejects file of what was not JSON.
pub fn each_value(
    project: &Project,
    name: &str,
    field: &Field,
    inputs: &Inputs,
    control: &Control,
    mut visit: impl FnMut(Option<&str>, u64) + Send,
) -> Result<(DryRun, Vec<u8>)> {
    let probe = probe(project, name, field)
        .ok_or_else(|| Error::new(format!("there is no transaction `{name}`")))?;
    let mut rejected_lines = Vec::new();
    let dry_run = DryRun::take(&probe, inputs, 0, control, |progress| {
        rejected_lines.extend(progress.batch.rejected_lines());
        let (batch, last) = (progress.batch, progress.tables.len() - 1);
        for (cells, link) in batch.rows(last).zip(&batch.tables[last].links) {
            let parent =
                last.checked_sub(1).map_or(0, |outer| batch.before[outer] + u64::from(link.parent));
            visit(batch.cell(cells[0]).map(as_text), parent);
        }
        true
    })?;
    Ok((dry_run, rejected_lines))
}

/// A project of only the transaction and those above it, with `field` as its one column.
fn probe(project: &Project, name: &str, field: &Field) -> Option<Project> {
    let bare = |from: &Transaction, field: Field, children| Transaction {
        fields: vec![field],
        children,
        hoisted: Vec::new(),
        repeats_parent: false,
        ..from.clone()
    };
    let ty = if field.ty == Type::Json { Type::Json } else { Type::Text };
    let field = Field { ty, format: None, key: false, required: false, ..field.clone() };
    let mut inner = bare(project.transaction(name)?, field, Vec::new());
    while let Some(parent) = project.parent_of(&inner.name) {
        inner = bare(parent, Field::link(crate::path::Meta::Id), vec![inner]);
    }
    Some(Project {
        transactions: vec![inner],
        ignore: vec![Pattern::covering(&[])],
        ..project.clone()
    })
}
