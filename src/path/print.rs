//! Writes a path so that it reads back the same.

use std::fmt;

use super::parse::{COMPARISON, SPECIAL};
use super::{Base, End, Literal, Meta, Path, Step};
use crate::base::words::quoted;

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = match self.base {
            Base::Document => return f.write_str("/."),
            Base::Root => f.write_str("/").map(|()| Vec::new())?,
            Base::Item => Vec::new(),
            Base::Up(levels) => vec!["..".to_owned(); levels],
            Base::Via(list) => vec![format!("#via({list})")],
        };
        if !self.steps.is_empty() {
            parts.push(steps_text(&self.steps, false));
        }
        match &self.end {
            End::Value if parts.is_empty() && self.base == Base::Item => parts.push(".".into()),
            End::Value => {}
            End::Count => parts.push("count()".into()),
            End::Join(separator) => parts.push(format!("join({})", text_literal(separator))),
            End::Meta(meta) => parts.push(meta.to_string()),
        }
        f.write_str(&parts.join("/"))
    }
}

impl fmt::Display for Meta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Meta::NAMES.iter().filter(|(_, it)| it == self).try_for_each(|(name, _)| f.write_str(name))
    }
}

/// `nested` is for steps inside brackets, where a bare `|` would end them.
pub(super) fn steps_text(steps: &[Step], nested: bool) -> String {
    let mut text = String::new();
    for step in steps {
        if !text.is_empty() && !step.is_list() {
            text.push('/');
        }
        text += &match step {
            Step::Key(key) => key_text(key),
            Step::Glob(glob) => glob.clone(),
            Step::Each => "[]".to_owned(),
            Step::Members => "{}".to_owned(),
            Step::Position(position) => format!("[{position}]"),
            Step::Json => "json()".to_owned(),
            Step::Filter(filter) => {
                let sign = if filter.negated { "!=" } else { "=" };
                let literal = match &filter.literal {
                    Literal::Null => "null".to_owned(),
                    Literal::Text(text) => text_literal(text),
                    Literal::Number(number) => number.clone(),
                };
                format!("[{}{sign}{literal}]", steps_text(&filter.steps, true))
            }
            Step::Either(choices) => {
                let texts: Vec<_> = choices.iter().map(|it| steps_text(it, true)).collect();
                let bare = !nested && choices.iter().all(|it| matches!(it[..], [Step::Key(_)]));
                if bare { texts.join("|") } else { format!("({})", texts.join("|")) }
            }
        };
    }
    if text.is_empty() { ".".to_owned() } else { text }
}

fn key_text(key: &str) -> String {
    let special = |c: char| {
        SPECIAL.contains(c) || COMPARISON.contains(c) || "*,;".contains(c) || c.is_control()
    };
    let bare = !matches!(key, "" | "." | "..")
        && !key.starts_with('#')
        && key.trim() == key
        && !key.contains(special);
    if bare { key.to_owned() } else { quoted(key) }
}

fn text_literal(text: &str) -> String {
    if text.contains(char::is_control) {
        quoted(text)
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
