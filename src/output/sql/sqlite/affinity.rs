//! What a column converts its values to: <https://sqlite.org/datatype3.html>.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Affinity {
    /// INTEGER too, which stores values in the same way.
    Numeric,
    Real,
    Text,
    /// It converts nothing.
    Blob,
}

impl Affinity {
    /// SQLite looks for these words anywhere in the type's name, and in this order.
    pub fn of(sql_type: &str) -> Affinity {
        let name = sql_type.to_uppercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["INT"]) {
            Affinity::Numeric
        } else if has(&["CHAR", "CLOB", "TEXT"]) {
            Affinity::Text
        } else if has(&["BLOB"]) || name.is_empty() {
            Affinity::Blob
        } else if has(&["REAL", "FLOA", "DOUB"]) {
            Affinity::Real
        } else {
            Affinity::Numeric
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rule_that_applies_counts() {
        let cases = [
            ("bigint", Affinity::Numeric),
            ("FLOATING POINT", Affinity::Numeric),
            ("varchar(3)", Affinity::Text),
            ("", Affinity::Blob),
            ("double precision", Affinity::Real),
            ("DATE", Affinity::Numeric),
            ("STRING", Affinity::Numeric),
        ];
        for (sql_type, expected) in cases {
            assert_eq!(Affinity::of(sql_type), expected, "{sql_type}");
        }
    }
}
