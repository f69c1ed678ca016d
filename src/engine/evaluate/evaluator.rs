//! Takes a chunk through its portions, and each portion through its records.

use super::misfit::locate;
use super::purpose::Purpose;
use super::record::Record;
use super::reject::{Members, Rejecter, items_of_others};
use super::reject_line::RejectLine;
use super::rows::Deliver;
use super::scope::{Outside, Scope};
use super::unread::UnreadSearch;
use super::walk::{ChunkWork, Walker};
use crate::base::error::{Error, Result};
use crate::engine::findings::Findings;
use crate::engine::indexes::{PerTransaction, TransactionIndex};
use crate::engine::plan::{HeaderPlan, Plan, Reader, TransactionPlan};
use crate::json::{Chunk, Hit, Owner, Portion, Portions, Reach, Shows, Span, Window, flag};
use crate::path::Step;
use crate::project::{OnError, OnNewField};
use crate::value::as_text;

/// One thread's engine. Everything in it is reused from chunk to chunk.
pub struct Evaluator<'p> {
    plan: &'p Plan,
    purpose: Purpose,
    walker: Walker<'p>,
    unread: UnreadSearch<'p>,
}

/// A portion that is on the tape.
#[derive(Clone, Copy)]
struct Parsed {
    portion: Portion,
    root: u32,
    /// The token of the chunk's context.
    context: Option<u32>,
    is_first_of_input: bool,
}

