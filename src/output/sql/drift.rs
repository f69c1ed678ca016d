//! Where earlier rows stay, each path must go where it went before. Otherwise a column would hold
//! two things, or one thing would be in two columns, and nothing would show it.

use foldhash::{HashMap, HashSet};

use super::catalog::Catalog;
use super::claim::Claim;
use crate::base::error::{Error, Result};
use crate::output::job::{Job, JobColumn, JobTable};

const OR_ADOPT: &str = "or run once with `--adopt` to go on as things are";

/// `filled` has the names of the columns of each table that has rows.
pub fn check(
    claim: &Claim,
    catalog: &Catalog,
    filled: &HashMap<String, Vec<String>>,
) -> Result<()> {
    // A job whose tables all have new names shares none with its earlier self.
    let renamed =
        claim.ledger.jobs.iter().map(|(job, _)| job).find(|job| claim.run.has_same_source(job));
    let earlier = renamed.filter(|_| !claim.is_recorded).unwrap_or(&claim.earlier);
    let (before, now) = (places(earlier), places(&claim.run));
    for table in &claim.run.tables {
        let old_table = earlier.table(&table.name);
        let old_columns: HashMap<_, _> =
            old_table.iter().flat_map(|it| &it.columns).map(|it| (&it.name, it)).collect();
        let doubtful = filled.get(&table.name).map(|existing| suffix_families(table, existing));
        for column in &table.columns {
            let old = old_columns.get(&column.name);
            let held = old.map_or(&[][..], |old| old.held_paths());
            for path in column.held_paths().iter().filter(|path| !held.contains(path)) {
                let left = before.get(path).into_iter().flatten().find(|place| {
                    let is_written = !claim.is_partial || claim.run.table(place.0).is_some();
                    is_written && filled.contains_key(place.0) && !now[path].contains(place)
                });
                if let Some(&(old_table, old_column)) = left {
                    return Err(moved(
                        claim,
                        catalog,
                        path,
                        (old_table, old_column),
                        (&table.name, &column.name),
                    ));
                }
            }
            match (old, &doubtful) {
                (Some(old), Some(_)) => check_same_path(table, old, column)?,
                (None, Some(doubtful)) if doubtful.contains(&column.name.to_lowercase()) => {
                    return Err(Error::new(format!(
                        "nothing records whether the column `{}` of `{}` holds `{}`: the table has names that differ only by a suffix, and those were given in the order of the keys",
                        column.name,
                        table.name,
                        column.paths.join("|")
                    ))
                    .with_help("look at its rows, swap the columns' names if they are the wrong way round, and run once with `--adopt`"));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// The tables and columns that hold each path.
fn places(job: &Job) -> HashMap<&String, Vec<(&String, &String)>> {
    let mut places: HashMap<_, Vec<_>> = HashMap::default();
    for table in &job.tables {
        for column in &table.columns {
            for path in column.held_paths() {
                places.entry(path).or_default().push((&table.name, &column.name));
            }
        }
    }
    places
}

/// `old` and `new` are each a table and a column.
fn moved(
    claim: &Claim,
    catalog: &Catalog,
    path: &str,
    old: (&String, &String),
    new: (&String, &String),
) -> Error {
    let (table, quoted) = (catalog.reference(old.0), |name: &str| catalog.dialect.quote(name));
    let in_run = claim.run.table(old.0);
    let is_loose = |job: &Job, name: &str| job.table(name).is_some_and(|table| table.is_loose);
    // A rename helps only where the old name is free to go.
    let rename = if old.0 == new.0 && in_run.is_some_and(|it| it.column(old.1).is_none()) {
        Some(format!("ALTER TABLE {table} RENAME COLUMN {} TO {};", quoted(old.1), quoted(new.1)))
    } else if in_run.is_none()
        && !catalog.has(new.0)
        && is_loose(&claim.earlier, old.0) == is_loose(&claim.run, new.0)
    {
        Some(format!("ALTER TABLE {table} RENAME TO {};", quoted(new.0)))
    } else {
        None
    };
    let rename =
        rename.map(|sql| format!("if it is only a new name, tell the database: {sql} or else "));
    Error::new(format!(
        "`{path}` is in the column `{}` of `{}`, and this run would put it in `{}` of `{}`",
        old.1, old.0, new.1, new.0
    ))
    .with_help(format!(
        "{}map it as before in a project, load all records again with `--mode replace`, {OR_ADOPT}",
        rename.unwrap_or_default()
    ))
}

fn check_same_path(table: &JobTable, old: &JobColumn, new: &JobColumn) -> Result<()> {
    let (held, coming) = (old.held_paths(), new.held_paths());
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
    .with_help(format!("give that field another name in a project; {OR_ADOPT}")))
}

/// The existing columns, in lower case, that are a name such as `id` or that name with a suffix
/// such as `id_2`, where the table has both or is about to.
fn suffix_families(table: &JobTable, existing: &[String]) -> HashSet<String> {
    let existing: HashSet<_> = existing.iter().map(|name| name.to_lowercase()).collect();
    let own: HashMap<_, _> = table.columns.iter().map(|it| (it.name.to_lowercase(), it)).collect();
    let mut doubtful = HashSet::default();
    for name in existing.iter().chain(own.keys()) {
        let Some((stem, number)) = name.rsplit_once('_') else { continue };
        let is_suffix = number.parse::<u32>().is_ok_and(|number| number > 1);
        // The number may be the key's own, or a position.
        let is_in_path = own.get(name).is_some_and(|column| {
            column.paths.iter().any(|path| path.trim_end_matches([']', '"']).ends_with(number))
        });
        if is_suffix && !is_in_path && (existing.contains(stem) || own.contains_key(stem)) {
            doubtful.extend([name.clone(), stem.to_owned()]);
        }
    }
    // A link always kept its name.
    doubtful.retain(|name| {
        existing.contains(name)
            && own.get(name).is_some_and(|it| it.meta.is_none() && !it.paths.is_empty())
    });
    doubtful
}
