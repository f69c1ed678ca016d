//! An object without a shape: a part for each key, named without the words that say nothing.

use super::copies;
use super::found::{Part, Role, by_key};
use super::site::Site;
use super::wrapper_words::only_wraps;
use crate::path::Step;

/// Where converters from XML put an element's attributes.
const ATTRIBUTE_HOLDERS: [&str; 4] = ["$", "@attributes", "_attributes", "@attr"];

pub fn named<'a>(site: &Site<'a, '_>) -> Vec<Part<'a>> {
    let mut parts = by_key(site.value);
    let copies = copies::keys(site);
    for (part, (key, field)) in parts.iter_mut().zip(site.value.fields()) {
        if copies.contains(key) {
            part.role = Role::Json;
        }
        let holds_attributes = ATTRIBUTE_HOLDERS.contains(&key) && field.objects == field.count();
        let is_headed =
            field.objects > 0 && site.preferences.is_headed(&site.steps_to(&part.steps));
        if holds_attributes || is_headed || only_wraps(site, key, field) {
            part.named.clear();
        } else if let Some(attribute) = key.strip_prefix('@')
            && attribute.starts_with(char::is_alphabetic)
            && !attribute.contains('.')
            && site.value.field(attribute).is_none()
        {
            part.named = vec![Step::key(attribute)];
        }
    }
    parts
}
