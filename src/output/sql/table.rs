//! A table as a database knows it: its legal names, its keys and its indexes.

use super::dialect::{ExistingColumn, SqlDialect};
use crate::engine::{Counted, Table};
use crate::path::Meta;
use crate::value::Limit;

pub struct SqlTable {
    pub table: Table,
    /// Without quotes.
    pub name: String,
    /// Quoted, and with the schema.
    pub reference: String,
    /// One for each of the table's; without quotes.
    pub columns: Vec<String>,
    /// For each column, its type if the database had it before the run.
    pub existing_types: Vec<Option<String>>,
    /// The position in the same list of the table that holds the parent's rows.
    pub parent: Option<usize>,
    /// Never without `parent`.
    pub link: Option<ParentLink>,
    /// Empty if there is none.
    primary_key: Vec<usize>,
    dialect: &'static dyn SqlDialect,
}

/// How a table's rows name their parent's.
#[derive(Clone, Copy)]
pub struct ParentLink {
    /// The parent's position among the tables that are written.
    pub parent: usize,
    /// The child's column for `#parent`.
    pub column: usize,
    /// The parent's column that it matches.
    pub id_column: usize,
}

impl ParentLink {
    pub fn of(child: &Table, tables: &[Table]) -> Option<ParentLink> {
        let parent = parent_position(child, tables)?;
        let items = Counted::Items(child.parent?.transaction);
        let mut columns = tables[parent].columns.iter();
        let id_column = columns.position(|column| column.is_id && column.counter == Some(items))?;
        Some(ParentLink { parent, column: child.column_of(Meta::Parent)?, id_column })
    }
}

/// `None` also if the parent's table is not among `tables`.
pub fn parent_position(child: &Table, tables: &[Table]) -> Option<usize> {
    let parent = child.parent?.table;
    tables.iter().position(|table| table.index == parent)
}

fn primary_key(table: &Table, merges: bool) -> Vec<usize> {
    if table.repeats {
        Vec::new()
    } else if let Some(id) = table.column_of(Meta::Id) {
        vec![id]
    } else if table.has_one_list
        && let Some(parent) = table.column_of(Meta::Parent)
        && let Some(index) = table.column_of(Meta::Index)
    {
        vec![parent, index]
    } else if merges && table.parent.is_none() {
        table.keys()
    } else {
        Vec::new()
    }
}

impl SqlTable {
    /// As for an empty database. `merges` says that the Key fields are unique in a top-level table.
    pub fn all(
        tables: &[Table],
        dialect: &'static dyn SqlDialect,
        schema: Option<&str>,
        merges: bool,
    ) -> Vec<SqlTable> {
        let names: Vec<_> = tables.iter().map(|table| &table.name[..]).collect();
        let mut all = Vec::new();
        for (table, name) in tables.iter().zip(dialect.legal_names(&names)) {
            let columns: Vec<_> = table.columns.iter().map(|column| &column.name[..]).collect();
            all.push(SqlTable {
                table: table.clone(),
                reference: dialect.reference(schema, &name),
                name,
                columns: dialect.legal_names(&columns),
                existing_types: vec![None; columns.len()],
                parent: parent_position(table, tables),
                link: ParentLink::of(table, tables),
                primary_key: primary_key(table, merges),
                dialect,
            });
        }
        all
    }

    /// Its name in quotes.
    pub fn column(&self, column: usize) -> String {
        self.dialect.quote(&self.columns[column])
    }

    /// Their names in quotes, with commas between them.
    pub fn list(&self, columns: &[usize]) -> String {
        columns.iter().map(|column| self.column(*column)).collect::<Vec<_>>().join(", ")
    }

    pub fn list_all(&self) -> String {
        self.list(&Vec::from_iter(0..self.columns.len()))
    }

    pub fn definition(&self, column: usize) -> String {
        format!("{} {}", self.column(column), self.dialect.type_of(&self.table.columns[column]))
    }

    pub fn limit(&self, column: usize) -> Option<Limit> {
        let existing = self.existing_types[column].as_deref().map(|sql_type| ExistingColumn {
            table: &self.reference,
            name: &self.columns[column],
            sql_type,
        });
        self.dialect.limit(&self.table.columns[column], existing)
    }

    /// The primary key, and the foreign key where `may_refer` allows one to the parent in `all`.
    pub fn constraints(&self, all: &[SqlTable], may_refer: bool) -> Vec<String> {
        let mut constraints = Vec::new();
        if !self.primary_key.is_empty() {
            constraints.push(format!("PRIMARY KEY ({})", self.list(&self.primary_key)));
        }
        if may_refer
            && let Some(link) = self.link
            && all[link.parent].primary_key == [link.id_column]
        {
            let parent = &all[link.parent];
            constraints.push(format!(
                "FOREIGN KEY ({}) REFERENCES {} ({})",
                self.column(link.column),
                parent.reference,
                parent.column(link.id_column)
            ));
        }
        constraints
    }

    pub fn create(&self, constraints: &[String]) -> String {
        let mut lines: Vec<_> =
            (0..self.columns.len()).map(|column| self.definition(column)).collect();
        lines.extend_from_slice(constraints);
        format!("CREATE TABLE {} (\n    {}\n)", self.reference, lines.join(",\n    "))
    }

    /// The statements for indexes on the links and the Key. Their names end in `suffix`.
    pub fn indexes(&self, suffix: &str) -> Vec<String> {
        let mut indexes = Vec::new();
        for meta in [Meta::Parent, Meta::Above, Meta::Document] {
            if let Some(link) = self.table.column_of(meta) {
                indexes.push(vec![link]);
            }
        }
        indexes.push(self.table.keys());
        // The primary key has an index already. A Key of no columns goes this way too.
        indexes.retain(|columns| !self.primary_key.starts_with(columns));

        let name =
            |columns: &Vec<usize>| format!("{} by {}{suffix}", self.name, self.columns[columns[0]]);
        let names: Vec<_> = indexes.iter().map(name).collect();
        let names = self.dialect.legal_names(&Vec::from_iter(names.iter().map(String::as_str)));
        let mut statements = Vec::new();
        for (columns, name) in indexes.iter().zip(names) {
            let name = self.dialect.quote(&name);
            statements.push(self.dialect.create_index(&name, &self.reference, &self.list(columns)));
        }
        statements
    }
}
