//! A large document without its records: a small, valid document of the members that were kept.

use super::chunk::Level;
use crate::base::error::Position;
use crate::value::Kind;

#[derive(Clone, Default)]
pub struct Skeleton {
    pub text: Vec<u8>,
    pub pieces: Vec<(usize, Position)>,
    /// For each open container, its closing bracket and how many members it has here.
    open: Vec<(u8, u32)>,
}

impl Skeleton {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Adds the source's own text for a member of `parent`, or for the root.
    pub fn add(&mut self, parent: Option<&Level>, text: &[u8], position: Position) {
        if let (Some(parent), Some((_, written))) = (parent, self.open.last_mut()) {
            if *written > 0 {
                self.text.push(b',');
            }
            // Items that are left out still count for the positions of later ones.
            while parent.kind == Kind::Array && *written < parent.members {
                self.text.extend_from_slice(b"null,");
                *written += 1;
            }
            *written += 1;
        }
        self.pieces.push((self.text.len(), position));
        self.text.extend_from_slice(text);
    }

    /// Says that the text just added ends in an opening bracket.
    pub fn enter(&mut self, close: u8) {
        self.open.push((close, 0));
    }

    pub fn close_to(&mut self, depth: usize) {
        let closed = self.open.drain(depth.min(self.open.len())..).rev();
        self.text.extend(closed.map(|(close, _)| close));
    }
}
