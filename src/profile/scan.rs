//! Reads a whole sample into a profile, streaming and on all cores.

use std::sync::Mutex;

use super::{Labels, Summary};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::json::{Chunk, Cursor, Tape, Unit, Units, flag, is_named_as_lines, starts_reject};
use crate::path::{Base, Path, PathError, Pattern, read_typed};
use crate::pipeline::{Chunks, Needs, Stage, Turn, for_each_chunk};
use crate::project::{OnError, Project};
use crate::source::Inputs;
use crate::value::{Kind, Recognizer, as_text};

/// The longest array that may stand for a row or a header.
const MOST_POSITIONS: usize = 2000;
/// The longest root array that may be an envelope, such as a paging object and then the records.
const ENVELOPE_POSITIONS: usize = 4;
const LARGE_CHUNK_BYTES: u64 = 64 << 10;
const LABEL_KEYS: [&str; 4] = ["name", "id", "label", "title"];

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub root: Summary,
    pub inputs: u64,
    /// Whether an input is JSON Lines by name, though it may have only one line tonight.
    has_lines: bool,
    /// Whether an input is a rejects file.
    pub has_rejects: bool,
}

impl Profile {
    /// `watch` sees the profile grow.
    pub fn scan(
        inputs: &Inputs,
        project: &Project,
        control: &Control,
        watch: impl FnMut(&Profile) + Send,
    ) -> Result<Profile> {
        let control = &control.for_profiling();
        let observer = &Observer::new(project);
        let whole = Mutex::new((Profile::default(), watch));
        let shared = &whole;
        let needs =
            Needs { rejects_lines: project.on_error == OnError::Reject, ..Needs::default() };
        for_each_chunk(Chunks::new(inputs, &needs, control), control, || {
            let (mut tape, mut pooled) = (Tape::default(), None::<Summary>);
            move |chunk: &mut Chunk, turn: &Turn| {
                let mut root = pooled.clone().unwrap_or_default();
                std::mem::swap(&mut tape.text, &mut chunk.bytes);
                let mut units = Units::new(chunk, &mut tape);
                loop {
                    match units.next(&mut tape) {
                        Ok(None) => break,
                        Ok(Some(Unit::Skeleton)) => {}
                        Ok(Some(_)) => _ = observer.add_at(&mut root, &mut tape, units.root, true),
                        Err(broken)
                            if broken.line.is_some() && project.on_error == OnError::Reject => {}
                        Err(broken) => return Err(broken.error),
                    }
                }
                std::mem::swap(&mut tape.text, &mut chunk.bytes);
                root.place_in_sample(turn.chunk());
                turn.wait(Stage::Number)?;
                let (profile, watch) = &mut *lock(shared);
                profile.root.merge(&root);
                // This walks the whole profile, which only a large chunk pays for.
                if chunk.size > LARGE_CHUNK_BYTES {
                    pooled = profile.root.pooled_objects();
                }
                if chunk.first {
                    profile.inputs += 1;
                    profile.has_lines |= is_named_as_lines(&chunk.source);
                    profile.has_rejects |= starts_reject(chunk.text());
                }
                watch(profile);
                turn.pass(Stage::Number);
                Ok(())
            }
        })?;
        Ok(sync::unwrap(whole).0)
    }

    /// Reads an entry point as a person typed it.
    pub fn read_entry(&self, typed: &str) -> Result<Path, PathError> {
        let path = read_typed(typed, |path| self.root.follow(&path.steps).is_some())?;
        Ok(if path.base == Base::Item { Path { base: Base::Root, ..path } } else { path })
    }

    /// Those of `patterns` that cover no value.
    pub fn unmatched<'a>(&self, patterns: &'a [Pattern]) -> impl Iterator<Item = &'a Pattern> {
        let mut left: Vec<_> =
            patterns.iter().filter(|it| !it.steps().iter().any(|step| step.is_list())).collect();
        if !left.is_empty() {
            self.root.visit(&mut Vec::new(), &mut |steps, _| {
                left.retain(|pattern| !pattern.covers(steps))
            });
        }
        left.into_iter()
    }

    /// Whether the source gives a series of documents, and not one that has everything.
    pub fn is_series(&self) -> bool {
        self.documents() > 1 || self.has_lines
    }

    pub fn documents(&self) -> u64 {
        self.root.count()
    }
}

/// Adds values to nodes.
#[derive(Clone, Debug)]
pub struct Observer {
    pub recognizer: Recognizer,
    keeps_keys: bool,
}

impl Observer {
    pub fn new(project: &Project) -> Observer {
        Observer {
            recognizer: project.reading.recognizer(&project.detection),
            keeps_keys: !project.detection.not_keyed.is_empty(),
        }
    }

    pub fn add(&self, node: &mut Summary, tape: &mut Tape, token: u32) {
        self.add_at(node, tape, token, false);
    }

    /// Gives the value's size in bytes.
    #[inline(always)]
    fn add_at(&self, node: &mut Summary, tape: &mut Tape, token: u32, is_root: bool) -> u64 {
        let (kind, size) = (tape[token].kind, tape[token].text.len);
        if kind.is_container() {
            return self.add_container(node, tape, token, is_root);
        }
        if kind.is_string() && node.stats.is_settled_text(&self.recognizer) {
            node.stats.strings += 1;
        } else {
            let text = tape.plain(token);
            node.stats.observe(kind, tape.bytes(text), &self.recognizer);
        }
        size.into()
    }

