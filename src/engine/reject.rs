//! Writes a bad record as a line of the rejects file, and reads such lines back in.

use std::io::Write;

use base64::Engine;

use super::cell::Fault;
use super::evaluate::{Deliver, Evaluator};
use crate::error::{Error, Result};
use crate::json::{Chunk, Hit, NONE, Reach, Span, Unit};
use crate::path::{Base, Path, Step};
use crate::project::Header;
use crate::value::{Kind, as_text};
use crate::words::quoted;

const MARK: &str = r#"{"rejected_by":"rowsmith","#;

/// What a line of a rejects file says about the place that its record came from.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub source: Span,
    /// An object with the values of each absolute path.
    absolute: Option<u32>,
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
        let out = &mut self.batch.rejects;
        out.extend_from_slice(MARK.as_bytes());
        if let Some(at) = error.location() {
            let source =
                self.envelope.map_or(&at.source[..], |it| as_text(self.tape.bytes(it.source)));
            let _ = write!(
                out,
                r#""source":{},"line":{},"column":{},"#,
                quoted(source),
                at.line,
                at.column
            );
        }
        let _ = write!(out, r#""reason":{},"#, quoted(error.message()));
        out.extend_from_slice(&object(members)[1..]);
        out.push(b'\n');
        self.findings.rejected_records += 1;
        self.findings.first_reject.get_or_insert(error);
    }

    /// Counts the item and those under it, which the fault may have kept from being reached.
    fn count_rejected(&mut self, at: usize, item: u32) {
        *self.findings.rejected.entry(at).or_default() += 1;
        let transaction = &self.plan.transactions[at];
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

    #[inline]
    pub(super) fn is_envelope(&self, root: u32) -> bool {
        self.tape.bytes(self.tape[root].text).starts_with(MARK.as_bytes())
    }

    /// Reads the record in a line of a rejects file as if it were in its old place.
    pub(super) fn replay(&mut self, chunk: &Chunk, line: u32, deliver: &mut Deliver) -> Result<()> {
        let mut member = |key| self.selector.first(&mut self.tape, &[Step::key(key)], line);
        let [source, name, index, key, absolute, header, record, text] =
            ["source", "transaction", "index", "key", "absolute", "header", "record", "text"]
                .map(&mut member);
        let [source, name, index, key] =
            [source, name, index, key].map(|token| token.map(|token| self.tape.plain(token)));
        let refuse = |this: &Self, cause: &str| {
            Error::new(cause).at(chunk.locate(&this.tape.text, this.tape.offset(line)))
        };
        (self.findings.entry_found, self.findings.replayed) = (true, true);
        let Some(record) = record else {
            return match text.and_then(|text| self.tape.open(text)) {
                Some(document) => self.unit(chunk, Unit::Document, document, None, false, deliver),
                None if self.plan.on_error == crate::project::OnError::Reject => {
                    let again = self.json(line);
                    self.batch.rejects.extend(again.into_iter().chain([b'\n']));
                    self.findings.rejected_records += 1;
                    Ok(())
                }
                None => {
                    Err(refuse(self, "this rejected line is still broken JSON; mend its `text`"))
                }
            };
        };
        let name = name.map_or(&b""[..], |name| self.tape.bytes(name));
        let Some(&at) =
            self.plan.roots.iter().find(|at| self.plan.transactions[**at].name.as_bytes() == name)
        else {
            return Err(refuse(
                self,
                &format!(
                    "this record was rejected from `{}`, which the project no longer has",
                    as_text(name)
                ),
            ));
        };
        let index = index.and_then(|index| as_text(self.tape.bytes(index)).parse().ok());
        self.tape[record].key = key.unwrap_or(Span::EMPTY);
        self.envelope = Some(Envelope { source: source.unwrap_or(self.source), absolute });
        self.document = NONE;
        self.first_rows[at] = header.unwrap_or(NONE);
        self.absolute.clear();
        self.selector.clear();
        let made = self.record(
            chunk,
            at,
            Hit::displaced(record, index.unwrap_or(1), key.is_some()),
            deliver,
        );
        self.envelope = None;
        made?;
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
