//! Spreads the chunks of a source over all cores and keeps their order.
//!
//! Every thread does the whole job for its chunk: it reads, parses, encodes and writes, and waits
//! for its turn only where order matters. So a chunk stays in one core's cache, there are no
//! queues, and memory is a few chunks per thread.

mod chunks;

use crate::base::control::Control;
pub use chunks::{Chunks, Needs};

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::sync::{self, lock};
use crate::json::Chunk;

/// The steps that chunks take in order.
#[derive(Clone, Copy)]
pub enum Stage {
    Number,
    Write,
}

#[derive(Default)]
struct Order {
    state: Mutex<OrderState>,
    changed: Condvar,
}

#[derive(Default)]
struct OrderState {
    /// For each stage, the chunk whose turn it is.
    next: [u64; 2],
    /// The earliest chunk that failed. Those before it carry on, since they may fail too.
    failed: Option<(u64, Error)>,
}

/// A chunk's place in line.
pub struct Turn<'a> {
    order: &'a Order,
    chunk: u64,
}

impl Turn<'_> {
    /// How many chunks come before this one.
    pub fn chunk(&self) -> u64 {
        self.chunk
    }

    /// Waits until every earlier chunk has passed `stage`.
    pub fn wait(&self, stage: Stage) -> Result<()> {
        let overtaken = |state: &OrderState| {
            state.failed.as_ref().is_some_and(|(chunk, _)| *chunk < self.chunk)
        };
        let waiting =
            |state: &mut OrderState| state.next[stage as usize] < self.chunk && !overtaken(state);
        let state = self
            .order
            .changed
            .wait_while(lock(&self.order.state), waiting)
            .unwrap_or_else(PoisonError::into_inner);
        if overtaken(&state) { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Lets the next chunk into `stage`. Whoever waits for a stage must pass it.
    pub fn pass(&self, stage: Stage) {
        lock(&self.order.state).next[stage as usize] = self.chunk + 1;
        self.order.changed.notify_all();
    }

    fn fail(&self, error: Error) {
        let failed = &mut lock(&self.order.state).failed;
        if failed.as_ref().is_none_or(|(chunk, _)| self.chunk < *chunk) {
            *failed = Some((self.chunk, error));
        }
        self.order.changed.notify_all();
    }
}

/// Gives each chunk to a worker. Fails with the error that comes first in the input.
pub fn for_each_chunk<W>(
    chunks: Chunks,
    control: &Control,
    new_worker: impl Fn() -> W + Sync,
) -> Result<()>
where
    W: FnMut(&mut Chunk, &Turn) -> Result<()>,
{
    let threads =
        chunks.size_hint().map_or(control.threads, |count| count.clamp(1, control.threads));
    let (order, reader) = (Order::default(), Mutex::new((chunks, 0)));
    let work = || {
        let (mut worker, mut spare) = (new_worker(), Vec::new());
        while lock(&order.state).failed.is_none() {
            let mut reading = lock(&reader);
            let turn = Turn { order: &order, chunk: reading.1 };
            reading.1 += 1;
            let step = AssertUnwindSafe(|| {
                control.check()?;
                let chunk = reading.0.next(&mut spare);
                drop(reading);
                let Some(mut chunk) = chunk? else { return Ok(false) };
                worker(&mut chunk, &turn)?;
                control.advance(chunk.size);
                spare = chunk.bytes;
                Ok(true)
            });
            match catch_unwind(step) {
                Ok(Ok(true)) => {}
                Ok(Ok(false)) => return,
                Ok(Err(error)) => turn.fail(error),
                Err(panic) => {
                    turn.fail(Error::cancelled());
                    resume_unwind(panic);
                }
            }
        }
    };
    std::thread::scope(|scope| {
        (0..threads).try_for_each(|_| {
            std::thread::Builder::new()
                .stack_size(limits::STACK_BYTES)
                .spawn_scoped(scope, work)
                .map(drop)
        })
    })?;
    sync::unwrap(order.state).failed.map_or(Ok(()), |(_, error)| Err(error))
}
