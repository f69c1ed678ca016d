//! SQLite's names, types and limits.

use super::affinity::Affinity;
use crate::engine::Column;
use crate::output::legal::NameLength;
use crate::output::sql::dialect::{ExistingColumn, SqlDialect};
use crate::value::{Limit, Requirement, Type};

pub struct SqliteDialect;

impl SqliteDialect {
    /// `existing_type` is that of a column which the run does not make.
    pub(super) fn affinity(&self, column: &Column, existing_type: Option<&str>) -> Affinity {
        Affinity::of(existing_type.unwrap_or(&self.type_of(column)))
    }

    fn would_change(&self, column: &Column, existing: Option<ExistingColumn>) -> String {
        let mut remedies = Vec::new();
        if column.ty == Type::Decimal && !column.exact {
            remedies.push(
                "round it in a formula, or set `exact: true` on the field to store it as text"
                    .to_owned(),
            );
        }
        let mut holder = "a numeric".to_owned();
        if let Some(ExistingColumn { table, name, sql_type }) = existing {
            holder = format!("the existing {sql_type}");
            // SQLite cannot change a column's type.
            let aside = self.quote(&format!("{name}_old"));
            let rename = self.rename_column(table, &self.quote(name), &aside);
            remedies.push(format!("set the column aside with: {rename};"));
        }
        format!("{holder} column would change it; {}", remedies.join(", and "))
    }
}

impl SqlDialect for SqliteDialect {
    fn name(&self) -> &'static str {
        "SQLite"
    }

    fn most_columns(&self) -> usize {
        2000
    }

    fn longest_name(&self) -> NameLength {
        NameLength::Any
    }

    fn unreserved(&self, name: String) -> String {
        if name.to_lowercase().starts_with("sqlite_") { format!("_{name}") } else { name }
    }

    /// SQLite has no schemas.
    fn reference(&self, _: Option<&str>, table: &str) -> String {
        self.quote(table)
    }

    fn type_of(&self, column: &Column) -> String {
        let name = match column.ty {
            Type::Boolean | Type::Integer => "INTEGER",
            // A NUMERIC is kept as an integer or a float.
            Type::Decimal if column.exact => "TEXT",
            Type::Decimal => "NUMERIC",
            Type::Float => "REAL",
            Type::Text | Type::Json => "TEXT",
            Type::Date | Type::Time | Type::DateTime | Type::Timestamp => "TEXT",
        };
        name.to_owned()
    }

    fn limit(&self, column: &Column, existing: Option<ExistingColumn>) -> Option<Limit> {
        let affinity = self.affinity(column, existing.map(|existing| existing.sql_type));
        let keeps_every_value = match affinity {
            Affinity::Text | Affinity::Blob => true,
            Affinity::Numeric => matches!(column.ty, Type::Boolean | Type::Float | Type::Integer),
            Affinity::Real => matches!(column.ty, Type::Boolean | Type::Float),
        };
        if keeps_every_value {
            return None;
        }
        let requirement = Requirement::KeptIfTakenForNumber {
            with_spelling: !column.ty.is_numeric(),
            has_integers: affinity == Affinity::Numeric,
        };
        Some(Limit::new(requirement, self.would_change(column, existing)))
    }

    /// SQLite cannot add one to a table that exists.
    fn adds_constraints_later(&self) -> bool {
        false
    }
}