    fn add_container(&self, node: &mut Summary, tape: &mut Tape, token: u32, is_root: bool) -> u64 {
        let is_partial = tape[token].flags & flag::PARTIAL != 0;
        let counted = u64::from(starts_here(tape, token));
        let inner = if tape[token].kind == Kind::Object {
            node.objects += counted;
            self.add_members(node, tape, token)
        } else if is_partial {
            if counted > 0 {
                // It is too large to be a header.
                note_labels(node, tape, token, 0);
            }
            node.arrays += counted;
            self.add_one_item(node, tape, token, is_root)
        } else {
            self.add_items(node, tape, token, is_root);
            node.arrays += 1;
            0
        };
        let size = if is_partial { inner } else { tape[token].text.len.into() };
        node.bytes += size;
        size
    }

    fn add_members(&self, node: &mut Summary, tape: &mut Tape, object: u32) -> u64 {
        let (mut children, mut cursor, mut size) = (tape.children(object), Cursor::start(), 0);
        // The last key, if this was its first sight.
        let mut just_added: Option<usize> = None;
        while let Some(token) = children.next(tape) {
            if let Some(members) = &mut node.members {
                size += self.add_at(members, tape, token, false);
                continue;
            }
            let known = node.keys.find(&tape.text, tape[token].key, &mut cursor);
            let at = match known {
                Some(at) => at,
                None => node.add_key(tape.key(token), tape.offset(token) as u64),
            };
            if let Some(last) = just_added.take() {
                node.sights[last].follower = Some(at);
            }
            size += self.add_at(&mut node.fields[at], tape, token, false);
            if known.is_none() {
                (just_added, node.keeps_keys) = (Some(at), self.keeps_keys);
                if node.has_too_many_keys() {
                    node.collapse_keys();
                }
            }
        }
        size
    }

    fn add_one_item(&self, node: &mut Summary, tape: &mut Tape, array: u32, is_root: bool) -> u64 {
        let index = tape.members_before(array) as usize;
        node.item_count += u64::from(starts_here(tape, array + 1));
        node.longest = node.longest.max(index as u64 + 1);
        if node.ragged || !is_root || index >= ENVELOPE_POSITIONS {
            return self.add_at(node.collapse_positions(), tape, array + 1, false);
        }
        node.positions.resize_with(node.positions.len().max(index + 1), Summary::default);
        self.add_at(&mut node.positions[index], tape, array + 1, false)
    }

    fn add_items(&self, node: &mut Summary, tape: &mut Tape, array: u32, is_root: bool) {
        let length = tape.each_child(array).count();
        node.item_count += length as u64;
        node.longest = node.longest.max(length as u64);
        note_labels(node, tape, array, length);
        let may_be_row =
            length > 0 && length <= MOST_POSITIONS && !tape[array + 1].kind.is_container();
        let may_be_envelope = is_root && length <= ENVELOPE_POSITIONS;
        if *node.length.get_or_insert(length) != length || !(may_be_row || may_be_envelope) {
            node.become_ragged();
        }
        if !node.ragged {
            node.positions.resize_with(node.positions.len().max(length), Summary::default);
        }
        let (mut children, mut index) = (tape.children(array), 0);
        while let Some(token) = children.next(tape) {
            let item = if node.ragged {
                node.items.get_or_insert_default()
            } else {
                &mut node.positions[index]
            };
            self.add_at(item, tape, token, false);
            index += 1;
        }
    }
}

#[inline]
fn note_labels(node: &mut Summary, tape: &mut Tape, array: u32, length: usize) {
    if node.arrays == 0 {
        node.labels = labels(tape, array, length);
        node.first_array = tape.offset(array) as u64;
    } else if let Some(first) = node.labels.as_mut().filter(|first| !first.vary) {
        first.vary = labels(tape, array, length).as_ref() != Some(first);
    }
}

/// Whether this is the first, or only, part of the value.
fn starts_here(tape: &Tape, token: u32) -> bool {
    (token..)
        .take_while(|it| tape[*it].flags & flag::PARTIAL != 0)
        .all(|it| tape.members_before(it) == 0)
}

/// The names in an array of strings, or of objects that each have one, if they all differ.
fn labels(tape: &mut Tape, array: u32, length: usize) -> Option<Labels> {
    if length == 0 || length > MOST_POSITIONS {
        return None;
    }
    let member =
        |item: u32, key: &str| tape.each_child(item).find(|it| tape.key(*it) == key.as_bytes());
    let key = LABEL_KEYS.into_iter().find(|key| member(array + 1, key).is_some());
    let holder = |item: u32| {
        key.map_or(Some(item), |key| member(item, key)).filter(|it| tape[*it].kind.is_string())
    };
    let tokens: Vec<u32> = tape.each_child(array).map(holder).collect::<Option<_>>()?;
    let name = |token| {
        let text = tape.plain(token);
        as_text(tape.bytes(text)).to_owned()
    };
    let names: Vec<String> = tokens.into_iter().map(name).collect();
    let distinct: foldhash::HashSet<_> = names.iter().filter(|name| name.len() <= 200).collect();
    (distinct.len() == length).then_some(Labels { names, key, vary: false })
}
