//! Reads the lines of a rejects file as if each record were in its old place.

use super::{Deliver, Evaluator};
use crate::base::error::{Error, Result};
use crate::json::{Chunk, Hit, NONE, REJECT_MARK, Span, Unit};
use crate::path::{Base, Path, Step};
use crate::project::OnError;
use crate::value::{Kind, as_text};

/// What a line of a rejects file says about the place that its record came from.
#[derive(Clone, Copy)]
pub struct Envelope {
    transaction: usize,
    line: u32,
}

impl Evaluator<'_> {
    /// A tool that mended the file may have sorted its keys, which puts one of the others first.
    #[inline]
    pub(in crate::engine) fn is_envelope(&self, root: u32) -> bool {
        let is_mark = |member: u32| {
            self.tape.key(member) == REJECT_MARK.as_bytes()
                && self.tape.bytes(self.tape[member].text) == b"rowsmith"
        };
        let may_be = |first: u32| {
            matches!(self.tape.key(first), b"rejected_by" | b"absolute" | b"base64" | b"column")
        };
        self.tape.each_child(root).next().is_some_and(may_be)
            && self.tape.each_child(root).any(is_mark)
    }

    pub(in crate::engine) fn replay(
        &mut self,
        chunk: &Chunk,
        line: u32,
        deliver: &mut Deliver,
    ) -> Result<()> {
        if let Some(project) = self.text_of(line, "upstream") {
            let cause = format!(
                "this line is from the source of {}, so it is not one of this project's documents",
                as_text(self.tape.bytes(project))
            );
            return Err(self
                .refusal(chunk, line, &cause)
                .with_help("mend it in that source, and take it out of this file"));
        }
        (self.findings.entry_found, self.findings.replayed) = (true, true);
        let own_source = self.source;
        self.source = self.text_of(line, "source").unwrap_or(own_source);
        let number = self.member(line, "document").map(|token| self.tape[token]);
        self.replayed_document =
            number.filter(|it| it.kind == Kind::ShortInteger).map(|it| it.text);
        let number =
            self.replayed_document.and_then(|it| as_text(self.tape.bytes(it)).parse().ok());
        self.findings.note_replayed_document(number);
        let replayed = match self.member(line, "record") {
            Some(record) => self.replay_record(chunk, line, record, deliver),
            None => self.replay_line(chunk, line, deliver),
        };
        (self.source, self.envelope, self.replayed_document) = (own_source, None, None);
        replayed
    }

    fn member(&mut self, line: u32, key: &str) -> Option<u32> {
        self.selector.first(&mut self.tape, &[Step::key(key)], line)
    }

    fn text_of(&mut self, line: u32, key: &str) -> Option<Span> {
        self.member(line, key).map(|token| self.tape.plain(token))
    }

    fn refusal(&self, chunk: &Chunk, line: u32, cause: &str) -> Error {
        Error::new(cause).at(chunk.locate(&self.tape.text, self.tape.offset(line)))
    }

    fn replay_line(&mut self, chunk: &Chunk, line: u32, deliver: &mut Deliver) -> Result<()> {
        if let Some(document) = self.member(line, "text").and_then(|text| self.tape.open(text)) {
            return self.unit(chunk, Unit::Document, document, None, false, deliver);
        }
        let error = self.refusal(
            chunk,
            line,
            "this rejected line is still broken; put the mended JSON in its `text`",
        );
        if self.plan.on_error != OnError::Reject {
            return Err(error);
        }
        let kept: Vec<_> = ["text", "base64"]
            .into_iter()
            .filter_map(|key| self.member(line, key).map(|token| (key, self.json(token))))
            .collect();
        self.reject_text(error, &kept);
        Ok(())
    }

    fn replay_record(
        &mut self,
        chunk: &Chunk,
        line: u32,
        record: u32,
        deliver: &mut Deliver,
    ) -> Result<()> {
        let [name, index, key] = ["transaction", "index", "key"].map(|key| self.text_of(line, key));
        let name = as_text(self.tape.bytes(name.unwrap_or(Span::EMPTY)));
        let Some(&at) = self.plan.roots.iter().find(|at| self.plan.transactions[**at].name == name)
        else {
            return Err(self.refusal(
                chunk,
                line,
                &format!("this record was rejected from `{name}`, which the project no longer has"),
            ));
        };
        self.envelope = Some(Envelope { transaction: at, line });
        for read in self.plan.outer_reads(at) {
            if self.kept_values(read.path).is_none() {
                let cause = format!(
                    "the project reads `{}`, which this rejects file did not keep",
                    read.path
                );
                return Err(self
                    .refusal(chunk, line, &cause)
                    .with_help("run the original input again"));
            }
        }
        let index = index.and_then(|index| as_text(self.tape.bytes(index)).parse().ok());
        let hit = Hit::displaced(record, index.unwrap_or(1), key.is_some());
        self.tape[record].key = key.unwrap_or(Span::EMPTY);
        self.document = NONE;
        self.first_rows[at] = self.member(line, "header").unwrap_or(NONE);
        self.absolute.clear();
        self.selector.clear();
        self.record(chunk, at, hit, deliver)?;
        self.mark_what_others_had(chunk, at, hit, deliver)?;
        self.audit(chunk, record, &self.plan.transactions[at].steps_from_root)
    }

    /// The other transactions have had what they read of this record, so that is not left behind.
    fn mark_what_others_had(
        &mut self,
        chunk: &Chunk,
        at: usize,
        record: Hit,
        deliver: &mut Deliver,
    ) -> Result<()> {
        for item in self.items_of_others(at, record.token) {
            self.tape.mark_read(item);
        }
        self.dry = true;
        for &other in &self.plan.roots {
            if other != at
                && self.plan.transactions[other].steps == self.plan.transactions[at].steps
            {
                self.first_rows[other] = self.first_rows[at];
                self.record(chunk, other, record, deliver)?;
            }
        }
        self.dry = false;
        Ok(())
    }

    /// Whether a path with this base is answered from the rejects file, for the row at hand.
    pub(in crate::engine) fn is_replayed_from(&self, base: Base) -> bool {
        self.envelope.is_some_and(|envelope| {
            // A child's `#via` counts the lists of its own path, which are inside the record.
            let is_record = self.frames.len() == 1;
            base.is_absolute()
                || (is_record && self.plan.transactions[envelope.transaction].leaves_record(base))
        })
    }

    /// The array of the values that `path` had.
    fn kept_values(&mut self, path: &Path) -> Option<u32> {
        let all = self.member(self.envelope?.line, "absolute")?;
        self.member(all, &path.to_string()).filter(|it| self.tape[*it].kind == Kind::Array)
    }

    pub(in crate::engine) fn select_from_envelope(&mut self, path: &Path) {
        if let Some(values) = self.kept_values(path) {
            self.selector.hits.extend(self.tape.each_child(values).map(Hit::at));
        }
    }

    /// Whether `path` found nothing in a list that was there.
    pub(in crate::engine) fn had_empty_list(&mut self, path: &Path) -> bool {
        let lists = self.envelope.and_then(|envelope| self.member(envelope.line, "empty_lists"));
        let names: Vec<_> = lists.iter().flat_map(|lists| self.tape.each_child(*lists)).collect();
        names.into_iter().any(|name| {
            let name = self.tape.plain(name);
            self.tape.bytes(name) == path.to_string().as_bytes()
        })
    }
}
