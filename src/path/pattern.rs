//! Patterns: paths from the document's root that cover everything below them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::parse::PathParser;
use super::print::steps_text;
use super::{Base, End, PathError, Step};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    /// Without functions, and with `[]` only before another list step: a pattern passes through
    /// the rest by itself.
    steps: Vec<Step>,
}

impl Pattern {
    /// The pattern for what `steps` reach from the root.
    pub fn covering(steps: &[Step]) -> Pattern {
        let takes_item = |step: &Step| step.is_list() && *step != Step::Members;
        let mut kept = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            // Which item these take is not known from the item, so the pattern covers them all.
            let is_any_item = step.is_row_step() || matches!(step, Step::Each | Step::FromEnd(_));
            match step {
                _ if is_any_item && steps.get(index + 1).is_some_and(takes_item) => {
                    kept.push(Step::Each);
                }
                _ if is_any_item => {}
                Step::Json | Step::View(_) => {}
                Step::Split(_) | Step::Unwrap => break,
                // One choice is the value itself.
                Step::Either(choices) if choices.iter().any(Vec::is_empty) => break,
                Step::Members => kept.push(Step::Glob("*".into())),
                other => kept.push(other.clone()),
            }
        }
        Pattern { steps: kept }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Reads patterns separated by line breaks, commas or semicolons.
    pub fn parse_list(text: &str) -> Result<Vec<Pattern>, PathError> {
        let (mut quote, mut escaped, mut in_brackets) = (None, false, false);
        // Inside quotes they are text. Single quotes are quotes only in a filter.
        let separates = |c: char| {
            match (quote, c) {
                _ if escaped => escaped = false,
                (Some('"'), '\\') => escaped = true,
                (Some(open), _) if open == c => quote = None,
                (Some(_), _) => {}
                (None, '"') => quote = Some(c),
                (None, '\'') if in_brackets => quote = Some(c),
                (None, '[' | ']') => in_brackets = c == '[',
                (None, _) => return matches!(c, '\n' | ',' | ';'),
            }
            false
        };
        text.split(separates).filter(|it| !it.trim().is_empty()).map(str::parse).collect()
    }
}

impl Step {
    /// Whether this step alone leads to the member named `key`.
    pub fn takes_key(&self, key: &[u8]) -> bool {
        match self {
            Step::Key(own) => own.as_bytes() == key,
            Step::Glob(glob) => glob_matches(glob.as_bytes(), key),
            Step::Either(choices) => {
                choices.iter().any(|it| matches!(&it[..], [only] if only.takes_key(key)))
            }
            _ => false,
        }
    }
}

/// Whether `text` matches `glob`, in which only `*` is special.
pub fn glob_matches(glob: &[u8], text: &[u8]) -> bool {
    let mut pieces = glob.split(|byte| *byte == b'*');
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        match memchr::memmem::find(rest, piece) {
            Some(at) => rest = &rest[at + piece.len()..],
            None => return false,
        }
    }
    rest.ends_with(last)
}

impl FromStr for Pattern {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Pattern, PathError> {
        let path = PathParser::new(text, true).path()?;
        let refuse = |cause: &str| PathError { text: text.into(), offset: 0, cause: cause.into() };
        if text.trim().is_empty() {
            return Err(refuse("a pattern cannot be blank"));
        }
        let is_too_fine = |step: &Step| matches!(step, Step::FromEnd(_) | Step::Split(_));
        if path.steps.iter().any(is_too_fine) || Step::count_row_steps(&path.steps) > 0 {
            return Err(refuse("a pattern has no `[-1]`, `[#index]`, `$` or split()"));
        }
        if matches!(path.base, Base::Up(_) | Base::Via(_) | Base::Above) || path.end != End::Value {
            return Err(refuse("a pattern names keys from the document's root"));
        }
        Ok(Pattern::covering(&path.steps))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&steps_text(&self.steps, false))
    }
}

impl TryFrom<String> for Pattern {
    type Error = PathError;

    fn try_from(text: String) -> Result<Pattern, PathError> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> String {
        pattern.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_patterns_without_the_steps_that_they_pass_by_themselves() {
        let cases = [
            ("a, b;c\nd", "a b c d"),
            ("/a[]/b", "a/b"),
            ("a[][2]", "a[][2]"),
            ("a/json()/b", "a/b"),
            ("m{}/v", "m/*/v"),
            ("a[k='x,y'], it's, b", "a[k='x,y'] it's b"),
            (" , ", ""),
        ];
        for (text, expected) in cases {
            let patterns = Pattern::parse_list(text).unwrap();
            let printed: Vec<_> = patterns.iter().map(Pattern::to_string).collect();
            assert_eq!(printed.join(" "), expected);
        }
    }

    #[test]
    fn a_star_stands_for_any_text() {
        let cases = [
            ("a", "a", true),
            ("a", "ab", false),
            ("*", "", true),
            ("a*c", "abc", true),
            ("a*a", "a", false),
            ("*b*d", "abcd", true),
            ("*d*b*", "abcd", false),
        ];
        for (glob, text, expected) in cases {
            assert_eq!(glob_matches(glob.as_bytes(), text.as_bytes()), expected, "{glob} {text}");
        }
    }
}
