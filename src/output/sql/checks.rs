//! Refuses a load after which rows would be lost unasked, or joined to the wrong rows.

use super::load::Load;
use crate::base::error::{Error, Result};
use crate::output::sql::catalog::Database;
use crate::output::sql::drift;
use crate::path::Meta;
use crate::project::{Field, Mode};

impl Load {
    pub(super) fn check(&self, database: &mut impl Database) -> Result<()> {
        self.check_orphans(database)?;
        if !self.adopts {
            self.check_lone_table(database)?;
            self.check_link_names()?;
        }
        let with_rows: Vec<_> = (0..self.tables.len())
            .filter(|at| self.filled.contains_key(&self.tables[*at].name))
            .collect();
        if self.mode.is_none() {
            let absent = self.claim.absent.iter().filter(|_| !self.claim.is_partial);
            let mut all = self.claim.run.tables.iter().chain(absent);
            return match all.find(|table| self.filled.contains_key(&table.name)) {
                None => Ok(()),
                Some(table) => Err(Error::new(format!("the table `{}` has rows", table.name))
                    .with_help("say what becomes of them: `--mode replace`, `append` or `merge`")),
            };
        }
        if self.keeps_rows() && !self.adopts {
            drift::check(&self.claim, &self.catalog, &self.filled)?;
        }
        for &at in &with_rows {
            let own = &self.tables[at];
            if own.table.parent.is_some()
                && own.parent.is_none()
                && own.table.column_of(Meta::Parent).is_some()
            {
                return Err(Error::new(format!(
                    "`{}` cannot be loaded again without its parent, since its links would be wrong",
                    own.name
                )));
            }
            if self.keeps_rows() {
                self.check_joins(at)?;
            }
            if self.merges() && own.parent.is_none() {
                self.check_keys(database, at)?;
            }
        }
        if self.mode != Some(Mode::Append) && !with_rows.is_empty() {
            self.check_referrers(database)?;
            if self.may_have_strays() && !self.adopts {
                self.check_strays(database)?;
            }
        }
        Ok(())
    }

    /// A main table that is made anew would number its rows as the dropped one did.
    fn check_orphans(&self, database: &mut impl Database) -> Result<()> {
        let (claim, catalog) = (&self.claim, &self.catalog);
        for orphan in claim.ledger.orphans.iter().filter(|it| claim.run.table(&it.name).is_none()) {
            let joined = match (&orphan.parent, &orphan.link) {
                (Some(parent), Some((link, _))) => {
                    // A foreign key follows a table that was renamed away.
                    let parent = catalog.linked_table(&orphan.name, link).unwrap_or(parent);
                    claim.run.table(parent)
                }
                _ => orphan.column_of(Meta::Document).and(claim.run.tables.first()),
            };
            if let Some(table) = joined.filter(|table| !catalog.has(&table.name))
                && catalog.has_rows(database, &orphan.name)?
            {
                return Err(Error::new(format!(
                    "the rows of `{}` belong to an earlier `{}`, and would join to those of this run",
                    orphan.name, table.name
                ))
                .with_help("drop or empty that table too"));
            }
        }
        Ok(())
    }

    /// The first rows of a table that is written alone get numbers that its parent or its children
    /// may have from another input.
    fn check_lone_table(&self, database: &mut impl Database) -> Result<()> {
        let [own] = &self.claim.run.tables[..] else { return Ok(()) };
        if !self.claim.is_partial || self.filled.contains_key(&own.name) {
            return Ok(());
        }
        let parent = own.column_of(Meta::Parent).and(own.parent.as_ref());
        let children = self.claim.absent.iter().filter(|table| {
            table.parent.as_ref() == Some(&own.name) && table.column_of(Meta::Parent).is_some()
        });
        for other in children.map(|table| &table.name).chain(parent) {
            if self.catalog.has_rows(database, other)? {
                return Err(Error::new(format!(
                    "`{other}` has rows of another run, to which those of `{}` would be joined",
                    own.name
                ))
                .with_help("write all tables in one run; if that run had the same input, run once with `--adopt`"));
            }
        }
        Ok(())
    }

    /// A key such as `_id` keeps its name only on nights when no link needs it.
    fn check_link_names(&self) -> Result<()> {
        for table in &self.claim.run.tables {
            let Some(old) = self.claim.earlier.table(&table.name) else { continue };
            let Some(link) = old.column_of(Meta::Id) else { continue };
            if let Some(column) = table.column(&link.name).filter(|it| it.meta.is_none()) {
                return Err(Error::new(format!(
                    "the column `{}` of `{}` numbers its rows, and this run would put `{}` in it",
                    link.name,
                    table.name,
                    column.paths.join("|")
                ))
                .with_help("a saved project gives the same columns every night; or run once with `--adopt`"));
            }
        }
        Ok(())
    }

    /// Rows from before a Key had its column would stay beside their new selves.
    fn check_keys(&self, database: &mut impl Database, at: usize) -> Result<()> {
        let own = &self.tables[at];
        if self.adopts || own.table.recurs {
            return Ok(());
        }
        for key in own.table.keys() {
            let (table, column) = (&own.reference, own.column(key));
            if database.has_rows(&format!("{table} WHERE {column} IS NULL"))? {
                return Err(Error::new(format!(
                    "`{}` has rows without the Key `{}`, so their records would be there twice",
                    own.name, own.columns[key]
                ))
                .with_help("fill in their Key or delete them, or load all records again with `--mode replace`"));
            }
        }
        Ok(())
    }

