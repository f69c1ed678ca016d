//! What a file's name says about its content.

use crate::base::place::Place;

const JSON: [&str; 5] = ["json", "jsonl", "ndjson", "geojson", "har"];
const YAML: [&str; 2] = ["yaml", "yml"];
const COMPRESSED: [&str; 2] = ["gz", "zst"];

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn is_compressed(name: &str) -> bool {
    has_extension(name, &COMPRESSED)
}

pub fn is_yaml(name: &str) -> bool {
    let name = Place::parse(name).without_query();
    has_extension(
        name.rsplit_once('.').filter(|_| is_compressed(name)).map_or(name, |(inner, _)| inner),
        &YAML,
    )
}

/// Whether a file of this name is read when its folder, archive or message is.
pub fn is_input(name: &str) -> bool {
    !name.starts_with('.')
        && [&JSON[..], &YAML, &COMPRESSED, &["zip"]]
            .iter()
            .any(|extensions| has_extension(name, extensions))
}
