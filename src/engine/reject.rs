//! Writes a bad record as a line of the rejects file, and reads such lines back in.

use base64::Engine;

use super::cell::Fault;
use super::evaluate::{Deliver, Evaluator};
use crate::error::{Error, Result};
use crate::json::{Chunk, Hit, NONE, Reach, Span, Unit};
use crate::path::{Base, Path, Step};
use crate::project::{Header, OnError};
use crate::value::{Kind, as_text};
use crate::words::quoted;

const MARK: &str = "rejected_by";

/// What a line of a rejects file says about the place that its record came from.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub document: Option<Span>,
    /// An object with the values of each absolute path.
    absolute: Option<u32>,
}

/// `members` is an object without its opening brace.
pub fn line(document: u64, members: &[u8]) -> Vec<u8> {
    [format!(r#"{{"{MARK}":"rowsmith","document":{document},"#).as_bytes(), members, b"\n"].concat()
}

impl Evaluator<'_> {
    pub(super) fn reject_record(&mut self, chunk: &Chunk, at: usize, hit: Hit, fault: &Fault) {
        let error = self.explain(chunk, fault);
        let (transaction, faulty) =
            (&self.plan.transactions[at], &self.plan.transactions[fault.transaction]);
        let field =
            fault.field.map(|field| &faulty.fields[field].path).filter(|path| path.reads_item());
        let path = Path::absolute(
            [&faulty.steps_from_root[..], field.map_or(&[], |path| &path.steps)].concat(),
        );
        let mut members = vec![
            ("transaction", quoted(&transaction.name).into_bytes()),
            ("path", quoted(&path.to_string()).into_bytes()),
            ("index", hit.index.to_string().into_bytes()),
        ];
        members.extend(
            hit.keyed.then(|| ("key", quoted(as_text(self.tape.key(hit.item))).into_bytes())),
        );
        let mut keys = Vec::new();
        for field in transaction.fields.iter().filter(|field| field.key && field.path.reads_item())
        {
            let token = self.selector.first(&mut self.tape, &field.path.steps, hit.token);
            keys.push((&field.name[..], token.map_or(b"null".to_vec(), |token| self.json(token))));
        }
        members.push(("keys", object(&keys)));
        members.push(("absolute", self.absolute_values()));
        members.extend(
            (self.first_rows[at] != NONE).then(|| ("header", self.json(self.first_rows[at]))),
        );
        members.push(("record", self.json(hit.token)));
        self.count_rejected(at, hit.token);
        self.tape.mark_read(hit.token);
        self.write_reject(error, &members);
    }

    pub(super) fn reject_line(&mut self, line: Span, error: Error) {
        let line = self.tape.bytes(line);
        let member = match std::str::from_utf8(line) {
            Ok(text) => ("text", quoted(text)),
            Err(_) => ("base64", quoted(&base64::engine::general_purpose::STANDARD.encode(line))),
        };
        *self.findings.rejected.entry(0).or_default() += 1;
        self.write_reject(error, &[(member.0, member.1.into_bytes())]);
    }

    fn write_reject(&mut self, error: Error, members: &[(&str, Vec<u8>)]) {
        let (line, column) = error.location().map_or((0, 0), |at| (at.line, at.column));
        let source = quoted(as_text(self.tape.bytes(self.source)));
        let about = [
            ("source", source),
            ("line", line.to_string()),
            ("column", column.to_string()),
            ("reason", quoted(error.message())),
        ];
        let members = [&about.map(|(key, json)| (key, json.into_bytes()))[..], members].concat();
        self.batch.rejects.push((
            self.batch.counts[self.plan.transactions.len()] + 1,
            object(&members).split_off(1),
        ));
        self.findings.rejected_records += 1;
        self.findings.first_reject.get_or_insert(error);
    }

    /// Counts the item and those under it, which the fault may have kept from being reached.
    fn count_rejected(&mut self, at: usize, item: u32) {
        *self.findings.rejected.entry(at).or_default() += 1;
        let transaction = &self.plan.transactions[at];
        // The rejects file keeps these for the row that the item will have.
        for read in transaction.reads_from(Base::is_absolute) {
            self.mark_taken(&read);
        }
        let own_steps = |child: usize| {
            &self.plan.transactions[child].steps_from_root[transaction.steps_from_root.len()..]
        };
        let inner = transaction.children.iter().map(|&child| (child, own_steps(child)));
        for (child, steps) in inner.chain(transaction.recurs.as_deref().map(|steps| (at, steps))) {
            let first = self.selector.hits.len();
            self.selector.select(&mut self.tape, steps, Hit::at(item), Reach::All);
            for hit in self
                .selector
                .hits
                .split_off(first)
                .into_iter()
                .filter(|hit| child != at || hit.token != item)
            {
                self.count_rejected(child, hit.token);
            }
        }
    }

    fn absolute_values(&mut self) -> Vec<u8> {
        let mut values: Vec<(String, Vec<u8>)> = Vec::new();
        for (path, steps, reach) in self.plan.absolute_reads() {
            let first = self.selector.hits.len();
            self.select_path(path, &steps, reach);
            let found: Vec<_> = self
                .selector
                .hits
                .split_off(first)
                .iter()
                .map(|hit| self.json(hit.token))
                .collect();
            if values.iter().all(|(known, _)| *known != path.to_string()) {
                values.push((path.to_string(), [b"[", &found.join(&b',')[..], b"]"].concat()));
            }
        }
        object(&values)
    }

    fn json(&mut self, token: u32) -> Vec<u8> {
        let text = self.tape.compact(token);
        self.tape.bytes(text).to_vec()
    }

    /// A tool that mended the file may have sorted its keys, which puts one of the others first.
    #[inline]
    pub(super) fn is_envelope(&self, root: u32) -> bool {
        let is_mark = |member: u32| {
            self.tape.key(member) == MARK.as_bytes()
                && self.tape.bytes(self.tape[member].text) == b"rowsmith"
        };
        let may_be = |first: u32| {
            matches!(self.tape.key(first), b"rejected_by" | b"absolute" | b"base64" | b"column")
        };
        self.tape.each_child(root).next().is_some_and(may_be)
            && self.tape.each_child(root).any(is_mark)
    }

    /// Reads what a line of a rejects file holds as if it were in its old place.
    pub(super) fn replay(&mut self, chunk: &Chunk, line: u32, deliver: &mut Deliver) -> Result<()> {
        (self.findings.entry_found, self.findings.replayed) = (true, true);
        let own_source = self.source;
        self.source = self.text_of(line, "source").unwrap_or(own_source);
        let replayed = match self.member(line, "record") {
            Some(record) => self.replay_record(chunk, line, record, deliver),
            None => self.replay_line(chunk, line, deliver),
        };
        (self.source, self.envelope) = (own_source, None);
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
        *self.findings.rejected.entry(0).or_default() += 1;
        self.write_reject(error, &kept);
        Ok(())
    }

    fn replay_record(
        &mut self,
        chunk: &Chunk,
        line: u32,
        record: u32,
        deliver: &mut Deliver,
    ) -> Result<()> {
        let [name, index, key, document] =
            ["transaction", "index", "key", "document"].map(|key| self.text_of(line, key));
        let name = as_text(self.tape.bytes(name.unwrap_or(Span::EMPTY)));
        let Some(&at) = self.plan.roots.iter().find(|at| self.plan.transactions[**at].name == name)
        else {
            return Err(self.refusal(
                chunk,
                line,
                &format!("this record was rejected from `{name}`, which the project no longer has"),
            ));
        };
        let absolute = self.member(line, "absolute");
        for (path, ..) in self.plan.absolute_reads() {
            if absolute.and_then(|values| self.member(values, &path.to_string())).is_none() {
                let cause =
                    format!("the project now reads `{path}`, which this rejects file did not keep");
                return Err(self
                    .refusal(chunk, line, &cause)
                    .with_help("run the original input again"));
            }
        }
        let index = index.and_then(|index| as_text(self.tape.bytes(index)).parse().ok());
        self.tape[record].key = key.unwrap_or(Span::EMPTY);
        (self.envelope, self.document) = (Some(Envelope { document, absolute }), NONE);
        self.first_rows[at] = self.member(line, "header").unwrap_or(NONE);
        self.absolute.clear();
        self.selector.clear();
        self.record(chunk, at, Hit::displaced(record, index.unwrap_or(1), key.is_some()), deliver)?;
        // The other transactions have had what they read of this record, so that is not left behind.
        let steps = &self.plan.transactions[at].steps;
        for &other in self.plan.roots.iter().filter(|other| **other != at) {
            let theirs = &self.plan.transactions[other].steps;
            if let Some(inside) =
                theirs.strip_prefix(&steps[..]).or((steps[..] == [Step::Each]).then_some(theirs))
            {
                self.selector.clear();
                self.selector.select(&mut self.tape, inside, Hit::at(record), Reach::All);
                self.selector
                    .hits
                    .iter()
                    .filter(|hit| hit.token != record)
                    .for_each(|hit| self.tape.mark_read(hit.token));
            }
        }
        self.audit(chunk, record, &self.plan.transactions[at].steps_from_root)
    }

    pub(super) fn select_from_envelope(&mut self, path: &Path) {
        let key = [Step::Key(path.to_string())];
        let values =
            self.envelope.and_then(|it| self.selector.first(&mut self.tape, &key, it.absolute?));
        for values in values.iter().filter(|it| self.tape[**it].kind == Kind::Array) {
            self.selector.hits.extend(self.tape.each_child(*values).map(Hit::at));
        }
    }
}

impl super::Plan {
    /// Every path from the document's root, with its steps and how much of a list it takes.
    pub(super) fn absolute_reads(&self) -> impl Iterator<Item = (&Path, Vec<Step>, Reach)> {
        let reads = self.transactions.iter().flat_map(|transaction| {
            let header = match &transaction.header {
                Some(Header::From(path)) => Some((path, path.list_steps(), Reach::All)),
                _ => None,
            };
            let fields = transaction.fields.iter().filter(|field| field.path.base != Base::Item);
            fields.map(|field| (&field.path, field.steps.clone(), field.reach())).chain(header)
        });
        reads.filter(|(path, ..)| matches!(path.base, Base::Root | Base::Document))
    }
}

fn object(members: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let members: Vec<_> = members
        .iter()
        .map(|(key, value)| [quoted(key.as_ref()).as_bytes(), b":", value].concat())
        .collect();
    [b"{", &members.join(&b',')[..], b"}"].concat()
}
