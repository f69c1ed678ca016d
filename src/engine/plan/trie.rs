//! The leading keys and positions of all of a transaction's paths, so that one walk over an item
//! finds every value that the transaction reads.

use crate::json::{Cursor, KeyMap, NONE, Tape, flag};
use crate::path::Step;
use crate::value::Kind;

/// Positions beyond this are followed step by step, to keep the table of positions small.
const MOST_POSITIONS: usize = 16_000;

/// Each node is also a slot, which holds the token found there in the current item.
#[derive(Clone, Debug)]
pub struct Trie {
    nodes: Vec<Node>,
    pub slots: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    keys: KeyMap,
    by_key: Vec<u32>,
    by_position: Vec<u32>,
}

impl Trie {
    pub fn new() -> Trie {
        Trie { nodes: vec![Node::default()], slots: vec![NONE] }
    }

    /// Gives the slot for the start of `steps`, and the steps that remain from there.
    /// Only with `positions` does it take those: a transaction needs to see its own list steps.
    pub fn insert(&mut self, steps: &[Step], positions: bool) -> (usize, Vec<Step>) {
        let mut slot = 0;
        for (at, step) in steps.iter().enumerate() {
            let new = self.nodes.len() as u32;
            let node = &mut self.nodes[slot];
            let (children, index) = match step {
                Step::Key(key) => (
                    &mut node.by_key,
                    node.keys
                        .get(key.as_bytes())
                        .unwrap_or_else(|| node.keys.insert(key.as_bytes())),
                ),
                Step::Position(position @ ..=MOST_POSITIONS) if positions => {
                    (&mut node.by_position, position - 1)
                }
                _ => return (slot, steps[at..].to_vec()),
            };
            children.resize(children.len().max(index + 1), NONE);
            children[index] = children[index].min(new);
            slot = children[index] as usize;
            if slot == new as usize {
                self.nodes.push(Node::default());
                self.slots.push(NONE);
            }
        }
        (slot, Vec::new())
    }

    pub fn locate(&mut self, tape: &mut Tape, item: u32) {
        self.slots.fill(NONE);
        self.slots[0] = item;
        self.descend(tape, 0, item);
    }

    fn descend(&mut self, tape: &mut Tape, slot: usize, token: u32) {
        let kind = tape[token].kind;
        if kind == Kind::Object && !self.nodes[slot].keys.is_empty() {
            let (mut children, mut cursor) = (tape.children(token), Cursor::start());
            while let Some(child) = children.next(tape) {
                let node = &mut self.nodes[slot];
                let Some(index) = node.keys.find(&tape.text, tape[child].key, &mut cursor) else {
                    continue;
                };
                let inner = node.by_key[index] as usize;
                if self.slots[inner] != NONE {
                    tape[self.slots[inner]].flags |= flag::SHADOWED;
                    self.forget(inner as u32);
                }
                self.found(tape, inner, child);
            }
        }
        if !self.nodes[slot].by_position.is_empty() && kind != Kind::Null {
            self.descend_by_position(tape, slot, token);
        }
    }

    fn descend_by_position(&mut self, tape: &mut Tape, slot: usize, token: u32) {
        let is_list = tape[token].kind == Kind::Array || tape[token].flags & flag::HEADED != 0;
        tape[token].flags |= if is_list { flag::POSITIONAL } else { 0 };
        let mut children = tape.children(token);
        for index in 0..self.nodes[slot].by_position.len() {
            let Some(child) =
                (if is_list { children.next(tape) } else { (index == 0).then_some(token) })
            else {
                return;
            };
            match self.nodes[slot].by_position[index] {
                NONE => {}
                inner => self.found(tape, inner as usize, child),
            }
        }
    }

    #[inline(always)]
    fn found(&mut self, tape: &mut Tape, slot: usize, token: u32) {
        self.slots[slot] = token;
        if tape[token].kind.is_container() || !self.nodes[slot].by_position.is_empty() {
            self.descend(tape, slot, token);
        }
    }

    #[cold]
    fn forget(&mut self, slot: u32) {
        let mut pending = vec![slot];
        while let Some(slot) = pending.pop() {
            self.slots[slot as usize] = NONE;
            let node = &self.nodes[slot as usize];
            pending.extend(
                node.by_key.iter().chain(&node.by_position).filter(|inner| **inner != NONE),
            );
        }
    }
}
