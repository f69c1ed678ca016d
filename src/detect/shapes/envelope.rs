//! An envelope: a root array of a few different things, such as a paging object and the records.

use crate::profile::Summary;

pub fn is_envelope(root: &Summary) -> bool {
    let positions = root.positions();
    root.objects == 0
        && positions.iter().any(is_list_of_records)
        && positions.iter().any(|position| position.arrays == 0)
}

fn is_list_of_records(position: &Summary) -> bool {
    !position.has_members() && position.has_items() && position.item().has_members()
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn an_envelope_has_records_and_something_else() {
        check(&[
            (r#"[{"page":1},[{"a":1}]]"#, "/[2][](a) /.([1]/page)"),
            (r#"[[{"a":1}],[{"a":2}]]"#, "/(repeats [](a))"),
            (r#"[{"page":1},{},{},{},[{"a":1}]]"#, "/(repeats [](page a))"),
        ]);
    }
}
