//! `rowsmith suggest`, and the few lines of it that follow `detect`.

use std::path::Path;

use super::arguments::Subject;
use super::outcome::{Done, print};
use super::refresh::save;
use super::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::words::{counted, escaped};
use crate::changes::{self, Suggestion, SuggestionKind};
use crate::project::Project;
use crate::source::Inputs;

/// Up to this size, `detect` reads its sample once more for suggestions.
const SMALL_SAMPLE_BYTES: u64 = 32 << 20;
const LINES_AFTER_DETECT: usize = 4;

pub struct Choosing<'a> {
    pub apply: bool,
    /// Numbers in the list, and names of kinds.
    pub only: &'a [String],
    pub json: bool,
}

pub fn suggest(subject: &Subject, Choosing { apply, only, json }: Choosing) -> Result<Done> {
    let (numbers, kinds) = read_choice(only)?;
    let (mut project, inputs, terminal) = subject.load()?;
    inputs.will_read_again();
    let all =
        terminal.showing("Reading", |control| changes::suggest(&project, &inputs, control))?;
    if let Some(number) = numbers.iter().find(|number| !(1..=all.len()).contains(number)) {
        return Err(Error::usage(format!(
            "there is no suggestion {number} among the {}",
            all.len()
        )));
    }
    let mut shown: Vec<_> = (1..).zip(all).collect();
    if !apply {
        shown.retain(|(number, it)| {
            only.is_empty() || numbers.contains(number) || kinds.contains(&it.kind)
        });
        print(listing(&shown, json))?;
        terminal.summary(if shown.is_empty() {
            "No suggestions."
        } else {
            "`--apply` applies all but the guesses; with `--only 1,3` or `--only fold`, just those."
        });
        return Ok(Done::Cleanly);
    }
    shown.retain(|(number, _)| numbers.contains(number));
    let mut applied = Vec::new();
    terminal.showing("Applying", |control| {
        for (_, suggestion) in shown {
            project.apply(&suggestion.edits(&project, &inputs, control)?);
            applied.push(suggestion);
        }
        let is_wanted = |it: &Suggestion| {
            kinds.contains(&it.kind) || (only.is_empty() && !it.kind.is_a_guess())
        };
        if only.len() != numbers.len() || only.is_empty() {
            applied.extend(changes::apply_all(&mut project, &inputs, control, is_wanted)?);
        }
        Ok::<_, Error>(())
    })?;
    if !applied.is_empty() {
        save(&project, &subject.project)?;
    }
    let count = counted(applied.len(), "suggestion");
    print(listing(&(1..).zip(applied).collect::<Vec<_>>(), json))?;
    terminal.summary(&format!("Applied {count} to {}.", subject.project.display()));
    Ok(Done::Cleanly)
}

fn read_choice(only: &[String]) -> Result<(Vec<usize>, Vec<SuggestionKind>)> {
    let (mut numbers, mut kinds) = (Vec::new(), Vec::new());
    for word in only {
        if let Ok(number) = word.parse() {
            numbers.push(number);
        } else if let Some(kind) = SuggestionKind::ALL.into_iter().find(|kind| kind.name() == word)
        {
            kinds.push(kind);
        } else {
            let names = SuggestionKind::ALL.map(SuggestionKind::name).join(", ");
            let error =
                Error::usage(format!("`{word}` is neither a number nor a kind of suggestion"));
            return Err(error.with_help(format!("the kinds are {names}")));
        }
    }
    Ok((numbers, kinds))
}

fn listing(suggestions: &[(usize, Suggestion)], json: bool) -> String {
    if json {
        let suggestions: Vec<_> = suggestions.iter().map(|(_, suggestion)| suggestion).collect();
        return format!("{:#}\n", serde_json::json!(suggestions));
    }
    let mut text = String::new();
    for (number, suggestion) in suggestions {
        let guess = if suggestion.kind.is_a_guess() { ", a guess" } else { "" };
        let (line, kind) = (line(suggestion), suggestion.kind.name());
        text +=
            &format!("{number:>2}. {line} ({kind}{guess})\n    {}\n", escaped(&suggestion.effect));
    }
    text
}

fn line(suggestion: &Suggestion) -> String {
    escaped(&format!("{} {}.", suggestion.finding, suggestion.offer))
}

/// A sample that is large, or comes only once, is not read again for this.
pub fn hint(project: &Project, file: &Path, inputs: &Inputs, terminal: &Terminal) -> String {
    let command = format!("rowsmith suggest {}", file.display());
    if inputs.size_on_disk().is_none_or(|size| size > SMALL_SAMPLE_BYTES) {
        return format!("`{command}` looks for what else may help.");
    }
    // The project is saved, and a run will name whatever stands in the way here.
    let all = terminal
        .showing("Reading", |control| changes::suggest(project, inputs, control))
        .unwrap_or_default();
    if all.is_empty() {
        return String::new();
    }
    let mut text = "Suggestions:\n".to_owned();
    for suggestion in all.iter().take(LINES_AFTER_DETECT) {
        text += &format!("  {}\n", line(suggestion));
    }
    text + &format!(
        "`{command}` lists {} with effects, and `--apply` applies them.",
        counted(all.len(), "suggestion")
    )
}
