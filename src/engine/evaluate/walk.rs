//! Goes through one record: makes the row for its item, and then the rows of everything in it.

use foldhash::HashMap;

use super::header;
use super::make_cell::CellMaker;
use super::misfit::{Found, Misfit};
use super::rows::{Deliver, RowBuilder};
use super::scope::{Frame, Scope};
use super::window::{self, Role, Shell};
use crate::base::error::{Error, Result};
use crate::base::words::counted;
use crate::engine::batch::Link;
use crate::engine::cell::Cell;
use crate::engine::findings::{Findings, Overflow};
use crate::engine::indexes::{FieldIndex, PerTransaction, TransactionIndex};
use crate::engine::plan::{HeaderPlan, HoistPlan, Plan, Shortcut, TransactionPlan, Trie};
use crate::json::{Chunk, Hit, Owner, Reach, Span, Window, flag};
use crate::path::Step;
use crate::project::Extras;
use crate::value::{Kind, as_text};

/// The chunk that is being read, and where its batches go.
pub struct ChunkWork<'a, 'd> {
    pub chunk: &'a Chunk,
    /// If the chunk shows a large value, which transactions have had items in that so far.
    pub had_items: &'a PerTransaction<bool>,
    pub deliver: &'a mut Deliver<'d>,
}

/// How one walk goes.
#[derive(Clone, Copy)]
pub struct Manner {
    pub rows: RowFate,
    pub at_misfit: AtMisfit,
    /// In a window, whether it also takes the items of a shell that other windows make the rows of.
    pub takes_all_in_focus: bool,
}

