//! Lets formulas follow a lookup that gets another name.

use crate::formula::{Form, parse};
use crate::project::{Edit, Lookup, Project};

/// `lookups` are to take the place of the project's. One counts as renamed if it stands where one
/// stood whose name is gone.
pub fn follow_lookup_names(project: &Project, lookups: &[Lookup]) -> Vec<Edit> {
    let is_among = |name: &str, all: &[Lookup]| {
        all.iter().any(|lookup| lookup.name.to_lowercase() == name.to_lowercase())
    };
    let mut renamed = Vec::new();
    for (old, new) in project.lookups.iter().zip(lookups) {
        if !is_among(&old.name, lookups) && !is_among(&new.name, &project.lookups) {
            renamed.push((old.name.to_lowercase(), &new.name[..]));
        }
    }
    let mut edits = Vec::new();
    for mentioning in project.mentionings().iter().filter(|it| !it.is_path()) {
        let text = with_names(&mentioning.text, &renamed);
        if text != mentioning.text {
            edits.push(mentioning.edit(text));
        }
    }
    edits
}

fn with_names(formula: &str, renamed: &[(String, &str)]) -> String {
    let mut text = formula.to_owned();
    let Ok(syntax) = parse(formula) else { return text };
    let (mut pending, mut replacements) = (vec![&syntax], Vec::new());
    while let Some(syntax) = pending.pop() {
        if let (Form::Call(function), [first, ..]) = (&syntax.form, &syntax.parts[..])
            && let (true, Form::Text(name)) = (function.text == "lookup", &first.form)
            && let Some((_, new)) = renamed.iter().find(|(old, _)| *old == name.to_lowercase())
        {
            replacements.push((first.span.clone(), format!("'{}'", new.replace('\'', "''"))));
        }
        pending.extend(&syntax.parts);
    }
    replacements.sort_by_key(|(span, _)| span.start);
    for (span, name) in replacements.into_iter().rev() {
        text.replace_range(span, &name);
    }
    text
}
