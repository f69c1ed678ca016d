//! MySQL's names and types, for `rowsmith ddl`. Nothing is loaded in this dialect.

use super::dialect::SqlDialect;
use crate::engine::Column;
use crate::output::legal::NameLength;
use crate::value::Type;

pub struct MySqlDialect;

impl SqlDialect for MySqlDialect {
    fn name(&self) -> &'static str {
        "MySQL"
    }

    /// That of InnoDB.
    fn most_columns(&self) -> usize {
        1017
    }

    fn longest_name(&self) -> NameLength {
        NameLength::Utf16Units(64)
    }

    fn quote(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    fn type_of(&self, column: &Column) -> String {
        let (precision, scale) = column.digits;
        // An index needs a bounded length.
        let text = if column.key { "VARCHAR(255)" } else { self.long_text_type() };
        let name = match column.ty {
            Type::Text => text,
            Type::Boolean => "BOOLEAN",
            Type::Integer => "BIGINT",
            Type::Decimal => &format!("DECIMAL({precision}, {scale})"),
            Type::Float => "DOUBLE",
            Type::Date => "DATE",
            Type::Time | Type::DateTime | Type::Timestamp if column.nanoseconds => text,
            Type::Time => "TIME(6)",
            Type::DateTime | Type::Timestamp => "DATETIME(6)",
            Type::Json => "JSON",
        };
        name.to_owned()
    }

    fn long_text_type(&self) -> &'static str {
        "LONGTEXT"
    }
}
