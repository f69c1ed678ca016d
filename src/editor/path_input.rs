//! Typing a path, with completion from the sample.

use eframe::egui::{CompletionPopup, Id, Key, RectAlign, Response, Suggestion, TextEdit, Ui};

use super::context::Context;
use super::widgets::CODE;
use crate::base::words::shortened;
use crate::path::{Base, Meta, Path, PathError, Step, read_typed};
use crate::profile::Summary;

const MOST_PATHS: usize = 20_000;
const MOST_SUGGESTIONS: usize = 12;

/// The paths that the sample has from one starting point.
#[derive(Default)]
pub struct KnownPaths(Vec<Known>);

struct Known {
    text: String,
    steps: Vec<Step>,
    example: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Values,
    Lists,
}

impl KnownPaths {
    /// From an item of the transaction `from`, or from the document's root.
    pub fn new(cx: &Context, from: Option<usize>, wanted: Wanted) -> KnownPaths {
        let profiled = cx
            .sample
            .scanned
            .as_ref()
            .and_then(|it| it.profile.root.follow(from.map_or(&[], |at| &cx.placed[at].steps)));
        // The dry run also knows the keys under a header, and inside strings.
        let unread = cx.sample.current().and_then(|dry_run| {
            dry_run.findings().unread.get(&from.map(crate::engine::TransactionIndex))
        });
        let (mut all, mut seen) = (Vec::new(), foldhash::HashSet::default());
        let base = if from.is_none() && wanted == Wanted::Lists { Base::Root } else { Base::Item };
        let mut add = |steps: &[Step], node: &Summary| {
            let is_list = matches!(steps.last(), Some(Step::Each | Step::Members));
            let is_value =
                node.stats.values() + node.stats.nulls > 0 && !steps.contains(&Step::Members);
            if all.len() < MOST_PATHS
                && (if wanted == Wanted::Lists { is_list } else { is_value })
                && seen.insert(steps.to_vec())
            {
                let example = node
                    .stats
                    .example
                    .as_ref()
                    .map(|(text, _)| shortened(text, 24))
                    .unwrap_or_default();
                all.push(Known {
                    text: Path { base, ..Path::relative(steps.to_vec()) }.to_string(),
                    steps: steps.to_vec(),
                    example,
                });
            }
        };
        profiled
            .as_deref()
            .into_iter()
            .chain(unread)
            .for_each(|node| node.visit(&mut Vec::new(), &mut add));
        KnownPaths(all)
    }

    /// Reads what was typed, with dots for slashes unless the sample has such a key.
    pub fn read(&self, text: &str) -> Result<Path, PathError> {
        let keys = |steps: &[Step]| {
            steps.iter().filter_map(Step::as_key).map(str::to_owned).collect::<Vec<_>>()
        };
        let has = |path: &Path| {
            self.0.is_empty()
                || self.0.iter().any(|known| keys(&known.steps).starts_with(&keys(&path.steps)))
        };
        read_typed(text, |path| !text.starts_with('$') && has(path))
    }

    fn suggestions(&self, typed: &str) -> Vec<Suggestion> {
        if typed.starts_with('#') {
            let names = Meta::NAMES.iter().map(|(name, _)| *name);
            return names
                .clone()
                .filter(|name| name.starts_with(typed) && names.clone().all(|it| it != typed))
                .map(Suggestion::new)
                .collect();
        }
        if self.0.iter().any(|known| known.text == typed) {
            return Vec::new();
        }
        let typed = typed.to_lowercase();
        let mut found: Vec<_> = self
            .0
            .iter()
            .filter_map(|known| Some((known.text.to_lowercase().find(&typed)?, known)))
            .take(500)
            .collect();
        found.sort_by_key(|(at, _)| *at > 0);
        found
            .into_iter()
            .take(MOST_SUGGESTIONS)
            .map(|(_, known)| Suggestion::new(&known.text).description(&known.example))
            .collect()
    }

    /// Tab takes the highlighted suggestion; so does Enter, but only once the arrow keys have
    /// been used, since otherwise a path that merely starts another could not be typed.
    pub fn input(&self, ui: &mut Ui, id: Id, edit: TextEdit) -> Response {
        let has_moved =
            ui.input(|input| input.key_pressed(Key::ArrowDown) || input.key_pressed(Key::ArrowUp));
        let was_browsing = ui.data(|data| data.get_temp(id.with("browsing"))).unwrap_or(false);
        let keys = if was_browsing { vec![Key::Tab, Key::Enter] } else { vec![Key::Tab] };
        let popup = CompletionPopup::new(id)
            .word_boundary(|_| false)
            .align(RectAlign::BOTTOM_START)
            .accept_keys(keys);
        let output = popup.show(ui, edit.font(CODE), |query| self.suggestions(query.text));
        ui.data_mut(|data| {
            data.insert_temp(id.with("browsing"), output.is_open && (was_browsing || has_moved))
        });
        output.text_edit.response.response
    }
}
