//! Takes a chunk through its units and records.

mod cells;
pub mod reject;
mod replay;
mod scope;
pub mod unread;
mod walk;

use foldhash::HashMap;

use super::batch::Batch;
use super::evaluate::replay::Envelope;
use super::evaluate::unread::{Audit, Scratch};
use super::evaluate::walk::Frame;
use super::findings::{FieldFindings, Findings};
use super::plan::Plan;
use super::plan::trie::Trie;
use crate::base::error::{Error, Result};
use crate::json::{Chunk, Hit, NONE, Reach, Selector, Span, Tape, Unit, Units, flag};
use crate::path::Step;
use crate::project::{Header, OnError, OnNewField};

/// A batch is handed on at the next record's end once it has this many cells, however wide and
/// empty the rows are.
const MOST_CELLS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Run,
    /// Goes on past values that do not fit, and learns what each field holds.
    DryRun,
}

/// Receives each batch of a chunk; the last comes with the chunk's findings.
pub type Deliver<'a> = dyn FnMut(&mut Batch, Option<Findings>) -> Result<()> + 'a;

/// One thread's engine. Everything in it is reused from chunk to chunk.
pub struct Evaluator<'a> {
    pub(super) plan: &'a Plan,
    pub(super) purpose: Purpose,
    pub(super) tape: Tape,
    pub(super) selector: Selector,
    pub(super) tries: Vec<Trie>,
    pub(super) batch: Batch,
    pub(super) findings: Findings,
    /// The current item of each transaction from the top down.
    pub(super) frames: Vec<Frame>,
    pub(super) cells: usize,
    /// Where absolute paths start.
    pub(super) document: u32,
    /// The cells of absolute fields in the current document, by field number.
    pub(super) absolute: HashMap<usize, Span>,
    /// At the end of a large document, whether each transaction had items in it; otherwise empty.
    pub(super) had_items: Vec<bool>,
    /// For each transaction, its current header row.
    pub(super) first_rows: Vec<u32>,
    pub(super) source: Span,
    /// Where the tape has the digits 0 to 9, which most `#index` cells point at.
    pub(super) numerals: u32,
    /// Set while a record from a rejects file is read.
    pub(super) envelope: Option<Envelope>,
    /// While a line of a rejects file is read, the number that its document had.
    pub(super) replayed_document: Option<Span>,
    /// Set while rows are made only to see what they read.
    pub(super) dry: bool,
    pub(super) audit: Scratch,
}

