//! Paths as people type them from habit: `$.data.records[0]` and `result.items`.

use super::{Base, Path, PathError, Step};
use crate::base::words::quoted;

/// Reads a typed path. `in_sample` says whether the sample has a path, so that a key which
/// really holds a dot wins over the dotted reading.
pub fn read_typed(text: &str, in_sample: impl Fn(&Path) -> bool) -> Result<Path, PathError> {
    let text = text.trim();
    let literal = text.parse::<Path>();
    if literal.as_ref().is_ok_and(&in_sample) {
        return literal;
    }
    let mut path = match text.strip_prefix('$') {
        Some(rest) if rest.is_empty() || rest.starts_with(['.', '[']) => {
            from_json_path(text, rest)?
        }
        _ => literal?,
    };
    // Resolved from the left, since each key's reading depends on the ones before it.
    for step in std::mem::take(&mut path.steps) {
        let Some(mut pieces) = dotted(&step, text) else {
            path.steps.push(step);
            continue;
        };
        while !pieces.is_empty() {
            let exists = |length: &usize| {
                let mut longer = Path { end: Default::default(), ..path.clone() };
                longer.steps.push(Step::Key(pieces[..*length].join(".")));
                in_sample(&longer)
            };
            let length = (2..=pieces.len()).rev().find(exists).unwrap_or(1);
            path.steps.push(Step::Key(pieces.drain(..length).collect::<Vec<_>>().join(".")));
        }
    }
    Ok(path)
}

/// The pieces of a key that was typed with dots and without quotes.
fn dotted<'a>(step: &'a Step, typed: &str) -> Option<Vec<&'a str>> {
    let key = step.as_key().filter(|key| key.contains('.'))?;
    let in_quotes = typed.contains(&quoted(key)) || typed.contains(&format!("'{key}'"));
    (!in_quotes).then(|| key.split('.').filter(|piece| !piece.is_empty()).collect())
}

fn from_json_path(text: &str, mut rest: &str) -> Result<Path, PathError> {
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let refuse = |cause: &str| PathError {
            text: text.to_owned(),
            offset: text.len() - rest.len(),
            cause: cause.to_owned(),
        };
        if let Some(inside) = rest.strip_prefix('[') {
            let quote = inside.chars().next().filter(|c| matches!(c, '\'' | '"'));
            let close = quote.map_or("]".to_owned(), |quote| format!("{quote}]"));
            let inside = &inside[close.len() - 1..];
            let (selector, after) =
                inside.split_once(&close).ok_or_else(|| refuse("expected `]`"))?;
            steps.push(match (selector, selector.parse::<u32>()) {
                _ if quote.is_some() => Step::key(selector),
                ("" | "*", _) => Step::Each,
                (_, Ok(index)) if index < u32::MAX => Step::Position(index as usize + 1),
                _ => return Err(refuse("expected `*`, an index or a 'key'")),
            });
            rest = after;
        } else {
            let keys = rest.split('[').next().unwrap_or_default();
            if keys.contains("..") {
                return Err(refuse("`..` is not supported; name every key"));
            }
            for (index, run) in keys.split(".*").enumerate() {
                steps.extend((index > 0).then_some(Step::Members));
                let run = run.trim_matches('.');
                steps.extend((!run.is_empty()).then(|| Step::key(run)));
            }
            rest = &rest[keys.len()..];
        }
    }
    Ok(Path { base: Base::Root, steps, ..Path::default() })
}
