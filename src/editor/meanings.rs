//! The editor's own words, each explained in a line for where it stands.

pub const TRANSACTION: &str =
    "A transaction is something that repeats in the JSON. It becomes a table.";
pub const HOIST: &str = "A hoist makes numbered columns of a list, in its parent's table.";
pub const RELATIVE: &str =
    "Relative: the path starts at each row's own item. Unticked, it starts at the document's root.";
pub const KEY: &str = "The Key tells one row from all others. A merge matches rows by it.";
pub const FORCE: &str = "FORCE: the other changes need this one, so it cannot be skipped.";
