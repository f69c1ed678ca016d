//! Everything that a formula can call by name, for completing and suggesting.

use super::aggregate::Summary;
use super::functions;

/// Those that the parser or the binder knows itself.
const SPECIAL: [(&str, &str); 8] = [
    ("coalesce", "coalesce(value, …)"),
    ("lookup", "lookup('name', code)"),
    ("var", "var('name', 'default')"),
    ("now", "now()"),
    ("cast", "CAST(value AS type)"),
    ("try_cast", "TRY_CAST(value AS type)"),
    ("extract", "extract(part FROM time)"),
    ("position", "position(part IN text)"),
];

/// Each name once, with how it is called.
pub fn usages() -> Vec<(&'static str, String)> {
    let mut all: Vec<_> =
        SPECIAL.iter().map(|(name, usage)| (*name, (*usage).to_owned())).collect();
    all.extend(Summary::NAMES.iter().map(|(name, usage, _)| (*name, (*usage).to_owned())));
    let named = functions::all().filter(|function| functions::is_called_by_name(function.name));
    all.extend(named.map(|function| (function.name, function.usage())));
    all.sort_by_key(|(name, _)| *name);
    all.dedup_by_key(|(name, _)| *name);
    all
}

pub fn function_names() -> impl Iterator<Item = &'static str> {
    usages().into_iter().map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_has_an_example_of_each_function() {
        let manual = include_str!("../../docs/functions.md").to_lowercase();
        let examples: Vec<_> = manual.lines().filter(|line| line.starts_with("| `")).collect();
        for name in super::function_names() {
            let call = format!("{name}(");
            let starts_word = |line: &str, at: usize| {
                !line[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_')
            };
            let is_in =
                |line: &&str| line.match_indices(&call).any(|(at, _)| starts_word(line, at));
            assert!(examples.iter().any(is_in), "{name}");
        }
    }
}
