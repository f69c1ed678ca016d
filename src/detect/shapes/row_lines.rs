//! Rows as documents: JSON Lines with an array of one length on each line.

use super::found::DocumentShape;
use super::rows::are_rows;
use super::site::RootSite;

pub fn recognise(documents: &RootSite) -> Option<DocumentShape> {
    let profile = documents.profile;
    // An array that is alone in its input is a list.
    if profile.documents() > profile.inputs && are_rows(&profile.root) {
        Some(DocumentShape::Rows)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn several_arrays_of_one_length_are_rows() {
        check(&[
            (r#"[1,"a"] [2,"b"]"#, "/.([1] [2])"),
            (r#"["sku","qty"] ["A",1]"#, "/.(header:first sku qty)"),
            (r#"[1,"a"]"#, "/(.)"),
            (r#"[1,"a"] [2]"#, "/(.)"),
        ]);
    }
}
