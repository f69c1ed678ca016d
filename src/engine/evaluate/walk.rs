//! Makes the row for one item, and then the rows of everything in it.

use super::cells::{Fault, Outcome};
use super::{Evaluator, Purpose};
use crate::base::words::counted;
use crate::engine::batch::{Link, NULL, counter};
use crate::engine::plan::{Compiled, FieldPlan, Quick};
use crate::json::{Chunk, Hit, NONE, Reach, Span, flag};
use crate::path::{Base, Path, Step};
use crate::project::{Extras, Header};
use crate::value::Kind;

/// An item that is being read.
#[derive(Clone, Copy)]
pub struct Frame {
    pub hit: Hit,
    pub link: Link,
    pub depth: u32,
    /// Where its first row starts in its table's cells.
    start: usize,
    /// Whether a child that repeats it has taken that row.
    shared: bool,
}

impl FieldPlan {
    /// For one of the rules' `unaltered_kinds`.
    fn takes(&self, kind: Kind, text: &[u8]) -> bool {
        (self.rules.accepted_kinds() & kind.bit() != 0 || self.rules.fit(kind, text).is_ok())
            && self.limit.as_ref().is_none_or(|limit| limit.check(text).is_ok())
    }
}

impl Evaluator<'_> {
    /// `above` is the item above, in a transaction that recurs.
    pub(in crate::engine) fn row(
        &mut self,
        chunk: &Chunk,
        at: usize,
        hit: Hit,
        above: Option<&Frame>,
    ) -> Outcome<()> {
        let transaction = &self.plan.transactions[at];
        // Every level of a tree lies in the same outer items as its top.
        let hit = above.map_or(hit, |above| hit.beside(above.hit));
        let item = hit.token;
        let is_first_row = hit.index == 1 || self.first_rows[at] == item;
        // A replayed record was no header, whatever its position; its header came with it.
        let is_replayed = self.envelope.is_some() && transaction.parent.is_none();
        if transaction.header == Some(Header::FirstRow)
            && is_first_row
            && above.is_none()
            && !is_replayed
        {
            self.first_rows[at] = item;
            self.tape.mark_read(item);
            return Ok(());
        }
        if self.tape[item].owner == 0 {
            self.tape[item].owner = at as u16 + 1;
            if let Some(above) = above
                && !self.plan.patterns.is_empty()
            {
                self.audit.above.insert(item, above.hit.token);
            }
        }
        let start = self.open_row(at, hit, above);
        let header = transaction.header.as_ref();
        let Some(header) = header.filter(|_| self.tape[item].kind == Kind::Array) else {
            return self.fill_with_children(chunk, at, item, start);
        };
        self.apply_header(at, header, item)?;
        let made = self.fill_with_children(chunk, at, item, start);
        // Another transaction may read the same array by another header, or by none.
        self.tape[item].kind = Kind::Array;
        made
    }

    /// Fills the row that `open_row` began at `start`, and pops its frame.
    #[inline(always)]
    fn fill_with_children(
        &mut self,
        chunk: &Chunk,
        at: usize,
        item: u32,
        start: usize,
    ) -> Outcome<()> {
        let transaction = &self.plan.transactions[at];
        self.tries[at].locate(&mut self.tape, item);
        self.fill(chunk, at, start + transaction.columns.start)?;
        if !transaction.hoists.is_empty() {
            self.check_hoists(at)?;
        }
        for &child in &transaction.children {
            let from = self.tries[at].slots[self.plan.transactions[child].slot];
            if from != NONE {
                self.rows(chunk, child, &self.plan.transactions[child].steps, from, None)?;
            }
        }
        let Some(steps) = &transaction.recurs else {
            self.frames.truncate(self.frames.len() - 1);
            return Ok(());
        };
        let frame = self.frames.pop();
        self.rows(chunk, at, steps, item, frame.as_ref())
    }

    fn rows(
        &mut self,
        chunk: &Chunk,
        at: usize,
        steps: &[Step],
        from: u32,
        above: Option<&Frame>,
    ) -> Outcome<()> {
        if let ([Step::Each], Kind::Array, 0) =
            (steps, self.tape[from].kind, self.tape.members_before(from))
        {
            // The usual list needs no selecting.
            let (mut items, mut index) = (self.tape.children(from), 0);
            while let Some(item) = items.next(&self.tape) {
                index += 1;
                self.row(chunk, at, Hit::displaced(item, index, false), above)?;
            }
            return Ok(());
        }
        let first = self.selector.hits.len();
        self.selector.select(&mut self.tape, steps, Hit::at(from), Reach::All);
        for number in first..self.selector.hits.len() {
            let hit = self.selector.hits[number];
            if above.is_none() || hit.token != from {
                self.row(chunk, at, hit, above)?;
            }
        }
        self.selector.hits.truncate(first);
        Ok(())
    }

    /// Pushes the item's frame, and gives where its row starts.
    #[inline]
    fn open_row(&mut self, at: usize, hit: Hit, above: Option<&Frame>) -> usize {
        let transaction = &self.plan.transactions[at];
        let width = self.plan.tables[transaction.table].columns.len();
        let rows = &mut self.batch.tables[transaction.table];
        self.batch.counts[at] += 1;
        let link = Link {
            id: self.batch.counts[at],
            parent: self.frames.last().map_or(0, |parent| parent.link.id),
            above: above.map_or(0, |it| it.link.id),
        };
        let mut start = rows.cells.len();
        match (self.frames.last_mut(), transaction.parent) {
            (Some(parent), Some(outer)) if transaction.repeats_parent => {
                if std::mem::replace(&mut parent.shared, true) {
                    // Siblings are stacked, never multiplied: the copy has none of their columns.
                    let outer = &self.plan.transactions[outer];
                    rows.cells.extend_from_within(parent.start..parent.start + width);
                    rows.cells[start..][outer.columns.end..outer.family_end].fill(NULL);
                    rows.links.push(rows.links[parent.start / width]);
                } else {
                    start = parent.start;
                }
            }
            _ => {
                rows.cells.resize(start + width, NULL);
                rows.links.push(link);
            }
        }
        self.cells += width;
        self.frames.push(Frame {
            hit,
            link,
            depth: above.map_or(1, |it| it.depth + 1),
            start,
            shared: false,
        });
        start
    }

    #[inline]
    fn fill(&mut self, chunk: &Chunk, at: usize, start: usize) -> Outcome<()> {
        let transaction = &self.plan.transactions[at];
        let mut field = 0;
        loop {
            if self.purpose == Purpose::Run {
                field += self.fill_quickly(at, start, field);
            }
            if field == transaction.fields.len() {
                return Ok(());
            }
            self.batch.tables[transaction.table].cells[start + field] = match self.cell(at, field) {
                Ok(cell) => cell,
                Err(fault) if self.purpose == Purpose::DryRun => {
                    self.note_misfit(chunk, &fault, field, start + field)
                }
                Err(fault) => return Err(fault),
            };
            field += 1;
        }
    }

    /// Fills cells from field `first` on, for as long as values fit as they stand. Gives how many.
    #[inline(always)]
    fn fill_quickly(&mut self, at: usize, start: usize, first: usize) -> usize {
        let Compiled { quick, fields, table, first_field, .. } = &self.plan.transactions[at];
        let quick = &quick[first..];
        let cells = &mut self.batch.tables[*table].cells[start + first..][..quick.len()];
        let seen = &mut self.findings.seen[first_field + first..][..quick.len()];
        let (slots, tokens) = (&self.tries[at].slots[..], &mut self.tape.tokens[..]);
        let frame = &self.frames[self.frames.len() - 1];
        for (field, quick) in quick.iter().enumerate() {
            cells[field] = if let Quick::Value { slot, straight, checked } = *quick {
                let Some(token) = tokens.get_mut(slots[slot as usize] as usize) else {
                    if straight & Kind::Null.bit() == 0 {
                        return field;
                    }
                    continue;
                };
                let passes = || {
                    checked & token.kind.bit() != 0
                        && fields[first + field]
                            .takes(token.kind, &self.tape.text[token.text.range()])
                };
                if straight & token.kind.bit() == 0 && !passes() {
                    return field;
                }
                token.flags &= !flag::UNREAD;
                if token.kind == Kind::Null { NULL } else { token.text }
            } else {
                match quick {
                    Quick::Id => counter(frame.link.id),
                    Quick::Parent => counter(frame.link.parent),
                    Quick::Index if (1..10).contains(&frame.hit.index) => {
                        Span { start: self.numerals + frame.hit.index, len: 1 }
                    }
                    _ => return field,
                }
            };
            seen[field] = true;
        }
        quick.len()
    }

    fn check_hoists(&mut self, at: usize) -> Outcome<()> {
        for (number, hoist) in self.plan.transactions[at].hoists.iter().enumerate() {
            let (first, from) = (self.selector.hits.len(), self.tries[at].slots[hoist.slot]);
            if from == NONE {
                continue;
            }
            self.selector.select(&mut self.tape, &hoist.steps, Hit::at(from), Reach::All);
            let extras =
                self.selector.hits[first..].iter().filter(|hit| hit.index as usize > hoist.count);
            let Some((extra, most)) =
                extras.clone().next().zip(extras.clone().map(|hit| hit.index as usize).max())
            else {
                self.selector.hits.truncate(first);
                continue;
            };
            match (hoist.extras, self.purpose) {
                (Extras::Drop, _) => {}
                (Extras::Fail, Purpose::DryRun) => {
                    let overfull = self.findings.overfull.entry((at, number)).or_default();
                    *overfull = (overfull.0.max(most), overfull.1 + 1);
                }
                (Extras::Fail, Purpose::Run) => {
                    let cause = format!(
                        "`{}` has {}, but only {} hoisted",
                        hoist.path,
                        counted(most, "item"),
                        hoist.count
                    );
                    return Err(Fault::in_item(at, extra.token, cause));
                }
            }
            extras.for_each(|hit| self.tape.mark_read(hit.token));
            self.selector.hits.truncate(first);
        }
        Ok(())
    }

    /// Gives the cells of an array the header's names as keys, so that it reads as an object.
    fn apply_header(&mut self, at: usize, header: &Header, item: u32) -> Outcome<()> {
        let first = self.selector.hits.len();
        match header {
            Header::From(path) => self.select_path(path, &path.list_steps(), Reach::All),
            Header::FirstRow if self.first_rows[at] == NONE => {}
            Header::FirstRow => {
                self.selector.hits.extend(self.tape.each_child(self.first_rows[at]).map(Hit::at))
            }
        }
        if self.selector.hits.len() == first {
            return Err(Fault::in_item(at, item, "its header is missing or empty".to_owned()));
        }
        let (mut cells, mut position) = (self.tape.children(item), 0);
        while let Some(cell) = cells.next(&self.tape) {
            let name = self.selector.hits.get(first + position).map(|hit| hit.token);
            position += 1;
            self.tape[cell].key = self.key_for(name, position);
        }
        self.selector
            .hits
            .drain(first..)
            .for_each(|name| self.tape[name.token].flags &= !flag::UNREAD);
        // What is left in it is reported under these keys, so it is this transaction's.
        self.tape[item].owner = at as u16 + 1;
        self.tape[item].kind = Kind::Object;
        self.tape[item].flags |= flag::HEADED;
        Ok(())
    }

    /// A cell beyond the header is named by its position.
    fn key_for(&mut self, name: Option<u32>, position: usize) -> Span {
        match name {
            Some(name) => self.tape.plain(name),
            None => self.tape.append(format!("column_{position}").as_bytes()),
        }
    }

    /// Adds the hits of `steps`, taken from where `path` starts.
    pub(in crate::engine) fn select_path(&mut self, path: &Path, steps: &[Step], reach: Reach) {
        if self.is_replayed_from(path.base) {
            return self.select_from_envelope(path);
        }
        let start = self.start_of(path.base);
        if start != NONE {
            self.selector.select(&mut self.tape, steps, Hit::at(start), reach);
        }
    }

    /// The token that a path with this base starts at, or `NONE`.
    pub(in crate::engine) fn start_of(&self, base: Base) -> u32 {
        if base.is_absolute() {
            self.document
        } else {
            self.frame_at(base).map_or(NONE, |frame| frame.hit.token)
        }
    }

    /// The item that a path with this base starts at.
    pub(in crate::engine) fn frame_at(&self, base: Base) -> Option<Frame> {
        let own = *self.frames.last()?;
        match base {
            Base::Up(levels) => self.frames.iter().nth_back(levels).copied(),
            // What lies further out than a replayed record comes from its envelope.
            Base::Via(_) if self.envelope.is_some() && self.frames.len() == 1 => Some(own),
            Base::Via(list) => {
                let mut outer_first: Vec<_> =
                    (0..).map_while(|back| self.selector.earlier(own.hit, back)).collect();
                outer_first.reverse();
                outer_first.get(list - 1).map(|hit| Frame { hit: Hit::item_of(*hit), ..own })
            }
            _ => Some(own),
        }
    }
}
