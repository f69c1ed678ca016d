//! Writes a bad record as a line of the rejects file, with all that a replay needs.

use base64::Engine;

use super::Evaluator;
use super::cells::Fault;
use super::scope::OuterRead;
use crate::base::error::Error;
use crate::base::words::quoted;
use crate::engine::batch::counter;
use crate::json::{Chunk, Hit, NONE, REJECT_MARK, Reach, Span, flag};
use crate::path::{Base, End, Meta, Path, Step};
use crate::value::as_text;

/// `members` is an object without its opening brace.
pub fn line(document: &str, members: &[u8]) -> Vec<u8> {
    [format!(r#"{{"{REJECT_MARK}":"rowsmith","document":{document},"#).as_bytes(), members, b"\n"]
        .concat()
}

impl Evaluator<'_> {
    pub(in crate::engine) fn reject_record(
        &mut self,
        chunk: &Chunk,
        at: usize,
        hit: Hit,
        fault: &Fault,
    ) {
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
        members.extend(self.outer_values(at));
        members.extend(
            (self.first_rows[at] != NONE).then(|| ("header", self.json(self.first_rows[at]))),
        );
        members.push(("record", self.json(hit.token)));
        self.count_rejected(at, hit.token);
        self.mark_rejected(at, hit.token);
        self.write_reject(error, &members);
    }

    pub(in crate::engine) fn reject_line(&mut self, line: Span, error: Error) {
        let line = self.tape.bytes(line);
        let member = match std::str::from_utf8(line) {
            Ok(text) => ("text", quoted(text)),
            Err(_) => ("base64", quoted(&base64::engine::general_purpose::STANDARD.encode(line))),
        };
        self.reject_text(error, &[(member.0, member.1.into_bytes())]);
    }

    /// A broken line counts as a document, so that it has a number of its own once it is mended.
    pub(in crate::engine) fn reject_text(&mut self, error: Error, members: &[(&str, Vec<u8>)]) {
        *self.findings.rejected.entry(0).or_default() += 1;
        self.findings.broken_lines += 1;
        self.write_reject(error, members);
        self.batch.counts[self.plan.transactions.len()] += 1;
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
        let in_batch = counter(self.batch.counts[self.plan.transactions.len()] + 1);
        let document = self.replayed_document.unwrap_or(in_batch);
        self.batch.rejects.push((document, object(&members).split_off(1)));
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

    /// What is in the rejects file is not left behind. But the items that other transactions have
    /// inside the record are theirs to answer for: a replay passes over them.
    fn mark_rejected(&mut self, at: usize, record: u32) {
        let mut unread_by_others = Vec::new();
        for item in self.items_of_others(at, record) {
            let tokens = item..self.tape[item].next;
            unread_by_others.extend(tokens.filter(|it| self.tape[*it].flags & flag::UNREAD != 0));
        }
        self.tape.mark_read(record);
        for token in unread_by_others {
            self.tape[token].flags |= flag::UNREAD;
        }
    }

    /// The items of other top-level transactions that lie inside a record of `at`.
    pub(in crate::engine) fn items_of_others(&mut self, at: usize, record: u32) -> Vec<u32> {
        let (steps, first) = (&self.plan.transactions[at].steps, self.selector.hits.len());
        for &other in self.plan.roots.iter().filter(|other| **other != at) {
            let theirs = &self.plan.transactions[other].steps[..];
            // `/` is the document itself, unless that is an array.
            let from_document = (steps[..] == [Step::Each]).then_some(theirs);
            if let Some(inside) = theirs.strip_prefix(&steps[..]).or(from_document) {
                self.selector.select(&mut self.tape, inside, Hit::at(record), Reach::All);
            }
        }
        let items = self.selector.hits.drain(first..).map(|hit| hit.token);
        items.filter(|item| *item != record).collect()
    }

    /// The members that keep what a record of `at` reads from outside itself.
    fn outer_values(&mut self, at: usize) -> Vec<(&'static str, Vec<u8>)> {
        // `#via` starts at the record, and the fault may have been in a child.
        self.frames.truncate(1);
        let (mut values, mut empty_lists) = (Vec::<(String, Vec<u8>)>::new(), Vec::new());
        for read in self.plan.outer_reads(at) {
            let name = read.path.to_string();
            if values.iter().any(|(known, _)| *known == name) {
                continue;
            }
            let found = self.found_by(&read);
            let is_summary = matches!(read.path.end, End::Count | End::Join(_));
            if found.is_empty() && is_summary && self.has_outer_list(read.path, &read.steps) {
                empty_lists.push(quoted(&name).into_bytes());
            }
            if matches!(read.path.base, Base::Via(_)) {
                self.mark_taken(&read);
            }
            values.push((name, array(&found)));
        }
        let mut members = vec![("absolute", object(&values))];
        if !empty_lists.is_empty() {
            members.push(("empty_lists", array(&empty_lists)));
        }
        members
    }

    /// Each value that `read` finds, as JSON.
    fn found_by(&mut self, read: &OuterRead) -> Vec<Vec<u8>> {
        if let (End::Meta(meta), None) = (&read.path.end, self.envelope) {
            let Some(item) = self.frame_at(read.path.base).map(|frame| frame.hit) else {
                return Vec::new();
            };
            return match meta {
                Meta::Key if !item.keyed => Vec::new(),
                Meta::Key => vec![quoted(as_text(self.tape.key(item.item))).into_bytes()],
                _ => vec![item.index.to_string().into_bytes()],
            };
        }
        let first = self.selector.hits.len();
        self.select_path(read.path, &read.steps, read.reach);
        self.selector.hits.split_off(first).iter().map(|hit| self.json(hit.token)).collect()
    }

    pub(in crate::engine) fn json(&mut self, token: u32) -> Vec<u8> {
        let text = self.tape.compact(token);
        self.tape.bytes(text).to_vec()
    }
}

fn array(items: &[Vec<u8>]) -> Vec<u8> {
    [b"[", &items.join(&b',')[..], b"]"].concat()
}

fn object(members: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let members: Vec<_> = members
        .iter()
        .map(|(key, value)| [quoted(key.as_ref()).as_bytes(), b":", value].concat())
        .collect();
    [b"{", &members.join(&b',')[..], b"}"].concat()
}
