//! Lists: any other array that has items.

use super::found::{DocumentShape, ValueShape};
use super::site::{RootSite, Site};
use crate::path::Step;

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    if site.value.has_items() { Some(ValueShape::List) } else { None }
}

/// A document that is the list itself has nothing beside its records.
pub fn at_root(documents: &RootSite) -> Option<DocumentShape> {
    if documents.main?.steps == [Step::Each] { Some(DocumentShape::Records) } else { None }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn a_list_needs_an_item_somewhere() {
        check(&[
            (r#"[{"id":1,"a":[{"b":1}]}]"#, "/(id a[](b))"),
            (r#"[{"id":1,"a":[{"b":1}]},{"a":{"c":1}}]"#, "/(id a[](b c))"),
            (r#"[{"id":1,"a":[]}]"#, "/(id)"),
        ]);
    }
}
