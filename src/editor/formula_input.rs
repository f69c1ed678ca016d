//! Typing a formula, with completion of its names and its fault underlined.

use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    CompletionPopup, Id, RectAlign, Response, Stroke, Suggestion, TextBuffer, TextEdit, TextFormat,
    Ui,
};

use super::theme::{font, palette, size};
use super::widgets::completing;
use crate::formula::{is_in_word, spelled, usages};
use crate::project::{Placement, Project, TransactionIndex};

const MOST_SUGGESTIONS: usize = 10;

/// What a formula of one transaction can name: its own fields first, then others', then functions.
pub struct KnownNames(Vec<KnownName>);

struct KnownName {
    /// As it is written in a formula.
    text: String,
    /// In lower case and without quotes.
    sought: String,
    about: String,
}

impl KnownNames {
    pub fn new(project: &Project, placed: &Placement, own: TransactionIndex) -> KnownNames {
        let mut names = KnownNames(Vec::new());
        for field in &placed[own].transaction.fields {
            names.add(spelled(&field.name), field.ty.to_string());
        }
        for relative in placed.lineage(own).skip(1).chain(placed.family(own).skip(1)) {
            let transaction = placed[relative].transaction;
            let prefix = spelled(&transaction.name);
            let place = if relative > own { ", inside sum(…) or the like" } else { "" };
            for field in &transaction.fields {
                let text = format!("{prefix}.{}", spelled(&field.name));
                names.add(text, format!("{}{place}", field.ty));
            }
        }
        for lookup in &project.lookups {
            let text = format!("lookup('{}', ", lookup.name.replace('\'', "''"));
            names.add(text, lookup.ty.to_string());
        }
        for (name, usage) in usages() {
            names.add(format!("{name}("), usage);
        }
        names
    }

    fn add(&mut self, text: String, about: String) {
        self.0.push(KnownName { sought: text.replace('"', "").to_lowercase(), text, about });
    }

    /// Those that start with `word` come before those that hold it. A whole name has none.
    fn completions(&self, word: &str) -> Vec<&KnownName> {
        let sought = word.replace('"', "").to_lowercase();
        let is_whole = |known: &KnownName| known.text.to_lowercase() == word.to_lowercase();
        if !sought.starts_with(|first: char| !first.is_ascii_digit()) || self.0.iter().any(is_whole)
        {
            return Vec::new();
        }
        let mut matches: Vec<_> =
            self.0.iter().filter(|known| known.sought.contains(&sought)).collect();
        matches.sort_by_key(|known| !known.sought.starts_with(&sought));
        matches.truncate(MOST_SUGGESTIONS);
        matches
    }

    /// `fault` is in bytes of `text` as that was in the frame before.
    pub fn input(
        &self,
        ui: &mut Ui,
        id: Id,
        text: &mut String,
        fault: Option<Range<usize>>,
    ) -> Response {
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _width: f32| {
            let job = underlined(ui, text.as_str(), fault.clone());
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let edit = TextEdit::singleline(text)
            .font(font::CODE)
            .margin(size::PADDING)
            .desired_width(f32::INFINITY)
            .layouter(&mut layouter);
        let popup = CompletionPopup::new(id)
            .word_boundary(|character| !is_in_word(character) && !matches!(character, '.' | '"'))
            .align(RectAlign::TOP_START);
        completing(ui, id, popup, edit, |query| {
            let before = query.text.chars().take(query.word_range.start.into());
            let is_in_text = before.filter(|character| *character == '\'').count() % 2 == 1;
            let matches = if is_in_text { Vec::new() } else { self.completions(query.word) };
            matches
                .iter()
                .map(|known| Suggestion::new(&known.text).description(&known.about))
                .collect()
        })
    }
}

fn underlined(ui: &Ui, text: &str, fault: Option<Range<usize>>) -> LayoutJob {
    let plain = TextFormat::simple(font::CODE, palette(ui).text);
    let bad = palette(ui).bad;
    let marked = TextFormat {
        underline: Stroke::new(size::MARKER, bad.text),
        background: bad.ground,
        ..TextFormat::simple(font::CODE, bad.text)
    };
    let span = fault.and_then(|fault| visible(text, fault)).unwrap_or(0..0);
    let mut job = LayoutJob::default();
    job.append(&text[..span.start], 0.0, plain.clone());
    job.append(&text[span.clone()], 0.0, marked);
    job.append(&text[span.end..], 0.0, plain);
    job
}

/// Where something is missing, the character before it is marked.
fn visible(text: &str, fault: Range<usize>) -> Option<Range<usize>> {
    if !text.get(fault.clone())?.is_empty() {
        return Some(fault);
    }
    let (start, last) = text[..fault.start].trim_end().char_indices().next_back()?;
    Some(start..start + last.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_always_has_something_to_underline() {
        let cases = [("a + bé", 4..7, Some(4..7)), ("é +  ", 6..6, Some(3..4)), ("é", 1..9, None)];
        for (text, fault, expected) in cases {
            assert_eq!(visible(text, fault), expected, "{text}");
        }
    }
}
