//! An answer, parsed so that paging can look into it.

use std::sync::Arc;

use foldhash::HashMap;

use super::abridge::Abridged;
use super::keys;
use crate::json::{Hit, Reach, Selector, Span, Tape};
use crate::path::{Path, Step, read_typed};
use crate::value::{Kind, as_text};

pub struct Page {
    pub name: Arc<str>,
    pub tape: Tape,
    pub root: u32,
    /// How many members were left out, by the offset of their list. Empty if the page is whole.
    omitted: HashMap<usize, u64>,
}

/// The text of an answer that is not one JSON document. It may have secrets in it.
#[derive(Debug)]
pub struct NotJson(pub Vec<u8>);

/// A value in a page.
#[derive(Clone, Copy)]
pub struct PageNode<'a> {
    page: &'a Page,
    pub token: u32,
}

impl Page {
    /// Stands for an answer that has nothing to look into.
    pub fn blank(name: &str) -> Page {
        Page::parse(name, b"null".to_vec()).expect("null is JSON")
    }

    pub fn parse(name: &str, text: Vec<u8>) -> Result<Page, NotJson> {
        if simdutf8::basic::from_utf8(&text).is_err() {
            return Err(NotJson(text));
        }
        let all = Span::new(0, text.len());
        let mut tape = Tape::default();
        tape.text = text;
        match tape.parse_whole(all) {
            Some(root) => Ok(Page { name: name.into(), tape, root, omitted: HashMap::default() }),
            None => Err(NotJson(tape.text)),
        }
    }

    pub fn parse_abridged(name: &str, abridged: Abridged) -> Result<Page, NotJson> {
        Ok(Page { omitted: abridged.omitted, ..Page::parse(name, abridged.text)? })
    }

    pub fn is_abridged(&self) -> bool {
        !self.omitted.is_empty()
    }

    pub fn root(&self) -> PageNode<'_> {
        self.node(self.root)
    }

    pub fn node(&self, token: u32) -> PageNode<'_> {
        PageNode { page: self, token }
    }

    /// Every value that `steps` lead to.
    pub fn select(&mut self, steps: &[Step]) -> Vec<u32> {
        let mut selector = Selector::default();
        selector.select(&mut self.tape, steps, Hit::at(self.root), Reach::All);
        selector.hits.iter().map(|hit| hit.token).collect()
    }

    /// Like `select`, for a setting, whose keys may have been joined with dots.
    pub fn select_setting(&mut self, path: &Path) -> Vec<u32> {
        let found = self.select(&path.steps);
        match read_typed(&path.to_string(), |_| false) {
            Ok(dotted) if found.is_empty() => self.select(&dotted.steps),
            _ => found,
        }
    }
}

impl<'a> PageNode<'a> {
    pub fn kind(self) -> Kind {
        self.page.tape[self.token].kind
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    /// Its key, if it is a member of an object.
    pub fn key(self) -> &'a str {
        as_text(self.page.tape.key(self.token))
    }

    /// Its key, as the lists in `keys` spell it.
    pub fn word(self) -> String {
        keys::word(self.key())
    }

    /// Whether its word is one of `words`.
    pub fn is_in(self, words: &[&str]) -> bool {
        words.contains(&&*self.word())
    }

    /// The value as the page spells it.
    pub fn json(self) -> &'a str {
        as_text(&self.page.tape.text[self.range()])
    }

    /// Where it is in the page's text.
    pub fn range(self) -> std::ops::Range<usize> {
        self.page.tape.raw(self.token).range()
    }

    pub fn children(self) -> impl Iterator<Item = PageNode<'a>> {
        self.page.tape.each_child(self.token).map(move |token| self.page.node(token))
    }

    /// How many members it has, with those that were left out.
    pub fn count(self) -> u64 {
        self.children().count() as u64 + self.omitted()
    }

    pub fn omitted(self) -> u64 {
        self.page.omitted.get(&self.range().start).copied().unwrap_or(0)
    }

    /// Its members; none unless it is an object.
    pub fn members(self) -> impl Iterator<Item = PageNode<'a>> {
        let object = if self.is_object() { Some(self) } else { None };
        object.into_iter().flat_map(PageNode::children)
    }

    /// Of two members with one key, the later.
    pub fn get(self, key: &str) -> Option<PageNode<'a>> {
        self.members().filter(|member| member.key() == key).last()
    }

    /// Whether `token` is this value or lies in it.
    pub fn contains(self, token: u32) -> bool {
        (self.token..self.page.tape[self.token].next).contains(&token)
    }

    /// The text of a string or number.
    pub fn text(self) -> Option<String> {
        match self.kind() {
            Kind::Null | Kind::Boolean | Kind::Array | Kind::Object => None,
            Kind::String | Kind::EscapedString => serde_json::from_str(self.json()).ok(),
            Kind::ShortInteger | Kind::ShortFraction | Kind::Number => Some(self.json().to_owned()),
        }
    }

    /// A whole number, also in quotes.
    pub fn number(self) -> Option<u64> {
        self.text()?.parse().ok()
    }

    /// True or false, also in quotes.
    pub fn flag(self) -> Option<bool> {
        if self.kind().is_container() {
            return None;
        }
        self.json().trim_matches('"').parse().ok()
    }

    /// Whether it is null, false, an empty text or an empty container.
    pub fn is_nothing(self) -> bool {
        match self.kind() {
            Kind::Array | Kind::Object => self.children().next().is_none(),
            _ => matches!(self.json(), "null" | "false" | "\"\""),
        }
    }

    /// Whether it is a number that services with numbers for cursors end on.
    pub fn is_end_number(self) -> bool {
        matches!(self.json(), "0" | "\"0\"" | "-1")
    }

    /// Whether it has an id, as a thing does and a page of things does not.
    pub fn has_id(self) -> bool {
        // In JSON-RPC every answer has an id, and in JSON-LD every page.
        let is_wrapping = self.get("jsonrpc").is_some()
            || self.get("@type").is_some_and(|it| it.json().contains("Collection"));
        !is_wrapping && self.id().is_some()
    }

    pub fn id(self) -> Option<PageNode<'a>> {
        self.members().find(|it| it.is_in(keys::IDS) && !it.is_nothing())
    }

    /// Whether it has a member whose word passes `test`.
    pub fn has_word(self, test: impl Fn(&str) -> bool) -> bool {
        self.members().any(|it| test(&it.word()))
    }
}
