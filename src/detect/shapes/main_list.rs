//! The main list: which of the lists in a document holds its records.

use std::cmp::Reverse;

use crate::detect::candidate::Candidate;

/// The keys that services put their records under, the likeliest first.
const WRAPPERS: [&str; 22] = [
    "result",
    "results",
    "data",
    "value",
    "values",
    "records",
    "entries",
    "rows",
    "list",
    "elements",
    "objects",
    "nodes",
    "children",
    "resources",
    "objectlist",
    "entities",
    "events",
    "logs",
    "messages",
    "entity",
    "documents",
    "items",
];

/// A list of plain values is the main table only if it is long: short ones describe the document.
const LONG_LIST: u64 = 1000;

/// The index of the largest list; among those of at least half its size, of the best name, then of
/// the shallowest.
pub fn choose(lists: &[Candidate]) -> Option<usize> {
    let any_records = lists.iter().any(|list| list.holds_records);
    let qualifies = |list: &Candidate| {
        if any_records {
            list.holds_records
        } else {
            list.records > LONG_LIST || list.list().is_empty()
        }
    };
    let qualified: Vec<_> = lists.iter().enumerate().filter(|(_, list)| qualifies(list)).collect();
    let largest = qualified.iter().map(|(_, list)| list.bytes).max()?;
    let rank = |list: &Candidate| {
        (wrapper_rank(list).unwrap_or(WRAPPERS.len()), list.steps.len(), Reverse(list.bytes))
    };
    let close = qualified.into_iter().filter(|(_, list)| list.bytes * 2 >= largest);
    close.min_by_key(|(_, list)| rank(list)).map(|(index, _)| index)
}

/// The word in `WRAPPERS` that the list is named.
pub fn wrapper(list: &Candidate) -> Option<&'static str> {
    wrapper_rank(list).map(|rank| WRAPPERS[rank])
}

fn wrapper_rank(list: &Candidate) -> Option<usize> {
    let key = list.list().last()?.as_key()?;
    WRAPPERS.iter().position(|name| key.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn size_decides_and_then_the_name() {
        check(&[
            (r#"{"a":[{"x":1}],"b":[{"x":12}]}"#, "/b[](x) /a[](x)"),
            (r#"{"a":[{"x":12}],"data":[{"x":1}]}"#, "/data[](x) /a[](x)"),
            (r#"{"a":[{"x":1234567890123}],"data":[{"x":1}]}"#, "/a[](x) /data[](x)"),
            (r#"{"in":{"a":[{"x":12}]},"b":[{"x":1}]}"#, "/b[](x) /in/a[](x)"),
            (r#"{"id":1,"tags":["a"]}"#, "/(id tags[](.))"),
        ]);
    }
}
