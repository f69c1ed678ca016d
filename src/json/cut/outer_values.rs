//! The values that are read outside any record of a large document, as a small document of their
//! own. Paths find them there as they would in the whole.

use super::chunk::SourceMark;
use super::nest::{Level, closing};
use crate::base::error::Position;
use crate::value::Kind;

#[derive(Default)]
pub struct OuterValues {
    /// Valid JSON, once every container is closed.
    pub text: Vec<u8>,
    pub origins: Vec<SourceMark>,
    /// Those of the cutter's open containers that are here too. They are always the outermost.
    open: Vec<OpenContainer>,
}

struct OpenContainer {
    kind: Kind,
    /// How many members it has here.
    written: u32,
}

impl OuterValues {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Adds the source's own text for the next member of `parent`, or for the root.
    pub fn add(&mut self, parent: Option<&Level>, text: &[u8], position: Position) {
        if let Some(parent) = parent {
            let container = self.open.last_mut().expect("the member's container is here");
            if container.written > 0 {
                self.text.push(b',');
            }
            // Items that are left out still count for the positions of later ones.
            while parent.kind == Kind::Array && container.written < parent.members {
                self.text.extend_from_slice(b"null,");
                container.written += 1;
            }
            container.written += 1;
        }
        self.origins.push(SourceMark { offset: self.text.len(), position });
        self.text.extend_from_slice(text);
    }

    /// Says that the text just added ends in an opening bracket.
    pub fn enter(&mut self, kind: Kind) {
        self.open.push(OpenContainer { kind, written: 0 });
    }

    pub fn close_to(&mut self, depth: usize) {
        for container in self.open.drain(depth.min(self.open.len())..).rev() {
            self.text.push(closing(container.kind));
        }
    }
}
