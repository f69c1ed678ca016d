//! Tables as SQL: legal names, types, keys and indexes in each dialect.

use clap::ValueEnum;

use crate::engine::{Column, Table};
use crate::output::legal::{NameLength, shortened_names};
use crate::path::Meta;
use crate::value::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Dialect {
    Postgres,
    Sqlite,
    Sqlserver,
    Mysql,
}

/// PostgreSQL's system columns, which no table may have again.
const SYSTEM_COLUMNS: [&str; 6] = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];

impl Dialect {
    pub fn quote(self, name: &str) -> String {
        match self {
            Dialect::Postgres | Dialect::Sqlite => format!("\"{}\"", name.replace('"', "\"\"")),
            Dialect::Sqlserver => format!("[{}]", name.replace(']', "]]")),
            Dialect::Mysql => format!("`{}`", name.replace('`', "``")),
        }
    }

    /// The table's name, quoted and with its schema.
    pub fn reference(self, schema: Option<&str>, table: &str) -> String {
        match schema {
            Some(schema) => format!("{}.{}", self.quote(schema), self.quote(table)),
            None => self.quote(table),
        }
    }

    pub fn legal_names(self, names: impl Iterator<Item = String>) -> Vec<String> {
        let names = names.map(|name| match name.replace('\0', "_") {
            name if self == Dialect::Postgres && SYSTEM_COLUMNS.contains(&&*name) => name + "_",
            name if self == Dialect::Sqlite && name.to_lowercase().starts_with("sqlite_") => {
                format!("_{name}")
            }
            name => name,
        });
        match self {
            Dialect::Postgres => shortened_names(names, NameLength::Bytes(63)),
            Dialect::Mysql => shortened_names(names, NameLength::Utf16Units(64)),
            Dialect::Sqlserver => shortened_names(names, NameLength::Utf16Units(128)),
            Dialect::Sqlite => shortened_names(names, NameLength::Any),
        }
    }

    /// The type that holds the column's values without change.
    pub fn type_of(self, column: &Column) -> String {
        let decimal = format!("DECIMAL({}, {})", column.digits.0, column.digits.1);
        // An index needs a bounded length in these two.
        let (sql_server_text, mysql_text) = if column.key {
            ("NVARCHAR(450)", "VARCHAR(255)")
        } else {
            ("NVARCHAR(MAX)", "LONGTEXT")
        };
        let types = match column.ty {
            Type::Boolean => ["boolean", "INTEGER", "BIT", "BOOLEAN"],
            Type::Integer => ["bigint", "INTEGER", "BIGINT", "BIGINT"],
            // SQLite keeps a NUMERIC as an integer or a float.
            Type::Decimal if column.exact => ["numeric", "TEXT", &decimal, &decimal],
            Type::Decimal => ["numeric", "NUMERIC", &decimal, &decimal],
            Type::Float => ["double precision", "REAL", "FLOAT(53)", "DOUBLE"],
            Type::Date => ["date", "TEXT", "DATE", "DATE"],
            // None of these keeps nanoseconds.
            Type::Text | Type::Time | Type::DateTime | Type::Timestamp
                if column.ty == Type::Text || column.nanoseconds =>
            {
                ["text", "TEXT", sql_server_text, mysql_text]
            }
            Type::Time => ["time", "TEXT", "TIME(6)", "TIME(6)"],
            Type::DateTime => ["timestamp", "TEXT", "DATETIME2(6)", "DATETIME(6)"],
            Type::Timestamp => ["timestamptz", "TEXT", "DATETIMEOFFSET(6)", "DATETIME(6)"],
            // Unlike jsonb, json keeps the spelling and order.
            Type::Json | Type::Text => ["json", "TEXT", sql_server_text, "JSON"],
        };
        types[self as usize].to_owned()
    }
}

/// A table as a database knows it.
pub struct SqlTable {
    pub table: Table,
    /// Without quotes.
    pub name: String,
    /// Quoted, and with the schema.
    pub reference: String,
    /// Without quotes.
    pub columns: Vec<String>,
    /// The place in the same list of the table that holds the parent's rows.
    pub parent: Option<usize>,
    primary_key: Vec<usize>,
    dialect: Dialect,
}

