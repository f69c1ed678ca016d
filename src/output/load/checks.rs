//! Refuses a load after which rows would be lost unasked, or joined to the wrong rows.

use super::Load;
use crate::error::{Error, Result};
use crate::output::catalog::Database;
use crate::output::drift;
use crate::path::Meta;
use crate::project::{Field, Mode};

impl Load {
    pub(super) fn check(&self, database: &mut impl Database, adopts: bool) -> Result<()> {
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
        if self.keeps_rows() && !adopts {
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
        }
        if self.mode != Some(Mode::Append) && !with_rows.is_empty() {
            self.check_referrers(database)?;
            if !adopts {
                self.check_strays(database)?;
            }
        }
        Ok(())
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

    /// Before the first recorded run deletes rows: refuses if a table has links that may lead to
    /// them, since nothing says whose it is.
    fn check_strays(&self, database: &mut impl Database) -> Result<()> {
        let (claim, catalog) = (&self.claim, &self.catalog);
        if claim.is_recorded || !claim.ledger.is_kept() {
            return Ok(());
        }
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