    /// Rejects go back under their own document. `is_replaced` says that its rows are gone.
    pub(super) fn check_replay(&self, is_replaced: bool) -> Result<()> {
        if is_replaced {
            return Err(Error::new("these rejects are from a run whose rows have been replaced since, so their `#document` leads nowhere")
                .with_help("if their records are still wanted, mend the original input and append that"));
        }
        for table in self.claim.run.tables.iter().filter(|_| !self.adopts) {
            let old = self.claim.earlier.table(&table.name);
            let link = old.and_then(|old| old.column_of(Meta::Document));
            if let (Some(link), None) = (link, table.column_of(Meta::Document)) {
                return Err(Error::new(format!(
                    "the project has no field for the column `{}` of `{}`, so these rejects would be cut off from their documents",
                    link.name, table.name
                ))
                .with_help("refresh the project against the original input, or run once with `--adopt`"));
            }
        }
        Ok(())
    }

    pub(super) fn may_have_strays(&self) -> bool {
        let claim = &self.claim;
        claim.ledger.is_kept() && (!claim.is_recorded || claim.earlier.may_have_strays)
    }

    /// The rows that stay in the table `at` must have the columns that they are found by.
    fn check_joins(&self, at: usize) -> Result<()> {
        let own = &self.tables[at];
        let mut needed = Vec::new();
        if let (Some((link, id)), Some(parent)) = (own.link(&self.tables), own.parent) {
            let harm = format!("the rows of `{}` would be cut off from their parents", own.name);
            needed.extend([(at, link, harm.clone()), (parent, id, harm)]);
        } else if self.merges() && own.parent.is_none() {
            let harm = "no row could match its Key, and every record would be there twice";
            needed.extend(own.table.keys().into_iter().map(|key| (at, key, harm.to_owned())));
        }
        for (at, column, harm) in needed {
            let table = &self.tables[at];
            let (Some(existing), None) = (self.filled.get(&table.name), &self.existing[at][column])
            else {
                continue;
            };
            let unused: Vec<_> =
                existing.iter().filter(|name| !table.columns.contains(name)).collect();
            let rename = match unused[..] {
                [old] => format!(
                    ": ALTER TABLE {} RENAME COLUMN {} TO {}",
                    table.reference,
                    self.catalog.dialect.quote(old),
                    table.column(column)
                ),
                _ => String::new(),
            };
            return Err(Error::new(format!("`{}` has no column `{}`, so {harm}", table.name, table.columns[column]))
                .with_help(format!(
                    "if the field was renamed, rename the column too{rename}; or load all records again with `--mode replace`"
                )));
        }
        Ok(())
    }

    /// Rows must not be renumbered or deleted under tables that this run leaves as they are.
    fn check_referrers(&self, database: &mut impl Database) -> Result<()> {
        let mut own = Vec::from_iter(&self.claim.run.tables);
        let mut referrers = Vec::new();
        for absent in &self.claim.absent {
            let written = &self.claim.run.tables[0];
            let shares_documents = self.mode == Some(Mode::Replace)
                && absent
                    .column_of(Meta::Document)
                    .and(written.column_of(Meta::Document))
                    .is_some();
            let is_child = absent.link.is_some() && absent.parent.as_ref() == Some(&written.name);
            if !self.claim.is_partial {
                own.push(absent);
            } else if is_child || shares_documents {
                referrers.push((self.catalog.reference(&absent.name), &written.name));
            }
        }
        for key in &self.catalog.foreign_keys {
            let is_own = |name: &String| own.iter().any(|table| table.name == *name);
            if is_own(&key.to) && !key.table.as_ref().is_some_and(is_own) {
                referrers.push((key.from.clone(), &key.to));
            }
        }
        for (other, table) in referrers {
            if self.filled.contains_key(table) && database.has_rows(&other)? {
                let cause = format!(
                    "the table {other} is not part of this run, but its rows refer to rows of `{table}` that the run would delete"
                );
                return Err(Error::new(cause)
                    .with_help("drop that table or its foreign key, or write all tables"));
            }
        }
        Ok(())
    }

    /// Before rows from an unrecorded run are deleted: refuses if a table has links that may lead to
    /// them, since nothing says whose it is.
    fn check_strays(&self, database: &mut impl Database) -> Result<()> {
        let (claim, catalog) = (&self.claim, &self.catalog);
        let [link, index, depth, document] =
            [Meta::Parent, Meta::Index, Meta::Depth, Meta::Document]
                .map(|meta| Field::link(meta).name);
        let has_documents =
            claim.run.tables.iter().any(|it| it.column_of(Meta::Document).is_some());
        for table in &catalog.tables {
            if claim.is_known(table)
                || claim.run.table(table).or(claim.earlier.table(table)).is_some()
            {
                continue;
            }
            let columns = catalog.columns(database, table)?;
            let has = |name: &String| columns.iter().any(|(known, _)| known == name);
            let is_loose_child = has(&link)
                && has(&index)
                && !has(&depth)
                && catalog.linked_table(table, &link).is_none();
            if (is_loose_child || (has_documents && has(&document)))
                && catalog.has_rows(database, table)?
            {
                return Err(Error::new(format!(
                    "the rows of `{table}` may be linked to rows that this run would delete; nothing records which job wrote them"
                ))
                .with_help("if it was this job, empty that table; if it was another, run once with `--adopt`"));
            }
        }
        Ok(())
    }
}
