//! Paths as people type them from habit: `$.data.records[0]` and `result.items`.

use super::{Base, End, Path, PathError, Step};
use crate::base::words::quoted;

/// Reads a typed path. `in_sample` says whether the sample has a path, so that a key which
/// really holds a dot wins over the dotted reading.
pub fn read_typed(text: &str, in_sample: impl Fn(&Path) -> bool) -> Result<Path, PathError> {
    let text = text.trim();
    let literal = text.parse::<Path>();
    if literal.as_ref().is_ok_and(&in_sample) {
        return literal;
    }
    let typed = match text.strip_prefix('$') {
        Some(rest) if rest.is_empty() || rest.starts_with(['.', '[']) => from_json_path(text)?,
        _ => literal?,
    };
    // Resolved from the left, since each key's reading depends on the ones before it.
    let mut path = Path { base: typed.base, steps: Vec::new(), end: End::Value };
    for step in typed.steps {
        match step.as_key() {
            Some(key) if key.contains('.') && !is_in_quotes(key, text) => {
                push_dotted(&mut path, key, &in_sample);
            }
            _ => path.steps.push(step),
        }
    }
    Ok(Path { end: typed.end, ..path })
}

fn is_in_quotes(key: &str, typed: &str) -> bool {
    typed.contains(&quoted(key)) || typed.contains(&format!("'{key}'"))
}

/// Adds the keys in `dotted`: each time the longest that the sample has, or else a single word.
fn push_dotted(path: &mut Path, dotted: &str, in_sample: impl Fn(&Path) -> bool) {
    let words: Vec<_> = dotted.split('.').filter(|word| !word.is_empty()).collect();
    let mut rest = &words[..];
    while !rest.is_empty() {
        for length in (1..=rest.len()).rev() {
            path.steps.push(Step::Key(rest[..length].join(".")));
            if length == 1 || in_sample(path) {
                rest = &rest[length..];
                break;
            }
            path.steps.pop();
        }
    }
}

/// `text` starts with `$`. Keys with dots between them stay one key here.
fn from_json_path(text: &str) -> Result<Path, PathError> {
    let mut steps = Vec::new();
    let mut rest = &text[1..];
    while !rest.is_empty() {
        let after = match rest.strip_prefix('[') {
            Some(inside) => push_selector(inside, &mut steps),
            None => push_keys(rest, &mut steps),
        };
        rest = after.map_err(|cause| PathError {
            text: text.to_owned(),
            offset: text.len() - rest.len(),
            cause: cause.to_owned(),
        })?;
    }
    Ok(Path { base: Base::Root, steps, end: End::Value })
}

/// Reads what follows a `[`, and gives the text after the `]`.
fn push_selector<'a>(inside: &'a str, steps: &mut Vec<Step>) -> Result<&'a str, &'static str> {
    const UNCLOSED: &str = "expected `]`";
    if let Some(quote @ ('\'' | '"')) = inside.chars().next() {
        let (key, after) = inside[1..].split_once(&format!("{quote}]")).ok_or(UNCLOSED)?;
        steps.push(Step::key(key));
        return Ok(after);
    }
    let (selector, after) = inside.split_once(']').ok_or(UNCLOSED)?;
    if selector.is_empty() || selector == "*" {
        steps.push(Step::Each);
    } else {
        // JSONPath counts from 0.
        let position = selector.parse::<u32>().ok().and_then(|index| index.checked_add(1));
        let position = position.ok_or("expected `*`, an index or a 'key'")?;
        steps.push(Step::Position(position as usize));
    }
    Ok(after)
}

/// Reads the keys and `.*` before the next `[`, and gives the text from there.
fn push_keys<'a>(text: &'a str, steps: &mut Vec<Step>) -> Result<&'a str, &'static str> {
    let (keys, after) = text.split_at(text.find('[').unwrap_or(text.len()));
    if keys.contains("..") {
        return Err("`..` is not supported; name every key");
    }
    for (index, run) in keys.split(".*").enumerate() {
        if index > 0 {
            steps.push(Step::Members);
        }
        let run = run.trim_matches('.');
        if !run.is_empty() {
            steps.push(Step::key(run));
        }
    }
    Ok(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_slashes_unless_the_sample_has_the_key() {
        // What is typed, a path that the sample has, and what is read.
        let cases = [
            ("a.b/count()", "", "a/b/count()"),
            ("a.b", "a.b", "a.b"),
            ("a.b.c.d", "a/b.c", "a/b.c/d"),
            (r#""a.b"/c.d"#, "", "a.b/c/d"),
            ("$", "", "/"),
            ("$.a.b[0].c[*]", "", "/a/b[1]/c[]"),
            ("$['a.b'][\"]\"].*.c", "", "/a.b/\"]\"{}/c"),
            ("$.a", "$.a", "$.a"),
            ("$oid", "", "$oid"),
        ];
        for (typed, known, expected) in cases {
            let path = read_typed(typed, |path| path.to_string() == known).unwrap();
            assert_eq!(path.to_string(), expected, "{typed}");
        }
    }

    #[test]
    fn the_rest_of_json_path_is_refused_at_its_place() {
        let cases = [
            ("$..a", 1, "not supported"),
            ("$.a[1", 3, "expected `]`"),
            ("$.a['b]", 3, "expected `]`"),
            ("$.a[-1]", 3, "an index"),
            ("$[4294967295]", 1, "an index"),
        ];
        for (typed, offset, cause) in cases {
            let error = read_typed(typed, |_| false).unwrap_err();
            assert_eq!(error.offset, offset, "{error}");
            assert!(error.cause.contains(cause), "{error}");
        }
    }
}