impl<'p> Evaluator<'p> {
    pub fn new(plan: &'p Plan, purpose: Purpose) -> Evaluator<'p> {
        Evaluator { plan, purpose, walker: Walker::new(plan), unread: UnreadSearch::new(plan) }
    }

    /// If the chunk shows a large value, `had_items` says which transactions have had items in that
    /// value's earlier chunks. After an error the evaluator must not be used again.
    pub fn chunk(
        &mut self,
        chunk: &mut Chunk,
        had_items: &PerTransaction<bool>,
        deliver: &mut Deliver,
    ) -> Result<()> {
        std::mem::swap(&mut self.walker.scope.tape.text, &mut chunk.bytes);
        let outcome = self.portions(&mut ChunkWork { chunk, had_items, deliver });
        std::mem::swap(&mut self.walker.scope.tape.text, &mut chunk.bytes);
        outcome
    }

    fn portions(&mut self, work: &mut ChunkWork) -> Result<()> {
        let chunk = work.chunk;
        let Walker { scope, findings, digits, .. } = &mut self.walker;
        *findings = Findings::new(self.plan, self.purpose.is_dry());
        let mut portions = Portions::new(chunk, &mut scope.tape);
        scope.source = scope.tape.append(chunk.source.as_bytes());
        *digits = scope.tape.append(b"0123456789");
        scope.begin_document();
        let mut is_first_of_input = chunk.first;
        loop {
            match portions.next(&mut self.walker.scope.tape) {
                Ok(None) => break,
                Ok(Some(portion)) => {
                    let (root, context) = (portions.root, portions.context);
                    self.portion(work, Parsed { portion, root, context, is_first_of_input })?;
                }
                Err(broken) => match broken.line {
                    Some(line) if self.plan.on_error == OnError::Reject => {
                        Rejecter::of(&mut self.walker).line(line, broken.error);
                    }
                    _ => return Err(broken.error),
                },
            }
            is_first_of_input = false;
        }
        let Walker { scope, findings, rows, .. } = &mut self.walker;
        findings.replaced = std::mem::take(&mut scope.tape.replaced);
        rows.deliver(&mut scope.tape.text, work.deliver, Some(std::mem::take(findings)))
    }

    fn portion(&mut self, work: &mut ChunkWork, parsed: Parsed) -> Result<()> {
        self.walker.items_above.clear();
        if let Some(window) = &work.chunk.window {
            return self.window(work, window, parsed);
        }
        if parsed.portion == Portion::Document
            && let Some(line) = RejectLine::recognise(&self.walker.scope.tape, parsed.root)
        {
            return self.replay(work, line);
        }
        self.document_or_member(work, parsed)
    }

    fn document_or_member(&mut self, work: &mut ChunkWork, parsed: Parsed) -> Result<()> {
        let purpose = self.purpose;
        self.begin(parsed);
        self.each_record(work, parsed, |record, walker, work| {
            // Records among the outer values have had their rows, but must show what they read.
            if parsed.portion == Portion::OuterValues && record.hit.token != parsed.root {
                record.mark_values(walker, work)
            } else {
                record.make_rows(walker, work, purpose)
            }
        })?;
        if !matches!(parsed.portion, Portion::Member { .. }) {
            self.mark_absolute_values(work, parsed.root);
            self.walker.rows.batch.counts.documents += 1;
        }
        // An outer value is searched where it comes again, since only then is it known if a row took it.
        if parsed.portion == (Portion::Member { is_outer: true }) {
            return Ok(());
        }
        self.find_unread(work.chunk, &[], parsed.root)
    }

    fn begin(&mut self, parsed: Parsed) {
        let scope = &mut self.walker.scope;
        if matches!(parsed.portion, Portion::Member { .. }) {
            scope.begin_portion(Outside::Document(parsed.context));
        } else {
            scope.begin_document();
            scope.begin_portion(Outside::Document(Some(parsed.root)));
        }
    }

    #[inline(always)]
    fn each_record(
        &mut self,
        work: &mut ChunkWork,
        parsed: Parsed,
        mut take: impl FnMut(Record, &mut Walker<'p>, &mut ChunkWork) -> Result<()>,
    ) -> Result<()> {
        let walker = &mut self.walker;
        walker.scope.selector.clear();
        if !walker.findings.entry_found {
            walker.findings.entry_found = has_entry(self.plan, &mut walker.scope, parsed.root);
        }
        for &index in &self.plan.top_levels {
            let (transaction, scope) = (&self.plan.transactions[index], &mut walker.scope);
            if matches!(transaction.header, Some(HeaderPlan::FirstRow)) {
                scope.header_rows[index] = earlier_header_row(transaction, scope, parsed);
            }
            let steps = &transaction.steps_from_root;
            scope.selector.clear();
            scope.selector.select(&mut scope.tape, steps, Hit::at(parsed.root), Reach::Entry);
            for number in 0..scope.selector.hits.len() {
                let hit = walker.scope.selector.hits[number];
                let item = &mut walker.scope.tape[hit.token];
                if item.has(flag::PARTIAL) && item.text.len == 0 {
                    // The document is open. Its own row is made from its outer values.
                    item.owner = Some(Owner::new(index.0));
                } else {
                    take(Record { transaction: index, hit }, walker, work)?;
                }
            }
        }
        Ok(())
    }

    /// Marks the absolute values that no row of this chunk reads, but which are not left behind:
    /// those that rows of earlier chunks took, and headers, which name columns even without rows.
    fn mark_absolute_values(&mut self, work: &ChunkWork, root: u32) {
        let scope = &mut self.walker.scope;
        if self.plan.cutting.absolute.is_empty() || !scope.tape.has_unread(root) {
            return;
        }
        for transaction in self.plan.transactions.iter() {
            for read in transaction.outer_reads().filter(|read| read.is_absolute()) {
                if read.reader == Reader::Header || work.had_items[transaction.index] {
                    scope.mark_taken_from(read, root);
                }
            }
        }
    }

    fn window(&mut self, work: &mut ChunkWork, window: &Window, parsed: Parsed) -> Result<()> {
        let purpose = self.purpose;
        self.begin(parsed);
        if let Some(misfits) = &window.misfits {
            if !purpose.rejects_misfits(self.plan.on_error) {
                return Ok(());
            }
            return self.each_record(work, parsed, |record, walker, work| {
                if let Some(misfit) = record.check(walker, work)? {
                    // It fails only if an earlier window has sent one, which is enough.
                    _ = misfits.send(misfit.explain(walker.plan, &walker.scope, work.chunk));
                }
                Ok(())
            });
        }
        let is_last = work.chunk.ends_large_value();
        if is_last {
            // This comes first, since an item is reported under the first transaction that takes it.
            self.each_record(work, parsed, Record::mark_values)?;
            self.mark_what_holes_took(work, window, parsed.root);
            self.begin(parsed);
        }
        self.each_record(work, parsed, |record, walker, work| {
            record.make_rows(walker, work, purpose)
        })?;
        // What is left in a shell shows only in its last window.
        if window.shows != Shows::Members && !is_last {
            return Ok(());
        }
        if work.chunk.ends_documents() {
            self.mark_absolute_values(work, parsed.root);
            self.walker.rows.batch.counts.documents += 1;
        }
        // What is out of focus is another window's to report.
        let tape = &mut self.walker.scope.tape;
        for token in parsed.root..tape.tokens.len() as u32 {
            if !window.focus.contains(&tape.offset(token)) {
                tape[token].flags &= !flag::UNREAD;
            }
        }
        self.find_unread(work.chunk, &[], parsed.root)
    }

    /// Marks the values of a shell that the rows of its holes have taken, by `../` or `#via`.
    fn mark_what_holes_took(&mut self, work: &ChunkWork, window: &Window, root: u32) {
        let scope = &mut self.walker.scope;
        for transaction in self.plan.transactions.iter().filter(|it| work.had_items[it.index]) {
            for read in transaction.outer_reads().filter(|read| !read.is_absolute()) {
                scope.selector.clear();
                scope.selector.select(&mut scope.tape, &read.to_start, Hit::at(root), Reach::Entry);
                for start in std::mem::take(&mut scope.selector.hits) {
                    if window.has_hole_in(scope.tape[start.token].text.range()) {
                        scope.mark_taken_from(read, start.token);
                    }
                }
            }
        }
    }

    /// `steps` lead from the document's root to `token`.
    #[inline]
    fn find_unread(&mut self, chunk: &Chunk, steps: &[Step], token: u32) -> Result<()> {
        let Walker { scope, findings, items_above, .. } = &mut self.walker;
        if !scope.tape.has_unread(token) {
            return Ok(());
        }
        let first = self.unread.run(scope, (steps, token), items_above, &mut findings.unread);
        let (Some(first), OnNewField::Fail, None) =
            (first, self.plan.on_new_field, &findings.first_failure)
        else {
            return Ok(());
        };
        let unmapped = findings.left_behind(self.plan).into_iter().filter(|it| !it.repeated_key);
        let paths: Vec<_> = unmapped.take(5).map(|it| format!("`{}`", it.path)).collect();
        let error = Error::new(format!("nothing in the project reads {}", paths.join(", ")))
            .with_help("add or ignore it with `rowsmith refresh`")
            .at(locate(chunk, &scope.tape, first));
        if !self.purpose.is_dry() {
            return Err(error);
        }
        findings.first_failure = Some(error);
        Ok(())
    }

    /// Reads a line of a rejects file as if its record were in its old place.
    fn replay(&mut self, work: &mut ChunkWork, line: RejectLine) -> Result<()> {
        let Walker { scope, findings, .. } = &mut self.walker;
        if let Some(project) = line.text_of(&mut scope.tape, "upstream") {
            let cause = format!(
                "this line is from the source of {}, so it is not one of this project's documents",
                as_text(scope.tape.bytes(project))
            );
            let error = self.refusal(work, line, cause);
            return Err(error.with_help("mend it in that source, and take it out of this file"));
        }
        findings.entry_found = true;
        findings.replayed = true;
        let own_source = scope.source;
        scope.source = line.text_of(&mut scope.tape, "source").unwrap_or(own_source);
        scope.replayed_document = line.document(&scope.tape);
        let number = scope.replayed_document.map(|number| as_text(scope.tape.bytes(number)));
        findings.note_replayed_document(number.and_then(|number| number.parse().ok()));
        match line.member(&scope.tape, "record") {
            Some(record) => self.replay_record(work, line, record)?,
            None => self.replay_text(work, line)?,
        }
        self.walker.scope.source = own_source;
        self.walker.scope.replayed_document = None;
        Ok(())
    }

    fn refusal(&self, work: &ChunkWork, line: RejectLine, cause: impl Into<String>) -> Error {
        Error::new(cause).at(locate(work.chunk, &self.walker.scope.tape, line.0))
    }

    /// For a line that was not JSON.
    fn replay_text(&mut self, work: &mut ChunkWork, line: RejectLine) -> Result<()> {
        let tape = &mut self.walker.scope.tape;
        if let Some(root) = line.member(tape, "text").and_then(|text| tape.open(text)) {
            let parsed = Parsed {
                portion: Portion::Document,
                root,
                context: None,
                is_first_of_input: false,
            };
            return self.document_or_member(work, parsed);
        }
        let cause = "this rejected line is still broken; put the mended JSON in its `text`";
        let error = self.refusal(work, line, cause);
        if self.plan.on_error != OnError::Reject {
            return Err(error);
        }
        let mut kept = Members::default();
        for key in ["text", "base64"] {
            if let Some(token) = line.member(&self.walker.scope.tape, key) {
                kept.add(key, self.walker.scope.json(token));
            }
        }
        Rejecter::of(&mut self.walker).text(error, &kept);
        Ok(())
    }

    fn replay_record(&mut self, work: &mut ChunkWork, line: RejectLine, token: u32) -> Result<()> {
        let transaction = self.replayed_transaction(work, line)?;
        let scope = &mut self.walker.scope;
        let [index, key] = ["index", "key"].map(|key| line.text_of(&mut scope.tape, key));
        let index = index.and_then(|index| as_text(scope.tape.bytes(index)).parse().ok());
        let hit = Hit::in_list(token, index.unwrap_or(1), key.is_some());
        scope.tape[token].key = key.unwrap_or(Span::EMPTY);
        scope.begin_portion(Outside::RejectLine(line, transaction.index));
        scope.selector.clear();
        let header = line.member(&scope.tape, "header");
        scope.header_rows[transaction.index] = header;
        Record { transaction: transaction.index, hit }.make_rows(
            &mut self.walker,
            work,
            self.purpose,
        )?;
        // The other transactions have had what they read of this record, so that is not left behind.
        for item in items_of_others(self.plan, &mut self.walker.scope, transaction.index, token) {
            self.walker.scope.tape.mark_read(item);
        }
        for &other in self.plan.top_levels.iter().filter(|other| **other != transaction.index) {
            if self.plan.transactions[other].steps_from_root == transaction.steps_from_root {
                self.walker.scope.header_rows[other] = header;
                Record { transaction: other, hit }.mark_values(&mut self.walker, work)?;
            }
        }
        self.find_unread(work.chunk, &transaction.steps_from_root, token)
    }

    /// Refuses a line that the project can no longer make a record's rows from.
    fn replayed_transaction(
        &mut self,
        work: &ChunkWork,
        line: RejectLine,
    ) -> Result<&'p TransactionPlan> {
        let tape = &mut self.walker.scope.tape;
        let name = line.text_of(tape, "transaction").unwrap_or(Span::EMPTY);
        let name = as_text(tape.bytes(name));
        let mut top_levels = self.plan.top_levels.iter().map(|it| &self.plan.transactions[*it]);
        let Some(transaction) = top_levels.find(|transaction| transaction.name == name) else {
            let cause =
                format!("this record was rejected from `{name}`, which the project no longer has");
            return Err(self.refusal(work, line, cause));
        };
        let mut reads = self.plan.reads_outside(transaction.index);
        if let Some(read) = reads.find(|read| line.kept_values(tape, &read.path).is_none()) {
            let cause =
                format!("the project reads `{}`, which this rejects file did not keep", read.path);
            return Err(self.refusal(work, line, cause).with_help("run the original input again"));
        }
        Ok(transaction)
    }
}

/// Whether the portion has the first transaction's list, even an empty one.
fn has_entry(plan: &Plan, scope: &mut Scope, root: u32) -> bool {
    let Scope { selector, tape, .. } = scope;
    let steps = &plan.transactions[TransactionIndex::FIRST].steps_from_root;
    let to_list = steps.iter().rposition(|step| !step.is_list()).map_or(0, |last| last + 1);
    selector.select(tape, &steps[..to_list], Hit::at(root), Reach::Entry);
    if !selector.hits.is_empty() {
        return true;
    }
    // An outer list that is empty says nothing against the keys under it.
    (0..to_list).filter(|end| steps[*end].is_list()).any(|end| {
        let list = selector.first(tape, &steps[..end], root);
        list.is_some_and(|list| tape.is_empty_container(list) && tape.members_elsewhere(list) == 0)
    })
}

/// The header of a top-level list, if that is not in the portion's own list.
fn earlier_header_row(
    transaction: &TransactionPlan,
    scope: &mut Scope,
    parsed: Parsed,
) -> Option<u32> {
    match transaction.steps_from_root.split_last() {
        // Each line is a row, and the input's first is the header.
        None if parsed.is_first_of_input => Some(parsed.root),
        None => parsed.context,
        Some((_, list)) => {
            let first_row = [list, &[Step::Position(1)]].concat();
            scope.selector.first(&mut scope.tape, &first_row, parsed.context?)
        }
    }
}
