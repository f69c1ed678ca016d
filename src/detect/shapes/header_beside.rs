//! Rows whose columns are named by another list in the same item or document.

use super::found::{ItemShape, by_header};
use super::headers;
use super::rows::have_columns;
use super::site::ListSite;
use crate::path::{Path, Step};
use crate::project::{ColumnNames, Header};

pub fn recognise(site: &ListSite) -> Option<ItemShape> {
    if !have_columns(site.item) {
        return None;
    }
    let (names, path) = match site.names() {
        ColumnNames::Auto => {
            let (labels, path) = headers::for_width(site, site.item.columns().len(), "")?;
            (labels.names.clone(), path)
        }
        ColumnNames::From(path) => chosen(site, path)?,
        ColumnNames::Off | ColumnNames::FirstRow => return None,
    };
    Some(ItemShape::row(site.item, by_header(&names), Some(Header::From(path))))
}

/// The user may name the list, or the names in it.
fn chosen(site: &ListSite, path: &Path) -> Option<(Vec<String>, Path)> {
    let each = path.steps.iter().rposition(|step| *step == Step::Each);
    let (list, key) = path.steps.split_at(each.unwrap_or(path.steps.len()));
    let labels = site.holder.value.follow(list)?.labels()?.clone();
    let to_name = Vec::from_iter([Step::Each].into_iter().chain(labels.key.map(Step::key)));
    if key.len() > 1 && key != to_name {
        return None;
    }
    Some((labels.names, Path::absolute([list, &to_name].concat())))
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_header_has_the_name_and_the_width_and_never_changes() {
        check(&[
            (r#"[{"cols":["a","b"],"r":[[1,true]]}]"#, "/(cols[](.) r[](header:../cols[] a b))"),
            (
                r#"[{"m":{"cols":[{"name":"a"},{"name":"b"}]},"r":[[1,true]]}]"#,
                "/(m/cols[](name) r[](header:../m/cols[]/name a b))",
            ),
            (r#"{"cols":["a","b"],"r":[[1,true]]}"#, "/r[](header:/cols[] a b)"),
            (r#"{"cols":["a","b"],"r":[[1],[1,true]]}"#, "/r[](header:/cols[] a b)"),
            (
                r#"{"columns":[{"text":"Time"},{"text":"Load"}],"rows":[[1,4.5]]}"#,
                "/rows[](header:/columns[]/text Time Load)",
            ),
            (
                r#"{"cols":[{"id":"a","unit":"m"}],"r":[[1]]}"#,
                "/r[](header:/cols[]/id a) /cols[](id unit)",
            ),
            (r#"[{"tags":["a","b"],"r":[[1,true]]}]"#, "/(tags[](.) r[]([1] [2]))"),
            (r#"[{"cols":["a","b","c"],"r":[[1,true]]}]"#, "/(cols[](.) r[]([1] [2]))"),
            (
                r#"[{"cols":["a","b"],"r":[[1,true]]},{"cols":["b","a"]}]"#,
                "/(cols[](.) r[]([1] [2]))",
            ),
            (r#"[{"cols":["a","b"]},{"r":[[1,true]]}]"#, "/(cols[](.) r[]([1] [2]))"),
        ]);
    }
}
