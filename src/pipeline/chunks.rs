//! The chunks of all inputs in order, each with the context that its records need.

use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::json::{Chunk, Cutter, Guide};
use crate::path::Step;
use crate::source::{Input, Inputs};

/// What a plan asks of the cutting. The default asks nothing.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub guide: Guide,
    /// The paths from the root that records read, wherever in the document their values are.
    pub absolute: Vec<Vec<Step>>,
    pub first_line: bool,
    pub rejects_lines: bool,
}

pub struct Chunks<'a> {
    inputs: &'a Inputs,
    guide: Arc<Guide>,
    /// For a second cutter that runs ahead to fetch absolute values.
    guide_ahead: Option<Arc<Guide>>,
    first_line: bool,
    chunk_bytes: usize,
    opened: usize,
    current: Option<Current>,
}

struct Current {
    input: Input,
    cutter: Cutter,
    ahead: Option<Cutter>,
    /// The absolute values of the document at this offset.
    skeleton: Option<(u64, Arc<Chunk>)>,
}

impl<'a> Chunks<'a> {
    pub fn new(inputs: &'a Inputs, needs: &Needs, control: &Control) -> Chunks<'a> {
        let whole_bytes = control.whole_bytes;
        let ahead = (!needs.absolute.is_empty()).then(|| Guide {
            kept: needs.absolute.clone(),
            whole_bytes,
            ..Guide::default()
        });
        if ahead.is_some() {
            inputs.will_read_again();
        }
        control.begin(inputs.total_size());
        Chunks {
            inputs,
            guide: Arc::new(Guide {
                whole_lines: needs.first_line || needs.rejects_lines,
                whole_bytes,
                ..needs.guide.clone()
            }),
            guide_ahead: ahead.map(Arc::new),
            first_line: needs.first_line,
            chunk_bytes: control.chunk_bytes,
            opened: 0,
            current: None,
        }
    }

    /// About how many chunks there will be.
    pub(super) fn size_hint(&self) -> Option<usize> {
        self.inputs.extent().map(|(inputs, size)| size as usize / self.chunk_bytes + inputs)
    }

    pub fn next(&mut self, spare: &mut Vec<u8>) -> Result<Option<Chunk>> {
        let cutter = |input: &Input, guide: &Arc<Guide>| -> Result<Cutter> {
            Ok(Cutter::new(
                input.name.clone(),
                self.inputs.open(input)?,
                guide.clone(),
                self.chunk_bytes,
            ))
        };
        loop {
            // Taken out, so that after an error nothing more is read from it.
            let mut current = match self.current.take() {
                Some(current) => current,
                None => {
                    let Some(input) = self.inputs.get(self.opened)? else { return Ok(None) };
                    self.opened += 1;
                    Current {
                        cutter: cutter(&input, &self.guide)?,
                        input,
                        ahead: None,
                        skeleton: None,
                    }
                }
            };
            let Some(mut chunk) = current.cutter.next(spare)? else { continue };
            if let (true, Some(guide)) = (chunk.is_part_of_document(), &self.guide_ahead) {
                let start = current.cutter.document_start();
                if current.skeleton.as_ref().is_none_or(|(known, _)| *known != start) {
                    let mut ahead =
                        current.ahead.take().map_or_else(|| cutter(&current.input, guide), Ok)?;
                    current.skeleton = Some((start, ahead.skeleton_at(start)?.into()));
                    current.ahead = Some(ahead);
                }
                chunk.context = current.skeleton.as_ref().map(|(_, text)| text.clone());
            } else if self.first_line {
                chunk.context = current.cutter.first_line();
            }
            self.current = Some(current);
            return Ok(Some(chunk));
        }
    }
}
