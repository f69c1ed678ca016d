//! Picks inputs by the ends of their names.

use std::fmt;

use glob::{MatchOptions, Pattern};

/// Globs such as `users.json` or `logs/*/*.json`. Without any, it takes every input.
#[derive(Clone, Debug, Default)]
pub struct FileChoice(Vec<Pattern>);

impl FileChoice {
    pub fn new(globs: &[String]) -> Result<FileChoice, String> {
        let read = |glob: &String| {
            Pattern::new(glob).map_err(|error| format!("bad glob `{glob}`: {}", error.msg))
        };
        Ok(FileChoice(globs.iter().map(read).collect::<Result<_, _>>()?))
    }

    pub fn takes_all(&self) -> bool {
        self.0.is_empty()
    }

    pub fn takes(&self, name: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let after_folders = name.match_indices(['/', '\\']).map(|(index, _)| &name[index + 1..]);
        let mut ends = std::iter::once(name).chain(after_folders);
        self.0.is_empty() || ends.any(|end| self.0.iter().any(|it| it.matches_with(end, options)))
    }
}

impl fmt::Display for FileChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|glob| format!("`{glob}`"))).join(" or "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_whole_parts_at_the_end_of_a_name() {
        let cases = [
            ("users.json", "export.zip/users.json", true),
            ("users.json", "export.zip/old_users.json", false),
            ("logs/*.json", "in/logs/a.json", true),
            ("logs/*.json", "in/logs/old/a.json", false),
            ("logs/**/*.json", "in/logs/old/a.json", true),
        ];
        for (glob, name, expected) in cases {
            let choice = FileChoice::new(&[glob.to_owned()]).unwrap();
            assert_eq!(choice.takes(name), expected, "{glob} for {name}");
        }
    }
}
