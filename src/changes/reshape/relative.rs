//! Switches a field between reading from its item and reading from the document's root.

use crate::path::{Base, Path, Step};
use crate::project::{Edit, Field, FieldEdit, Placement, TransactionIndex, steps_from_root};

/// Sets the Relative flag of a field of `placed[index]`, and rewrites its path to read the same
/// value where it can.
pub fn set_relative(
    placed: &Placement,
    index: TransactionIndex,
    field: &Field,
    relative: bool,
) -> Vec<Edit> {
    let old = field.effective_path().into_owned();
    let Some(steps) = steps_from_root(placed, index, &old) else { return Vec::new() };
    let from_item = if relative { from_nearest_item(placed, index, &steps) } else { None };
    let (base, steps) = from_item.unwrap_or((Base::Item, steps));
    vec![
        Edit::Field(field.id, FieldEdit::Path(Path { base, steps, end: old.end })),
        Edit::Field(field.id, FieldEdit::Relative(relative)),
    ]
}

/// `steps` from the root, as seen from the innermost item on their way that a row of
/// `placed[index]` lies in.
fn from_nearest_item(
    placed: &Placement,
    index: TransactionIndex,
    steps: &[Step],
) -> Option<(Base, Vec<Step>)> {
    let outer_lists = (1..=placed[index].steps.len()).rev().map(Base::Via);
    let ancestors = (1..=placed[index].depth).map(Base::Up);
    std::iter::once(Base::Item).chain(outer_lists).chain(ancestors).find_map(|base| {
        let item = steps_from_root(placed, index, &Path { base, ..Path::default() })?;
        Some((base, steps.strip_prefix(&item[..])?.to_vec()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    #[test]
    fn switching_twice_gives_the_path_back() {
        let cases = [("a", "o[]/b[]/l[]/a"), ("#via(1)/a", "o[]/b[]/a"), ("../a", "o[]/a")];
        for (relative, absolute) in cases {
            let child =
                format!(r#"(name: "l", path: "b[]/l", fields: [(name: "a", path: "{relative}")])"#);
            let top = format!(r#"(name: "o", path: "/o", children: [{child}])"#);
            let mut project =
                Project::parse(&format!("Project(version: 1, transactions: [{top}])"), "").unwrap();
            for (flag, expected) in [(false, absolute), (true, relative)] {
                let placed = project.placed();
                let child = TransactionIndex(1);
                let edits =
                    set_relative(&placed, child, &placed[child].transaction.fields[0], flag);
                project.apply(&edits);
                let field = &project.transactions[0].children[0].fields[0];
                assert_eq!((&field.path.to_string()[..], field.relative), (expected, flag));
            }
        }
    }
}
