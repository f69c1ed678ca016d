//! The output for any database: the loader's statements, with a driver's rows between them.

use std::sync::Mutex;

use super::connection::{Driver, Insertion};
use super::load::Load;
use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Column, Counts, Table, TableRows};
use crate::output::{Committed, Committing, Encoder, Output, Request};
use crate::value::Limit;

pub struct SqlOutput<D: Driver> {
    driver: Mutex<D>,
    load: Load,
    /// One for each of the load's tables.
    insertions: Vec<Insertion<D>>,
}

impl<D: Driver> SqlOutput<D> {
    pub fn begin(mut driver: D, request: &Request) -> Result<SqlOutput<D>> {
        let load = Load::begin(&mut driver, request)?;
        let mut insertions = Vec::new();
        for (position, target) in load.tables().iter().enumerate() {
            let columns = target.table.columns.iter().zip(&target.existing_types);
            insertions.push(Insertion {
                table: target.table.clone(),
                destination: load.destination(position),
                bindings: columns.map(|(column, old)| D::binding(column, old.as_deref())).collect(),
                takes_number: load.takes_number(position),
            });
        }
        Ok(SqlOutput { driver: Mutex::new(driver), load, insertions })
    }
}

impl<D: Driver> Output for SqlOutput<D> {
    fn limit(&self, table: &Table, column: &Column) -> Option<Limit> {
        let target = self.load.tables().iter().find(|target| target.table.index == table.index)?;
        target.limit(table.columns.iter().position(|other| other.field == column.field)?)
    }

    fn continue_counts(&self, counts: &mut Counts) {
        self.load.continue_counts(counts);
    }

    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(SqlEncoder { output: self, encoded: vec![Vec::new(); self.insertions.len()] })
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        let mut driver = sync::unwrap(self.driver);
        driver.flush(&self.insertions)?;
        let committed = self.load.finish(&mut driver, run)?;
        Ok(Committed { doubt: driver.commit(run)?, ..committed })
    }
}

struct SqlEncoder<'a, D: Driver> {
    output: &'a SqlOutput<D>,
    /// One for each insertion.
    encoded: Vec<Vec<u8>>,
}

impl<D: Driver> Encoder for SqlEncoder<'_, D> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        for (insertion, out) in self.output.insertions.iter().zip(&mut self.encoded) {
            out.clear();
            D::encode(insertion, TableRows::of(&insertion.table, batch), out);
        }
        Ok(())
    }

    fn write(&mut self, batch: &Batch) -> Result<()> {
        lock(&self.output.driver).insert(&self.output.insertions, batch, &self.encoded)
    }
}
