//! Takes a source through the engine into an output. Runs, previews and the library all come here.

use std::sync::Mutex;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Evaluator, Findings, Plan, Purpose};
use crate::json::Chunk;
use crate::output::Output;
use crate::pipeline::{Chunks, Stage, Turn, for_each_chunk};
use crate::source::Inputs;

/// What has been written so far.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub findings: Findings,
    /// For each transaction; and last, the documents.
    pub items: Vec<u64>,
    /// For each table.
    pub rows: Vec<u64>,
    /// The highest `#document` so far, which may have continued from an earlier run's.
    pub last_document: u64,
}

/// `watch` sees each batch in order, once the output has it. Its error ends the reading.
pub fn feed(
    plan: &Plan,
    purpose: Purpose,
    inputs: &Inputs,
    output: &dyn Output,
    control: &Control,
    watch: impl FnMut(&Batch, &Totals) -> Result<()> + Send,
) -> Result<Totals> {
    let mut counts = vec![0; plan.counters()];
    let mut totals =
        Totals { items: counts.clone(), rows: vec![0; plan.tables.len()], ..Totals::default() };
    totals.findings.rejected_records = inputs.rejected.count;
    totals.findings.first_reject.clone_from(&inputs.rejected.first);
    output.continue_counts(&mut counts);
    let (counts, written) = (&Mutex::new(counts), Mutex::new((totals, watch)));
    let shared = &written;
    // Which transactions have had items in the large document that is being read.
    let had_items = &Mutex::new(vec![false; plan.counters()]);
    // Outputs pay for each column of each batch, so wide rows need larger chunks. A preview
    // would only come later.
    let widest = plan.tables.iter().map(|table| table.columns.len()).max().unwrap_or(0);
    let growth = if purpose == Purpose::Run { (widest / 256).clamp(1, 32) } else { 1 };
    let control = &control.clone().with_chunk_bytes(control.chunk_bytes * growth);
    for_each_chunk(Chunks::new(inputs, &plan.needs, control), control, || {
        let (mut evaluator, mut encoder) = (Evaluator::new(plan, purpose), output.encoder());
        move |chunk: &mut Chunk, turn: &Turn| {
            let is_part = chunk.is_part_of_document();
            let mut had_earlier = Vec::new();
            if chunk.ends_large_document() && !plan.needs.absolute.is_empty() {
                // A root value is left behind unless a row took it, in whichever chunk.
                turn.wait(Stage::Number)?;
                had_earlier = std::mem::replace(&mut lock(had_items), vec![false; plan.counters()]);
            }
            evaluator.chunk(chunk, had_earlier, &mut |batch, findings| {
                let is_last = findings.is_some();
                control.check()?;
                turn.wait(Stage::Number)?;
                batch.count_into(&mut lock(counts));
                if is_part {
                    note_items(&mut lock(had_items), batch, findings.as_ref());
                }
                if is_last {
                    turn.pass(Stage::Number);
                }
                batch.number(&plan.tables);
                encoder.encode(batch)?;
                turn.wait(Stage::Write)?;
                encoder.write(batch)?;
                {
                    let (totals, watch) = &mut *lock(shared);
                    totals.add(batch, findings);
                    watch(batch, totals)?;
                }
                if is_last {
                    turn.pass(Stage::Write);
                }
                encoder.catch_up()
            })
        }
    })?;
    Ok(sync::unwrap(written).0)
}

fn note_items(had_items: &mut [bool], batch: &Batch, findings: Option<&Findings>) {
    for (at, had_any) in had_items.iter_mut().enumerate() {
        *had_any |=
            batch.counts[at] > 0 || findings.is_some_and(|it| it.rejected.contains_key(&at));
    }
}

impl Totals {
    fn add(&mut self, batch: &Batch, findings: Option<Findings>) {
        self.items
            .iter_mut()
            .zip(&batch.counts)
            .for_each(|(total, count)| *total += u64::from(*count));
        self.rows
            .iter_mut()
            .zip(&batch.tables)
            .for_each(|(total, rows)| *total += rows.links.len() as u64);
        let documents = batch.counts.len() - 1;
        self.last_document = batch.before[documents] + u64::from(batch.counts[documents]);
        if let Some(findings) = findings {
            self.findings.merge(findings);
        }
    }
}