impl Manner {
    pub fn new(rows: RowFate, at_misfit: AtMisfit) -> Manner {
        Manner { rows, at_misfit, takes_all_in_focus: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowFate {
    /// They stay, and are delivered whenever the batch is full.
    Kept,
    /// They may be rolled back, so they stay in the batch. If it fills, they become `Dropped`.
    Tentative,
    /// They will be rolled back. They are made only to check values and to mark them as read.
    Dropped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtMisfit {
    Stop,
    /// Leaves the value in its cell and goes on. All fields are studied on the way.
    Note,
    /// Goes on without a trace, for a record that has been looked at before.
    PassOver,
}

/// How a walk went.
pub struct Walked {
    /// The first value that does not fit.
    pub misfit: Option<Box<Misfit>>,
    /// Whether the walk ended there.
    pub stopped: bool,
    pub rows: RowFate,
}

enum Stop {
    Misfit(Box<Misfit>),
    Failed(Error),
}

impl From<Box<Misfit>> for Stop {
    fn from(misfit: Box<Misfit>) -> Stop {
        Stop::Misfit(misfit)
    }
}

type Outcome = Result<(), Stop>;

/// One thread's. Everything in it is reused from chunk to chunk.
pub struct Walker<'p> {
    pub plan: &'p Plan,
    pub scope: Scope<'p>,
    pub rows: RowBuilder,
    /// Of the current chunk.
    pub findings: Findings,
    /// For each item at a lower level of a tree in the current portion, the item above it. Owners
    /// do not show this: the top of a tree, or an object on the way down, may be another
    /// transaction's. It is only needed for patterns.
    pub items_above: HashMap<u32, u32>,
    /// Where the tape has the digits 0 to 9, which most `#index` cells point at.
    pub digits: Span,
    /// Each is located at the current item of its transaction.
    tries: PerTransaction<Trie>,
    manner: Manner,
    /// The first that the current walk has gone past.
    passed_misfit: Option<Box<Misfit>>,
}

impl<'p> Walker<'p> {
    pub fn new(plan: &'p Plan) -> Walker<'p> {
        Walker {
            plan,
            scope: Scope::new(plan),
            rows: RowBuilder::new(plan),
            findings: Findings::default(),
            items_above: HashMap::default(),
            digits: Span::EMPTY,
            tries: plan.transactions.map(|transaction| transaction.trie.clone()),
            manner: Manner::new(RowFate::Kept, AtMisfit::Stop),
            passed_misfit: None,
        }
    }

    /// Unless the rows are `Kept`, the caller has set a checkpoint.
    #[inline]
    pub fn walk(
        &mut self,
        work: &mut ChunkWork,
        transaction: TransactionIndex,
        record: Hit,
        manner: Manner,
    ) -> Result<Walked> {
        self.manner = manner;
        self.scope.frames.clear();
        let transaction = &self.plan.transactions[transaction];
        let outcome = match &work.chunk.window {
            None => self.item(work, transaction, record, None),
            Some(window) => self.item_in_window(work, window, transaction, record),
        };
        let (passed, rows) = (self.passed_misfit.take(), self.manner.rows);
        match outcome {
            Ok(()) => Ok(Walked { misfit: passed, stopped: false, rows }),
            Err(Stop::Misfit(misfit)) => Ok(Walked { misfit: Some(misfit), stopped: true, rows }),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// `above` is the item above, in a transaction that recurs.
    fn item(
        &mut self,
        work: &mut ChunkWork,
        transaction: &'p TransactionPlan,
        mut hit: Hit,
        above: Option<&Frame>,
    ) -> Outcome {
        if let Some(above) = above {
            // Every level of a tree lies in the same outer items as its top.
            hit = hit.beside(above.hit);
        } else if self.is_header_row(transaction, hit) {
            self.scope.header_rows[transaction.index] = Some(hit.token);
            self.scope.tape.mark_read(hit.token);
            return Ok(());
        }
        let id = self.rows.next_id(transaction);
        self.push_frame(transaction, hit, id, above);
        if transaction.header.is_none() || self.scope.tape[hit.token].kind != Kind::Array {
            return self.row_and_children(work, transaction);
        }
        header::apply(&mut self.scope, transaction)?;
        let outcome = self.row_and_children(work, transaction);
        // Another transaction may read the same array by another header, or by none.
        self.scope.tape[hit.token].kind = Kind::Array;
        outcome
    }

    #[inline(always)]
    fn is_header_row(&self, transaction: &TransactionPlan, hit: Hit) -> bool {
        if !matches!(transaction.header, Some(HeaderPlan::FirstRow)) {
            return false;
        }
        // A replayed record was no header, whatever its position; its header came with it.
        if self.scope.is_replaying() && transaction.parent.is_none() {
            return false;
        }
        // Under `/.` each line is an item of no list.
        hit.index == 1
            || (hit.index == 0 && self.scope.header_rows[transaction.index] == Some(hit.token))
    }

    #[inline(always)]
    fn push_frame(
        &mut self,
        transaction: &TransactionPlan,
        hit: Hit,
        id: u32,
        above: Option<&Frame>,
    ) {
        let owner = &mut self.scope.tape[hit.token].owner;
        if owner.is_none() {
            *owner = Some(Owner::new(transaction.index.0));
            if let Some(above) = above
                && !(self.plan.ignore.is_empty() && self.plan.include.is_empty())
            {
                self.items_above.insert(hit.token, above.hit.token);
            }
        }
        let parent = self.scope.frames.last().map(|parent| parent.link.id);
        self.scope.frames.push(Frame {
            hit,
            link: Link { id, parent },
            above: above.map(|above| above.link.id),
            depth: above.map_or(1, |above| above.depth + 1),
        });
    }

    /// For the current item, whose frame it pops.
    #[inline(always)]
    fn row_and_children(
        &mut self,
        work: &mut ChunkWork,
        transaction: &'p TransactionPlan,
    ) -> Outcome {
        let item = self.scope.frame().hit.token;
        self.tries[transaction.index].locate(&mut self.scope.tape, item);
        self.row(work, transaction)?;
        for &child in &transaction.children {
            let child = &self.plan.transactions[child];
            if let Some((start, steps)) = self.way_to(child) {
                self.items(work, child, steps, start, None)?;
            }
        }
        if transaction.shares_table {
            if self.rows.lacks_row(transaction) {
                self.rows.copy_draft(transaction);
            }
            self.rows.end_draft(transaction);
            self.make_room(work)?;
        }
        let frame = self.scope.frames.pop().expect("the item has a frame");
        match &transaction.recurs {
            Some(steps) => self.items(work, transaction, steps, frame.hit.token, Some(&frame)),
            None => Ok(()),
        }
    }

    /// Where the items of `child` are, in its parent's current item.
    #[inline(always)]
    fn way_to(&self, child: &'p TransactionPlan) -> Option<(u32, &'p [Step])> {
        let (parent, route) = child.parent.as_ref().expect("it is a child");
        Some((self.tries[*parent].token(route.slot)?, &route.steps))
    }

    fn items(
        &mut self,
        work: &mut ChunkWork,
        transaction: &'p TransactionPlan,
        steps: &[Step],
        start: u32,
        above: Option<&Frame>,
    ) -> Outcome {
        // The usual list needs no selecting.
        if matches!(steps, [Step::Each]) && self.scope.tape[start].kind == Kind::Array {
            debug_assert!(!self.scope.tape[start].has(flag::PARTIAL), "only a shell has holes");
            let mut items = self.scope.tape.children(start);
            let mut index = 0;
            while let Some(item) = items.next(&self.scope.tape) {
                index += 1;
                self.item(work, transaction, Hit::in_list(item, index, false), above)?;
            }
            return Ok(());
        }
        let hits = self.select_items(steps, start);
        for number in hits.clone() {
            let hit = self.scope.selector.hits[number];
            // A single value is a list of itself, which a tree would go down for ever.
            if above.is_none() || hit.token != start {
                self.item(work, transaction, hit, above)?;
            }
        }
        self.scope.selector.hits.truncate(hits.start);
        Ok(())
    }

    /// Gives where the hits are.
    fn select_items(&mut self, steps: &[Step], start: u32) -> std::ops::Range<usize> {
        let Scope { selector, tape, .. } = &mut self.scope;
        let first = selector.hits.len();
        selector.select(tape, steps, Hit::at(start), Reach::All);
        first..selector.hits.len()
    }

    fn item_in_window(
        &mut self,
        work: &mut ChunkWork,
        window: &Window,
        transaction: &'p TransactionPlan,
        hit: Hit,
    ) -> Outcome {
        match window::role(
            window,
            self.manner.takes_all_in_focus,
            &self.scope.tape,
            transaction,
            hit.token,
        ) {
            Role::Skipped => Ok(()),
            Role::Whole => self.item(work, transaction, hit, None),
            Role::Shell(shell) => self.shell(work, window, transaction, hit, shell),
        }
    }

    /// Like `item`, for one with holes. It has no header and is in no tree.
    fn shell(
        &mut self,
        work: &mut ChunkWork,
        window: &Window,
        transaction: &'p TransactionPlan,
        hit: Hit,
        shell: Shell,
    ) -> Outcome {
        assert!(transaction.header.is_none() && transaction.recurs.is_none());
        let id = if shell.is_new {
            self.rows.next_id(transaction)
        } else {
            self.rows.latest_id(transaction)
        };
        self.push_frame(transaction, hit, id, None);
        self.tries[transaction.index].locate(&mut self.scope.tape, hit.token);
        if shell.is_new {
            self.row(work, transaction)?;
        } else if transaction.shares_table {
            self.draft_again(work, transaction)?;
        }
        for &child in &transaction.children {
            let child = &self.plan.transactions[child];
            let Some((start, steps)) = self.way_to(child) else { continue };
            let hits = self.select_items(steps, start);
            for number in hits.clone() {
                self.item_in_window(work, window, child, self.scope.selector.hits[number])?;
            }
            self.scope.selector.hits.truncate(hits.start);
        }
        if transaction.shares_table {
            if self.is_bare_row_due(work, transaction, shell) {
                self.rows.copy_draft(transaction);
            }
            self.rows.end_draft(transaction);
        }
        self.scope.frames.pop();
        Ok(())
    }

    /// Fills the columns of a shell that an earlier window has checked and studied.
    fn draft_again(&mut self, work: &mut ChunkWork, transaction: &'p TransactionPlan) -> Outcome {
        let (at_misfit, replaced) = (self.manner.at_misfit, self.scope.tape.replaced);
        let passed = self.passed_misfit.take();
        self.manner.at_misfit = AtMisfit::PassOver;
        let outcome = self.row(work, transaction);
        self.manner.at_misfit = at_misfit;
        self.scope.tape.replaced = replaced;
        self.passed_misfit = passed;
        outcome
    }

    /// Whether a shell in a shared table gets a row now, since no child will repeat it.
    fn is_bare_row_due(
        &self,
        work: &ChunkWork,
        transaction: &TransactionPlan,
        shell: Shell,
    ) -> bool {
        let is_repeating =
            |child: &&TransactionIndex| self.plan.transactions[**child].table == transaction.table;
        let mut repeating = transaction.children.iter().filter(is_repeating).peekable();
        if repeating.peek().is_none() {
            return shell.is_new;
        }
        shell.is_finished
            && self.rows.lacks_row(transaction)
            && !repeating.any(|child| work.had_items[*child])
    }

    /// Fills the cells of the current item.
    #[inline(always)]
    fn row(&mut self, work: &mut ChunkWork, transaction: &'p TransactionPlan) -> Outcome {
        self.rows.begin(self.plan, transaction, self.scope.frame().link);
        let mut field = 0;
        loop {
            // A shortcut takes no notes.
            if self.manner.at_misfit != AtMisfit::Note {
                field = self.take_shortcuts(transaction, field);
            }
            if field == transaction.fields.len() {
                break;
            }
            self.fill_cell(work, transaction, field)?;
            field += 1;
        }
        for (number, hoist) in transaction.hoists.iter().enumerate() {
            self.check_hoist(transaction, number, hoist)?;
        }
        self.make_room(work)
    }

    /// Fills cells from field `first` on, for as long as values fit as they stand. Gives the first
    /// field that is left.
    #[inline(always)]
    fn take_shortcuts(&mut self, transaction: &TransactionPlan, first: usize) -> usize {
        let count = transaction.shortcuts.len();
        // All of one length, so that the loop checks no bounds.
        let cells = &mut self.rows.cells(transaction)[..count];
        let seen = &mut self.findings.seen[transaction.first_field..][..count];
        let (trie, frame) = (&self.tries[transaction.index], *self.scope.frame());
        let tape = &mut self.scope.tape;
        for field in first..count {
            cells[field] = match transaction.shortcuts[field] {
                Shortcut::Value { slot, straight, checked } => {
                    let Some(token) = trie.token(slot) else {
                        if straight & Kind::Null.bit() == 0 {
                            return field;
                        }
                        continue;
                    };
                    let token = &mut tape.tokens[token as usize];
                    let kind = token.kind;
                    let is_taken = straight & kind.bit() != 0
                        || (checked & kind.bit() != 0
                            && transaction.fields[field]
                                .takes(kind, &tape.text[token.text.range()]));
                    if !is_taken {
                        return field;
                    }
                    token.flags &= !flag::UNREAD;
                    if kind == Kind::Null { Cell::NULL } else { Cell::text(token.text) }
                }
                Shortcut::Id => Cell::number(frame.link.id),
                Shortcut::Parent => frame.link.parent.map_or(Cell::NULL, Cell::number),
                Shortcut::Index if (1..10).contains(&frame.hit.index) => {
                    Cell::text(Span { start: self.digits.start + frame.hit.index, len: 1 })
                }
                Shortcut::Index | Shortcut::None => return field,
            };
            seen[field] = true;
        }
        count
    }

    fn fill_cell(
        &mut self,
        work: &ChunkWork,
        transaction: &'p TransactionPlan,
        field: usize,
    ) -> Outcome {
        let (plan, number) = (&transaction.fields[field], transaction.first_field + field);
        let takes_notes = self.manner.at_misfit == AtMisfit::Note;
        let maker = CellMaker {
            plan: self.plan,
            scope: &mut self.scope,
            index: FieldIndex { transaction: transaction.index, field },
            field: plan,
            trie: &self.tries[transaction.index],
            seen: &mut self.findings.seen[number],
            notes: if takes_notes { Some(&mut self.findings.fields[number]) } else { None },
            document: self.rows.document(),
        };
        let cell = match maker.make() {
            Ok(cell) => cell,
            Err(misfit) => self.go_past(work, transaction, misfit)?,
        };
        if plan.route.is_none() {
            self.rows.count_repeated(cell);
        }
        self.rows.cells(transaction)[field] = cell;
        Ok(())
    }

    /// Gives the cell that shows a field's value which does not fit, unless the walk stops there.
    #[cold]
    fn go_past(
        &mut self,
        work: &ChunkWork,
        transaction: &TransactionPlan,
        misfit: Box<Misfit>,
    ) -> Result<Cell, Stop> {
        if self.manner.at_misfit == AtMisfit::Stop {
            return Err(Stop::Misfit(misfit));
        }
        let field = misfit.field.expect("it is a field's");
        self.rows.mark_misfit(transaction, field, misfit.describe(self.plan, &self.scope.tape));
        if self.manner.at_misfit == AtMisfit::Note {
            self.note_misfit(work, transaction, field, &misfit);
        }
        let cell = match misfit.found {
            Found::Text(text) => Cell::text(text),
            Found::Container => Cell::text(self.scope.tape.compact(misfit.token)),
            Found::Nothing => Cell::NULL,
        };
        self.passed_misfit.get_or_insert(misfit);
        Ok(cell)
    }

    fn note_misfit(
        &mut self,
        work: &ChunkWork,
        transaction: &TransactionPlan,
        field: usize,
        misfit: &Misfit,
    ) {
        let notes = &mut self.findings.fields[transaction.first_field + field];
        if notes.first_misfit.is_none() {
            notes.first_misfit = Some(misfit.explain(self.plan, &self.scope, work.chunk));
        }
        match misfit.found {
            Found::Text(text) => {
                let text = self.scope.tape.bytes(text);
                notes.misfits += 1;
                if let Some(cleaned) = transaction.fields[field].rules.cleaned(text) {
                    notes.note_misfit_text(as_text(&text[cleaned]));
                }
            }
            Found::Container => notes.containers += 1,
            Found::Nothing => {}
        }
    }

    /// Deals with the items of a hoisted list that have no columns.
    fn check_hoist(
        &mut self,
        transaction: &TransactionPlan,
        number: usize,
        hoist: &HoistPlan,
    ) -> Outcome {
        let Some(start) = self.tries[transaction.index].token(hoist.route.slot) else {
            return Ok(());
        };
        let first = self.select_items(&hoist.route.steps, start).start;
        let (mut first_extra, mut most_items) = (None, 0);
        for hit in self.scope.selector.hits.drain(first..) {
            if hit.index as usize > hoist.count {
                first_extra.get_or_insert(hit.token);
                most_items = most_items.max(hit.index as usize);
                self.scope.tape.mark_read(hit.token);
            }
        }
        let (Some(extra), Extras::Fail) = (first_extra, hoist.extras) else { return Ok(()) };
        let items = counted(most_items, "item");
        let cause = format!("`{}` has {items}, but only {} hoisted", hoist.path, hoist.count);
        let misfit = Misfit::in_item(&self.scope, transaction.index, extra, cause);
        match self.manner.at_misfit {
            AtMisfit::Stop => return Err(Stop::Misfit(misfit)),
            AtMisfit::Note => {
                let overflow = self.findings.overflows.entry((transaction.index, number));
                overflow.or_default().merge(Overflow { lists: 1, most_items });
            }
            AtMisfit::PassOver => {}
        }
        self.passed_misfit.get_or_insert(misfit);
        Ok(())
    }

    /// Between two rows, keeps the batch from growing with the record.
    #[inline(always)]
    fn make_room(&mut self, work: &mut ChunkWork) -> Outcome {
        if self.rows.is_full() { self.empty_batch(work).map_err(Stop::Failed) } else { Ok(()) }
    }

    #[cold]
    fn empty_batch(&mut self, work: &mut ChunkWork) -> Result<()> {
        match self.manner.rows {
            RowFate::Kept if self.plan.keeps_records_whole => self.rows.check_overfill(),
            RowFate::Kept => self.rows.deliver(&mut self.scope.tape.text, work.deliver, None),
            RowFate::Tentative | RowFate::Dropped => {
                self.manner.rows = RowFate::Dropped;
                self.rows.drop_rows(self.plan);
                Ok(())
            }
        }
    }
}
