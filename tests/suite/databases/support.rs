//! What a test needs of any database, and the way to run it on each.

use std::collections::BTreeMap;

use crate::support::{Folder, Ran};

/// A row's values by their columns' names, without its NULLs.
pub type NamedRow = BTreeMap<String, String>;

/// A kind of database, reached without Rowsmith.
pub trait System {
    /// Gives a target that names a new, empty database.
    fn create(&self) -> String;

    /// The rows with spaces between them, and their cells with `|`.
    fn query(&self, db: &Database, sql: &str) -> String;

    /// The statement that drops a table, whatever refers to it.
    fn drop_table(&self, table: &str) -> String;

    /// The rows of those `tables` that exist, once no run is at work any more.
    fn read(&self, db: &Database, tables: &[&str]) -> BTreeMap<String, Vec<NamedRow>>;

    /// The system calls by which a small run writes, each with about how often it makes them.
    fn writing_calls(&self) -> &'static [(&'static str, u32)];
}

/// Makes a test for each database of each function, which takes a `&'static dyn System`. An
/// attribute before the names goes on the tests that no missing server keeps from running.
macro_rules! for_each_database {
    ($($test:ident),+ $(,)?) => {
        $crate::databases::for_each_database!(#[cfg(test)] $($test),+);
    };
    (#[$attribute:meta] $($test:ident),+ $(,)?) => {
        mod on_sqlite {
            $(#[test] #[$attribute] fn $test() { super::$test(&$crate::databases::Sqlite) })+
        }
        mod on_postgres {
            $(#[test] #[ignore = "needs PostgreSQL"] fn $test() { super::$test(&$crate::databases::Postgres) })+
        }
    };
}
pub(crate) use for_each_database;

/// A folder with a project, and an empty database.
pub struct Database {
    pub folder: Folder,
    system: &'static dyn System,
    target: String,
}

impl Database {
    /// The project is detected from `sample`.
    pub fn on(system: &'static dyn System, sample: &str) -> Database {
        Database { folder: Folder::detected(sample), system, target: system.create() }
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn line(&self, options: &str) -> String {
        format!("run p.ron --to {} {options}", self.target())
    }

    pub fn load(&self, json: &str, options: &str) -> Ran {
        self.folder.write("in.json", json).run(&self.line(options))
    }

    pub fn convert(&self, json: &str, options: &str) -> Ran {
        self.folder.write("in.json", json);
        self.folder.run(&format!("convert in.json --to {} {options}", self.target()))
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        self.system.query(self, sql)
    }
}
