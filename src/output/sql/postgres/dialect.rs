//! PostgreSQL's names, types and limits.

use super::column_type::ColumnType;
use crate::engine::Column;
use crate::output::legal::NameLength;
use crate::output::sql::dialect::{ExistingColumn, SqlDialect};
use crate::value::{Limit, Requirement, Type};

/// Every table has these, and none may have them again.
const SYSTEM_COLUMNS: [&str; 6] = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];

const HAS_NUL: &str = "PostgreSQL cannot store the character U+0000; `--strip-nul`, or `reading: (strip_nul: true)` in the project, removes it";
const NOT_JSON: &str = "PostgreSQL's json has no NaN or Infinity";
const TOO_FINE: &str = "PostgreSQL would cut it to microseconds; set `nanoseconds: true` on the field to store it as text";

pub struct PostgresDialect;

impl PostgresDialect {
    /// `natural` is the type that the run would have given the column.
    fn too_narrow(&self, existing: ExistingColumn, natural: &str) -> String {
        let ExistingColumn { table, name, sql_type } = existing;
        // If the column is of the field's own type already, only text could hold more.
        let is_natural = ColumnType::parse(sql_type) == ColumnType::parse(natural);
        let wider = if is_natural { "text" } else { natural };
        let name = self.quote(name);
        format!(
            "the existing {sql_type} column would change or refuse it; widen it with: ALTER TABLE {table} ALTER COLUMN {name} TYPE {wider} USING {name}::{wider};"
        )
    }
}

impl SqlDialect for PostgresDialect {
    fn name(&self) -> &'static str {
        "PostgreSQL"
    }

    fn most_columns(&self) -> usize {
        1600
    }

    fn longest_name(&self) -> NameLength {
        NameLength::Bytes(63)
    }

    fn unreserved(&self, name: String) -> String {
        if SYSTEM_COLUMNS.contains(&name.as_str()) { name + "_" } else { name }
    }

    fn type_of(&self, column: &Column) -> String {
        let name = match column.ty {
            Type::Text => "text",
            Type::Boolean => "boolean",
            Type::Integer => "bigint",
            Type::Decimal => "numeric",
            Type::Float => "double precision",
            Type::Date => "date",
            Type::Time | Type::DateTime | Type::Timestamp if column.nanoseconds => "text",
            Type::Time => "time",
            Type::DateTime => "timestamp",
            Type::Timestamp => "timestamptz",
            // Unlike jsonb, json keeps the spelling and order.
            Type::Json => "json",
        };
        name.to_owned()
    }

    fn limit(&self, column: &Column, existing: Option<ExistingColumn>) -> Option<Limit> {
        let natural = self.type_of(column);
        let declared = existing.map_or(natural.as_str(), |existing| existing.sql_type);
        let is_held_whole =
            column.ty.is_numeric() || matches!(column.ty, Type::Boolean | Type::Date);
        if declared == natural && is_held_whole {
            return None;
        }
        let cause = match existing {
            Some(existing) => self.too_narrow(existing, &natural),
            None if column.ty == Type::Json => NOT_JSON.to_owned(),
            None => TOO_FINE.to_owned(),
        };
        let mut limit = Limit::new(Requirement::NoNul, HAS_NUL);
        for requirement in ColumnType::parse(declared).requirements(column.ty) {
            limit = limit.and(requirement, &cause);
        }
        Some(limit)
    }

    /// PostgreSQL finds a free name itself.
    fn create_index(&self, _: &str, table: &str, columns: &str) -> String {
        format!("CREATE INDEX ON {table} ({columns})")
    }
}
