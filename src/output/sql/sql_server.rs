//! SQL Server's names and types, for `rowsmith ddl`. Nothing is loaded in this dialect.

use super::dialect::SqlDialect;
use crate::engine::Column;
use crate::output::legal::NameLength;
use crate::value::Type;

pub struct SqlServerDialect;

impl SqlDialect for SqlServerDialect {
    fn name(&self) -> &'static str {
        "SQL Server"
    }

    fn most_columns(&self) -> usize {
        1024
    }

    fn longest_name(&self) -> NameLength {
        NameLength::Utf16Units(128)
    }

    fn quote(&self, name: &str) -> String {
        format!("[{}]", name.replace(']', "]]"))
    }

    fn type_of(&self, column: &Column) -> String {
        let (precision, scale) = column.digits;
        // An index needs a bounded length.
        let text = if column.key { "NVARCHAR(450)" } else { self.long_text_type() };
        let name = match column.ty {
            Type::Text | Type::Json => text,
            Type::Boolean => "BIT",
            Type::Integer => "BIGINT",
            Type::Decimal => &format!("DECIMAL({precision}, {scale})"),
            Type::Float => "FLOAT(53)",
            Type::Date => "DATE",
            Type::Time | Type::DateTime | Type::Timestamp if column.nanoseconds => text,
            Type::Time => "TIME(6)",
            Type::DateTime => "DATETIME2(6)",
            Type::Timestamp => "DATETIMEOFFSET(6)",
        };
        name.to_owned()
    }

    fn long_text_type(&self) -> &'static str {
        "NVARCHAR(MAX)"
    }
}