impl<'a> Evaluator<'a> {
    pub fn new(plan: &'a Plan, purpose: Purpose) -> Evaluator<'a> {
        Evaluator {
            plan,
            purpose,
            tape: Tape::default(),
            selector: Selector::default(),
            tries: plan.transactions.iter().map(|it| it.trie.clone()).collect(),
            batch: Batch::new(plan),
            findings: Findings::default(),
            frames: Vec::new(),
            cells: 0,
            document: NONE,
            absolute: HashMap::default(),
            had_items: Vec::new(),
            first_rows: vec![NONE; plan.transactions.len()],
            source: Span::EMPTY,
            numerals: 0,
            envelope: None,
            replayed_document: None,
            dry: false,
            audit: Scratch::default(),
        }
    }

    /// For the chunk that ends a large document, `had_items` says which transactions had items in
    /// its earlier chunks.
    pub fn chunk(
        &mut self,
        chunk: &mut Chunk,
        had_items: Vec<bool>,
        deliver: &mut Deliver,
    ) -> Result<()> {
        self.had_items = had_items;
        std::mem::swap(&mut self.tape.text, &mut chunk.bytes);
        let result = self.units(chunk, deliver);
        std::mem::swap(&mut self.tape.text, &mut chunk.bytes);
        result
    }

    fn units(&mut self, chunk: &Chunk, deliver: &mut Deliver) -> Result<()> {
        self.findings.seen = vec![false; self.plan.field_count];
        if self.purpose == Purpose::DryRun {
            self.findings.fields = vec![FieldFindings::default(); self.plan.field_count];
        }
        let mut units = Units::new(chunk, &mut self.tape);
        self.source = self.tape.append(chunk.source.as_bytes());
        self.numerals = self.tape.append(b"0123456789").start;
        self.absolute.clear();
        let mut is_first = chunk.first;
        loop {
            self.audit.above.clear();
            match units.next(&mut self.tape) {
                Ok(None) => break,
                Ok(Some(Unit::Document)) if self.is_envelope(units.root) => {
                    self.replay(chunk, units.root, deliver)?
                }
                Ok(Some(unit)) => {
                    self.unit(chunk, unit, units.root, units.context, is_first, deliver)?
                }
                Err(broken) => {
                    match broken.line.filter(|_| self.plan.on_error == OnError::Reject) {
                        Some(line) => self.reject_line(line, broken.error),
                        None => return Err(broken.error),
                    }
                }
            }
            is_first = false;
        }
        self.findings.replaced = std::mem::take(&mut self.tape.replaced);
        let findings = std::mem::take(&mut self.findings);
        self.flush(deliver, Some(findings))
    }

    pub(super) fn unit(
        &mut self,
        chunk: &Chunk,
        unit: Unit,
        root: u32,
        context: Option<u32>,
        is_first: bool,
        deliver: &mut Deliver,
    ) -> Result<()> {
        let is_member = matches!(unit, Unit::Member { .. });
        self.document = if is_member { context.unwrap_or(NONE) } else { root };
        if !is_member {
            self.absolute.clear();
        }
        for &at in &self.plan.roots {
            let transaction = &self.plan.transactions[at];
            self.selector.clear();
            if !self.findings.entry_found && at == 0 {
                self.findings.entry_found = self.has_entry(root);
            }
            self.selector.select(&mut self.tape, &transaction.steps, Hit::at(root), Reach::Entry);
            if transaction.header == Some(Header::FirstRow) {
                self.first_rows[at] = self.first_row(at, root, context, is_first);
            }
            for number in 0..self.selector.hits.len() {
                let hit = self.selector.hits[number];
                if self.tape[hit.token].flags & flag::PARTIAL != 0 {
                    // The document's own row is made from its skeleton.
                    self.tape[hit.token].owner = at as u16 + 1;
                    continue;
                }
                // A skeleton's records have had their rows, but must show what they read.
                self.dry = unit == Unit::Skeleton && hit.token != root;
                self.record(chunk, at, hit, deliver)?;
            }
        }
        self.dry = false;
        if !is_member && !self.plan.needs.absolute.is_empty() && self.tape.has_unread(root) {
            self.mark_absolute_values();
        }
        if unit != (Unit::Member { kept: true }) {
            self.audit(chunk, root, &[])?;
        }
        self.batch.counts[self.plan.transactions.len()] += u32::from(!is_member);
        Ok(())
    }

    /// Makes the rows of one top-level item: all of them, or none.
    pub(super) fn record(
        &mut self,
        chunk: &Chunk,
        at: usize,
        hit: Hit,
        deliver: &mut Deliver,
    ) -> Result<()> {
        let may_undo = self.dry || self.plan.on_error == OnError::Reject;
        let before = may_undo.then(|| {
            (
                self.batch.tables.iter().map(|it| it.links.len()).collect::<Vec<_>>(),
                self.batch.counts.clone(),
            )
        });
        self.frames.clear();
        let made = self.row(chunk, at, hit, None);
        match (made, before) {
            (Ok(()), _) if !self.dry => {}
            (Err(fault), None) => return Err(self.explain(chunk, &fault)),
            (made, before) => {
                let (rows, counts) = before.unwrap_or_default();
                for ((own, table), count) in
                    self.batch.tables.iter_mut().zip(&self.plan.tables).zip(rows)
                {
                    own.links.truncate(count);
                    own.cells.truncate(count * table.columns.len());
                }
                self.batch.counts = counts;
                if let (Err(fault), false) = (made, self.dry) {
                    self.reject_record(chunk, at, hit, &fault);
                }
            }
        }
        if self.cells > MOST_CELLS { self.flush(deliver, None) } else { Ok(()) }
    }

    fn flush(&mut self, deliver: &mut Deliver, findings: Option<Findings>) -> Result<()> {
        // A cell addresses 4 GiB; the rest is left for the row numbers.
        if self.tape.text.len() > 3 << 30 {
            return Err(Error::new(
                "a record gives more than 3 GiB of text, which is past the limit",
            ));
        }
        std::mem::swap(&mut self.batch.text, &mut self.tape.text);
        let length = self.batch.text.len();
        let delivered = deliver(&mut self.batch, findings);
        self.batch.text.truncate(length);
        std::mem::swap(&mut self.batch.text, &mut self.tape.text);
        self.batch.clear();
        self.cells = 0;
        delivered
    }

    /// Whether the document has the first transaction's list, even an empty one.
    fn has_entry(&mut self, root: u32) -> bool {
        let steps = &self.plan.transactions[0].steps;
        let keys = steps.iter().rposition(|step| !step.is_list()).map_or(0, |last| last + 1);
        // An outer list that is empty says nothing against the keys under it.
        let is_empty_list = |this: &mut Self, end: usize| {
            steps[end].is_list()
                && this
                    .selector
                    .first(&mut this.tape, &steps[..end], root)
                    .is_some_and(|it| this.tape.is_empty_container(it))
        };
        self.selector.select(&mut self.tape, &steps[..keys], Hit::at(root), Reach::Entry);
        let found = !self.selector.hits.is_empty();
        self.selector.clear();
        found || (0..keys).any(|end| is_empty_list(self, end))
    }

    /// The header of a top-level list whose first row may be in an earlier chunk.
    fn first_row(&mut self, at: usize, root: u32, context: Option<u32>, is_first: bool) -> u32 {
        let found = match self.plan.transactions[at].steps.split_last() {
            None if is_first => Some(root),
            None => context,
            Some((_, list)) => context.and_then(|context| {
                self.selector.first(&mut self.tape, &[list, &[Step::Position(1)]].concat(), context)
            }),
        };
        found.unwrap_or(NONE)
    }

    pub(super) fn audit(&mut self, chunk: &Chunk, token: u32, steps: &[Step]) -> Result<()> {
        if !self.tape.has_unread(token) {
            return Ok(());
        }
        if self.plan.has_headers {
            self.tape.show_headed_as_objects();
        }
        let replaced = self.tape.replaced;
        let mut audit = Audit {
            plan: self.plan,
            tape: &mut self.tape,
            selector: &mut self.selector,
            scratch: &mut self.audit,
        };
        audit.run(token, steps, &mut self.findings.unread);
        self.tape.replaced = replaced;
        match self.audit.first_unread.take() {
            Some(token)
                if self.purpose == Purpose::Run && self.plan.on_new_field == OnNewField::Fail =>
            {
                let paths =
                    self.findings.left_behind(self.plan).into_iter().filter(|it| !it.repeated_key);
                let paths: Vec<_> = paths.take(5).map(|it| format!("`{}`", it.path)).collect();
                Err(Error::new(format!("nothing in the project reads {}", paths.join(", ")))
                    .with_help("add or ignore it with `rowsmith refresh`")
                    .at(chunk.locate(&self.tape.text, self.tape.offset(token))))
            }
            _ => Ok(()),
        }
    }
}
