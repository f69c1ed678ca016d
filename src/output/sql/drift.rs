//! Where earlier rows stay, each path must go where it went before. Otherwise a column would hold
//! two things, or one thing would be in two columns, and nothing would show it.

use foldhash::{HashMap, HashSet};

use super::baseline::Baseline;
use crate::base::error::{Error, Remedy, Result};
use crate::output::job::{Job, JobColumn, JobTable};

const OR_ADOPT: &str = "or run once with `--adopt` to go on as things are";

/// A column that holds some path.
#[derive(Clone, Copy, PartialEq)]
struct Holder<'a> {
    table: &'a str,
    column: &'a str,
}

type Holders<'a> = HashMap<&'a String, Vec<Holder<'a>>>;

pub fn check(baseline: &Baseline) -> Result<()> {
    let claim = &baseline.claim;
    let mut earlier = &claim.earlier;
    if !claim.is_recorded()
        && let Some(renamed) = claim.jobs_of_same_source().next()
    {
        earlier = renamed;
    }
    let before = holders(earlier);
    let now = holders(&claim.run);
    for table in &claim.run.tables {
        let old_columns = earlier.table(&table.name).into_iter().flat_map(|old| &old.columns);
        let old_columns: HashMap<_, _> = old_columns.map(|old| (&old.name, old)).collect();
        let doubtful = match baseline.filled_columns(&table.name) {
            Some(existing) => suffix_families(table, existing),
            None => HashSet::default(),
        };
        for column in &table.columns {
            let old = old_columns.get(&column.name);
            for path in column.held_paths() {
                let was_here = old.is_some_and(|old| old.held_paths().contains(path));
                if !was_here && let Some(left) = abandoned(baseline, path, &before, &now) {
                    let new = Holder { table: &table.name, column: &column.name };
                    return Err(moved(baseline, path, left, new));
                }
            }
            match old {
                Some(old) if baseline.is_filled(&table.name) => {
                    check_same_path(table, old, column)?;
                }
                None if doubtful.contains(&column.name.to_lowercase()) => {
                    return Err(unrecorded(table, column));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn holders(job: &Job) -> Holders<'_> {
    let mut holders = Holders::default();
    for table in &job.tables {
        for column in &table.columns {
            let holder = Holder { table: &table.name, column: &column.name };
            for path in column.held_paths() {
                holders.entry(path).or_default().push(holder);
            }
        }
    }
    holders
}

/// A column whose rows have `path`, and in which the run no longer puts it.
fn abandoned<'a>(
    baseline: &Baseline,
    path: &String,
    before: &Holders<'a>,
    now: &Holders<'a>,
) -> Option<Holder<'a>> {
    let claim = &baseline.claim;
    before.get(path)?.iter().copied().find(|old| {
        // A run of one table says nothing about what the others will get.
        let is_judged = !claim.is_partial || claim.run.has_table(old.table);
        is_judged && baseline.is_filled(old.table) && !now[path].contains(old)
    })
}

fn moved(baseline: &Baseline, path: &str, old: Holder, new: Holder) -> Error {
    let rename = match rename_statement(baseline, old, new) {
        Some(sql) => format!("if it is only a new name, tell the database: {sql}; or else "),
        None => String::new(),
    };
    Error::new(format!(
        "`{path}` is in the column `{}` of `{}`, and this run would put it in `{}` of `{}`",
        old.column, old.table, new.column, new.table
    ))
    .offering(Remedy::Adopt, format!(
        "{rename}map it as before in a project, load all records again with `--mode replace`, {OR_ADOPT}"
    ))
}

/// A rename helps only where the old name is free to go.
fn rename_statement(baseline: &Baseline, old: Holder, new: Holder) -> Option<String> {
    let Baseline { claim, catalog, .. } = baseline;
    let dialect = catalog.dialect;
    let table = catalog.reference(old.table);
    let is_loose = |job: &Job, name: &str| job.table(name).is_some_and(|table| table.is_loose);
    let are_alike = is_loose(&claim.earlier, old.table) == is_loose(&claim.run, new.table);
    match claim.run.table(old.table) {
        Some(written) if old.table == new.table && written.column(old.column).is_none() => Some(
            dialect.rename_column(&table, &dialect.quote(old.column), &dialect.quote(new.column)),
        ),
        None if are_alike && !catalog.has(new.table) => {
            Some(dialect.rename_table(&table, &dialect.quote(new.table)))
        }
        _ => None,
    }
}

fn check_same_path(table: &JobTable, old: &JobColumn, new: &JobColumn) -> Result<()> {
    let held = old.held_paths();
    let coming = new.held_paths();
    if held.is_empty() || coming.is_empty() || coming.iter().any(|path| held.contains(path)) {
        return Ok(());
    }
    Err(Error::new(format!(
        "the column `{}` of `{}` holds `{}`, and this run would put `{}` in it",
        new.name,
        table.name,
        old.paths.join("|"),
        new.paths.join("|")
    ))
    .offering(Remedy::Adopt, format!("give that field another name in a project; {OR_ADOPT}")))
}

fn unrecorded(table: &JobTable, column: &JobColumn) -> Error {
    Error::new(format!(
        "nothing records whether the column `{}` of `{}` holds `{}`: the table has names that differ only by a suffix, and those were given in the order of the keys",
        column.name,
        table.name,
        column.paths.join("|")
    ))
    .offering(Remedy::Adopt, "look at its rows, swap the columns' names if they are the wrong way round, and run once with `--adopt`")
}

/// The existing columns, in lower case, that are a name such as `id` or that name with a suffix
/// such as `id_2`, where the table has both or is about to.
fn suffix_families(table: &JobTable, existing: &[String]) -> HashSet<String> {
    let existing: HashSet<_> = existing.iter().map(|name| name.to_lowercase()).collect();
    let written: HashMap<_, _> =
        table.columns.iter().map(|column| (column.name.to_lowercase(), column)).collect();
    let mut doubtful = HashSet::default();
    for name in existing.iter().chain(written.keys()) {
        let Some((stem, number)) = name.rsplit_once('_') else { continue };
        let is_suffix = number.parse::<u32>().is_ok_and(|number| number > 1);
        // The number may be the key's own, or a position.
        let is_in_path = written.get(name).is_some_and(|column| {
            column.paths.iter().any(|path| path.trim_end_matches([']', '"']).ends_with(number))
        });
        if is_suffix && !is_in_path && (existing.contains(stem) || written.contains_key(stem)) {
            doubtful.extend([name.clone(), stem.to_owned()]);
        }
    }
    // A link always kept its name.
    let holds_values = |column: &&JobColumn| column.meta.is_none() && !column.paths.is_empty();
    doubtful.retain(|name| existing.contains(name) && written.get(name).is_some_and(holds_values));
    doubtful
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_a_suffix_told_apart_are_in_doubt() {
        // The run's columns with their paths, the existing columns, and those in doubt.
        let cases = [
            ("id=/id ID_2=/ID", "id id_2", "id id_2"),
            ("id=/id ID_2=/ID", "id", "id"),
            ("id=/id", "id id_2", "id"),
            ("line=/line line_2=/line_2", "line line_2", ""),
            ("v=/v v_2=/v[2]", "v v_2", ""),
            ("id=/id id_1=/ID", "id id_1", ""),
        ];
        for (written, existing, expected) in cases {
            let mut table = JobTable::default();
            for column in written.split(' ') {
                let (name, path) = column.split_once('=').unwrap();
                let paths = vec![path.to_owned()];
                table.columns.push(JobColumn { name: name.into(), paths, ..JobColumn::default() });
            }
            let existing: Vec<_> = existing.split(' ').map(str::to_owned).collect();
            let mut doubtful = Vec::from_iter(suffix_families(&table, &existing));
            doubtful.sort();
            assert_eq!(doubtful.join(" "), expected, "{written}");
        }
    }
}
