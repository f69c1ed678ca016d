//! A dictionary as the whole file: one object of many names, each with a value of one kind.

use super::site::Site;

/// A form or a settings file may have dozens of texts.
const FEWEST_KEYS: usize = 100;

pub fn are_data(site: &Site) -> bool {
    site.steps.is_empty()
        && site.is_alone()
        && site.value.field_count() >= FEWEST_KEYS
        && site.value.has_alike_values()
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::transactions;

    #[test]
    fn a_file_of_many_alike_values_is_rows() {
        let object = |count: u32, last: &str| {
            let name = |number| char::from_u32(0x4e00 + number).unwrap();
            let members = (1..count).map(|number| format!(r#""{}":"x","#, name(number)));
            format!(r#"{{{}"z":{last}}}"#, String::from_iter(members))
        };
        let cases = [
            (object(100, r#""x""#), true),
            (object(99, r#""x""#), false),
            (object(100, "1"), false),
            (object(100, r#""x""#).repeat(2), false),
        ];
        for (json, expected) in cases {
            assert_eq!(transactions(&json)[0].path.to_string() == "/{}", expected);
        }
    }
}