impl SqlTable {
    /// `merges` says that the Key fields are unique in a top-level table.
    pub fn all(
        tables: &[Table],
        dialect: Dialect,
        schema: Option<&str>,
        merges: bool,
    ) -> Vec<SqlTable> {
        let names = dialect.legal_names(tables.iter().map(|table| table.name.clone()));
        let table = |(table, name): (&Table, String)| {
            let position = table
                .column_of(Meta::Parent)
                .zip(table.column_of(Meta::Index))
                .filter(|_| table.has_one_list);
            let primary_key = match (table.column_of(Meta::Id), position) {
                _ if table.repeats => Vec::new(),
                (Some(id), _) => vec![id],
                (_, Some((parent, index))) => vec![parent, index],
                _ if merges && table.parent.is_none() => table.keys(),
                _ => Vec::new(),
            };
            SqlTable {
                reference: dialect.reference(schema, &name),
                columns: dialect
                    .legal_names(table.columns.iter().map(|column| column.name.clone())),
                parent: table
                    .parent
                    .and_then(|(index, _)| tables.iter().position(|outer| outer.index == index)),
                table: table.clone(),
                name,
                primary_key,
                dialect,
            }
        };
        tables.iter().zip(names).map(table).collect()
    }

    pub fn column(&self, at: usize) -> String {
        self.dialect.quote(&self.columns[at])
    }

    pub fn list(&self, columns: impl IntoIterator<Item = usize>) -> String {
        columns.into_iter().map(|at| self.column(at)).collect::<Vec<_>>().join(", ")
    }

    pub fn definition(&self, at: usize) -> String {
        format!("{} {}", self.column(at), self.dialect.type_of(&self.table.columns[at]))
    }

    /// This table's column for its parent's row, and the parent's column that it matches.
    pub fn link(&self, all: &[SqlTable]) -> Option<(usize, usize)> {
        let (_, parent) = self.table.parent?;
        let id = all[self.parent?]
            .table
            .columns
            .iter()
            .position(|it| it.is_id && it.counter == Some(parent))?;
        Some((self.table.column_of(Meta::Parent)?, id))
    }

    /// The primary key, and the foreign key where `may_refer` allows one to the parent.
    pub fn constraints(&self, all: &[SqlTable], may_refer: bool) -> Vec<String> {
        let primary = (!self.primary_key.is_empty())
            .then(|| format!("PRIMARY KEY ({})", self.list(self.primary_key.clone())));
        let foreign = self
            .link(all)
            .zip(self.parent.map(|at| &all[at]))
            .filter(|((_, id), parent)| may_refer && parent.primary_key == [*id]);
        let foreign = foreign.map(|((own, id), parent)| {
            format!(
                "FOREIGN KEY ({}) REFERENCES {} ({})",
                self.column(own),
                parent.reference,
                parent.column(id)
            )
        });
        primary.into_iter().chain(foreign).collect()
    }

    pub fn create(&self, constraints: Vec<String>) -> String {
        let lines: Vec<_> =
            (0..self.columns.len()).map(|at| self.definition(at)).chain(constraints).collect();
        format!("CREATE TABLE {} (\n    {}\n)", self.reference, lines.join(",\n    "))
    }

    /// Indexes on the links and the Key, unless the primary key starts with them.
    /// A `serial` other than 0 goes into their names.
    pub fn indexes(&self, serial: i64) -> Vec<String> {
        let links = [Meta::Parent, Meta::Above, Meta::Document]
            .map(|meta| Vec::from_iter(self.table.column_of(meta)));
        let wanted: Vec<_> = links
            .into_iter()
            .chain([self.table.keys()])
            .filter(|columns| !self.primary_key.starts_with(columns))
            .collect();
        let suffix = if serial == 0 { String::new() } else { format!(" {serial}") };
        let names = self.dialect.legal_names(
            wanted
                .iter()
                .map(|columns| format!("{} by {}{suffix}", self.name, self.columns[columns[0]])),
        );
        // PostgreSQL finds a free name itself.
        let names = names.iter().map(|name| {
            if self.dialect == Dialect::Postgres {
                String::new()
            } else {
                self.dialect.quote(name) + " "
            }
        });
        wanted
            .into_iter()
            .zip(names)
            .map(|(columns, name)| {
                format!("CREATE INDEX {name}ON {} ({})", self.reference, self.list(columns))
            })
            .collect()
    }
}

/// The statements that create `tables`.
pub fn script(tables: &[Table], dialect: Dialect, schema: Option<&str>, merges: bool) -> String {
    let all = SqlTable::all(tables, dialect, schema.filter(|_| dialect != Dialect::Sqlite), merges);
    let statements = |table: &SqlTable| {
        [vec![table.create(table.constraints(&all, true))], table.indexes(0)].concat().join(";\n")
            + ";\n"
    };
    all.iter().map(statements).collect::<Vec<_>>().join("\n")
}
