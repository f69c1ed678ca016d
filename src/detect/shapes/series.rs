//! A series of records: several documents that have lists in them, but are not pages.

use super::found::DocumentShape;
use super::page::is_page;
use super::site::RootSite;

pub fn recognise(documents: &RootSite) -> Option<DocumentShape> {
    let profile = documents.profile;
    if profile.is_series() && !is_page(&profile.root, documents.main?) {
        Some(DocumentShape::Records)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn documents_are_records_if_there_are_several() {
        check(&[
            (r#"{"id":1,"lines":[{"a":1}]} {"id":2,"lines":[{"a":1}]}"#, "/(id lines[](a))"),
            (r#"{"id":1,"lines":[{"a":1}]}"#, "/lines[](a) /(id)"),
        ]);
    }
}
