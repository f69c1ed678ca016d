//! Writes a path so that it reads back the same.

use std::fmt;

use super::parse::{COMPARISON, SPECIAL};
use super::{Base, End, Filter, Literal, Meta, Path, Step};
use crate::base::words::quoted;

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = match self.base {
            Base::Document => return f.write_str("/."),
            Base::Root => {
                f.write_str("/")?;
                Vec::new()
            }
            Base::Item => Vec::new(),
            Base::Above if self.steps.is_empty() && self.end == End::Value => {
                return f.write_str("#above/.");
            }
            Base::Above => vec!["#above".to_owned()],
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
            // Only for showing: a file has it under a key of its own.
            End::Formula(text) => parts.push(format!("= {text}")),
        }
        f.write_str(&parts.join("/"))
    }
}

impl fmt::Display for Meta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = Meta::NAMES.iter().find(|(_, meta)| meta == self).expect("all have names");
        f.write_str(name)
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
            Step::FromEnd(position) => format!("[-{position}]"),
            Step::OwnPosition => "[#index]".to_owned(),
            Step::Split(separator) => format!("split({})", text_literal(separator)),
            Step::Json => "json()".to_owned(),
            Step::Unwrap => "unwrap()".to_owned(),
            Step::View(view) => view.spelling().to_owned(),
            Step::Filter(filter) => filter_text(filter),
            Step::Either(choices) => choices_text(choices, nested),
        };
    }
    if text.is_empty() { ".".to_owned() } else { text }
}

fn filter_text(filter: &Filter) -> String {
    let sign = if filter.negated { "!=" } else { "=" };
    let literal = match &filter.literal {
        Literal::Null => "null".to_owned(),
        Literal::Text(text) => text_literal(text),
        Literal::Number(number) => number.clone(),
        Literal::Field(name) => format!("${}", key_text(name)),
    };
    format!("[{}{sign}{literal}]", steps_text(&filter.steps, true))
}

fn choices_text(choices: &[Vec<Step>], nested: bool) -> String {
    let texts: Vec<_> = choices.iter().map(|choice| steps_text(choice, true)).collect();
    let are_single_keys = choices.iter().all(|choice| matches!(choice[..], [Step::Key(_)]));
    if are_single_keys && !nested { texts.join("|") } else { format!("({})", texts.join("|")) }
}

fn key_text(key: &str) -> String {
    // The same text must read back inside a filter, as a pattern and in a list of patterns.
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
    // Only double quotes have escapes.
    if text.contains(char::is_control) {
        quoted(text)
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

impl From<Path> for String {
    fn from(path: Path) -> String {
        path.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling_that_reads_back() {
        let cases = [
            ("", "."),
            ("/", "/"),
            ("/.", "/."),
            ("../../#id", "../../#id"),
            ("#via(1)#key", "#via(1)/#key"),
            ("/a/[*]/{}/[2]/json()/count()", "/a[]{}[2]/json()/count()"),
            (r#""a b"/"é""#, "a b/é"),
            (r##"""/"."/" a"/"#a""##, r##"""/"."/" a"/"#a""##),
            ("a=b/*/c,d", r#""a=b"/"*"/"c,d""#),
            ("a[-2][#index]/split(\";\")[]", "a[-2][#index]/split(';')[]"),
            ("/a[id = $unit price ]/b", "/a[id=$unit price]/b"),
            (r#"a[id=$"b]"]"#, r#"a[id=$"b]"]"#),
            ("#above/a", "#above/a"),
            ("#above/.", "#above/."),
            ("(a|b)", "a|b"),
            ("a|.", "(a|.)"),
            ("[(a|b) != 1.0]", "[(a|b)!=1.0]"),
            (r#"[a="it's"]"#, "[a='it''s']"),
            (r#"join("\n")"#, r#"join("\n")"#),
        ];
        for (typed, printed) in cases {
            let path: Path = typed.parse().unwrap();
            assert_eq!(path.to_string(), printed);
            assert_eq!(printed.parse(), Ok(path));
        }
    }
}
