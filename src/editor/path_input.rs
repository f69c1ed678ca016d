//! Typing a path, with completion from the sample.

use eframe::egui::{CompletionPopup, Id, RectAlign, Response, Suggestion, TextEdit, Ui};
use foldhash::HashSet;

use super::context::Context;
use super::theme::font;
use super::widgets::completing;
use crate::base::words::{end_of, shortened};
use crate::path::{Base, Meta, Path, PathError, Step, read_typed};
use crate::profile::Summary;
use crate::project::TransactionIndex;

const MOST_PATHS: usize = 20_000;
/// Only so many of the paths that match are ranked.
const MOST_MATCHES: usize = 500;
const MOST_SUGGESTIONS: usize = 12;
const MOST_EXAMPLE_CHARACTERS: usize = 24;

/// The paths that the sample has from one starting point.
pub struct KnownPaths(Vec<KnownPath>);

struct KnownPath {
    text: String,
    steps: Vec<Step>,
    /// Empty if it has none.
    example: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Values,
    Lists,
}

impl Wanted {
    fn includes(self, steps: &[Step], summary: &Summary) -> bool {
        match self {
            Wanted::Lists => matches!(steps.last(), Some(Step::Each | Step::Members)),
            Wanted::Values => {
                summary.stats.values() + summary.stats.nulls > 0 && !steps.contains(&Step::Members)
            }
        }
    }
}

impl KnownPaths {
    /// From an item of the transaction `from`, or from the document's root.
    pub fn new(cx: &Context, from: Option<TransactionIndex>, wanted: Wanted) -> KnownPaths {
        let start = from.map_or(&[][..], |transaction| &cx.placed[transaction].steps);
        let scanned = cx.sample.scanned.as_ref();
        let profiled = scanned.and_then(|scanned| scanned.profile.root.follow(start));
        // The dry run also knows the keys under a header, and inside strings.
        let unread = cx.sample.current().and_then(|dry_run| dry_run.findings().unread.get(&from));
        let base = if from.is_none() && wanted == Wanted::Lists { Base::Root } else { Base::Item };
        KnownPaths::of(profiled.as_deref().into_iter().chain(unread), base, wanted)
    }

    fn of<'a>(starts: impl Iterator<Item = &'a Summary>, base: Base, wanted: Wanted) -> KnownPaths {
        let mut paths = Vec::new();
        let mut seen = HashSet::default();
        for start in starts {
            start.visit(&mut Vec::new(), &mut |steps: &[Step], summary: &Summary| {
                if paths.len() < MOST_PATHS
                    && wanted.includes(steps, summary)
                    && seen.insert(steps.to_vec())
                {
                    paths.push(KnownPath::new(base, steps, summary));
                }
            });
        }
        KnownPaths(paths)
    }

    /// Reads what was typed, with dots for slashes unless the sample has such a key.
    pub fn read(&self, text: &str) -> Result<Path, PathError> {
        read_typed(text, |path| !text.starts_with('$') && self.may_have(path))
    }

    /// Goes by the keys alone, since a position or a filter may stand for any list.
    fn may_have(&self, path: &Path) -> bool {
        let wanted = keys_of(&path.steps);
        self.0.is_empty() || self.0.iter().any(|known| keys_of(&known.steps).starts_with(&wanted))
    }

    /// Each with an example, which may be empty. There are none for a text that is complete.
    fn completions(&self, typed: &str) -> Vec<(&str, &str)> {
        if typed.starts_with('#') {
            let names = Meta::NAMES.map(|(name, _)| name);
            if names.contains(&typed) {
                return Vec::new();
            }
            let matching = names.into_iter().filter(|name| name.starts_with(typed));
            return matching.map(|name| (name, "")).collect();
        }
        if self.0.iter().any(|known| known.text == typed) {
            return Vec::new();
        }
        let typed = typed.to_lowercase();
        let with_offset = |known: &'_ KnownPath| known.text.to_lowercase().find(&typed);
        let matches = self.0.iter().filter_map(|known| Some((with_offset(known)?, known)));
        let mut matches: Vec<_> = matches.take(MOST_MATCHES).collect();
        matches.sort_by_key(|(offset, _)| *offset > 0);
        matches.truncate(MOST_SUGGESTIONS);
        matches.into_iter().map(|(_, known)| (&known.text[..], &known.example[..])).collect()
    }

    /// Their list is as wide as the text box, and would wrap what is longer than `room` characters.
    fn suggestions(&self, typed: &str, room: usize) -> Vec<Suggestion> {
        let suggestion = |(text, example): (&str, &str)| {
            let suggestion = Suggestion::new(text).content(end_of(text, room));
            match room.saturating_sub(text.chars().count() + 3) {
                0..4 => suggestion,
                spare => suggestion.description(shortened(example, spare)),
            }
        };
        self.completions(typed).into_iter().map(suggestion).collect()
    }

    pub fn input(&self, ui: &mut Ui, id: Id, edit: TextEdit) -> Response {
        // The whole text is completed, not its last word.
        let popup =
            CompletionPopup::new(id).word_boundary(|_| false).align(RectAlign::BOTTOM_START);
        let room = ((ui.available_width() - 30.0) / 7.5).max(8.0) as usize;
        completing(ui, id, popup, edit.font(font::CODE), |query| self.suggestions(query.text, room))
    }
}

impl KnownPath {
    fn new(base: Base, steps: &[Step], summary: &Summary) -> KnownPath {
        let example = summary.stats.example.as_ref().map_or("", |(text, _)| text);
        KnownPath {
            text: Path { base, ..Path::relative(steps.to_vec()) }.to_string(),
            steps: steps.to_vec(),
            example: shortened(example, MOST_EXAMPLE_CHARACTERS),
        }
    }
}

fn keys_of(steps: &[Step]) -> Vec<&str> {
    steps.iter().filter_map(Step::as_key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_start_with_the_text_come_before_those_that_hold_it() {
        let sample = Summary::of(r#"{"site":{"town":"Hull"},"Town_id":1,"tags":["a"]}"#);
        let cases = [
            (Wanted::Values, "tow", "Town_id site/town"),
            (Wanted::Values, "site/town", ""),
            (Wanted::Values, "#par", "#parent"),
            (Wanted::Values, "#id", ""),
            (Wanted::Lists, "t", "tags[]"),
        ];
        for (wanted, typed, expected) in cases {
            let known = KnownPaths::of(std::iter::once(&sample), Base::Item, wanted);
            let texts: Vec<_> =
                known.completions(typed).into_iter().map(|(text, _)| text).collect();
            assert_eq!(texts.join(" "), expected, "{typed}");
        }
    }
}
