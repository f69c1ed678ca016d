//! Makes one cell in every case that needs more than a glance at the value's kind.

use super::{Evaluator, Purpose};
use crate::base::error::Error;
use crate::base::words::{quoted, shortened};
use crate::engine::batch::{Misfit, NULL, counter};
use crate::engine::plan::FieldPlan;
use crate::json::{Chunk, Hit, NONE, Reach, Span, flag};
use crate::path::{Base, End, Meta, Step};
use crate::value::{Fit, Kind, Type, as_text};

pub type Outcome<T> = Result<T, Box<Fault>>;

/// A value that does not fit, before it is put into words.
pub struct Fault {
    pub transaction: usize,
    pub field: Option<usize>,
    /// The value; or the item, where the value is missing or made of several.
    token: u32,
    found: Found,
    cause: String,
}

#[derive(Clone, Copy)]
enum Found {
    Nothing,
    Container,
    Text(Span),
}

impl Fault {
    pub fn in_item(transaction: usize, token: u32, cause: String) -> Box<Fault> {
        Box::new(Fault { transaction, field: None, token, found: Found::Nothing, cause })
    }
}

impl FieldPlan {
    pub fn reach(&self) -> Reach {
        if self.path.end == End::Value { Reach::First } else { Reach::All }
    }
}

/// A field of a transaction.
#[derive(Clone, Copy)]
struct Target<'a> {
    transaction: usize,
    field: usize,
    /// Its number among the fields of all transactions.
    number: usize,
    plan: &'a FieldPlan,
}

impl Target<'_> {
    fn fault<T>(self, token: u32, found: Found, cause: impl Into<String>) -> Outcome<T> {
        Err(Box::new(Fault {
            transaction: self.transaction,
            field: Some(self.field),
            token,
            found,
            cause: cause.into(),
        }))
    }
}

impl Evaluator<'_> {
    pub(in crate::engine) fn cell(&mut self, at: usize, field: usize) -> Outcome<Span> {
        let transaction = &self.plan.transactions[at];
        let plan = &transaction.fields[field];
        let target =
            Target { transaction: at, field, number: transaction.first_field + field, plan };
        let is_absolute = plan.path.base.is_absolute();
        let cell = match (&plan.path.end, plan.path.base) {
            (End::Meta(_), base) if self.is_replayed_from(base) => {
                let first = self.selector.hits.len();
                self.select_from_envelope(&plan.path);
                let kept = self.selector.hits.drain(first..).next();
                self.value(target, kept.map_or(NONE, |hit| hit.token))?
            }
            (End::Meta(meta), _) => self.meta(target, *meta)?,
            (End::Value, Base::Item) if plan.steps.is_empty() => {
                self.value(target, self.tries[at].slots[plan.slot])?
            }
            _ if is_absolute && self.absolute.contains_key(&target.number) => {
                self.absolute[&target.number]
            }
            _ => {
                let first = self.selector.hits.len();
                let cell = self.selected(target, first);
                self.selector.hits.truncate(first);
                cell.inspect(|cell| {
                    self.absolute.extend(is_absolute.then_some((target.number, *cell)))
                })?
            }
        };
        if cell == NULL && plan.required {
            let why = if plan.key { "a Key needs a value" } else { "it is required" };
            return target.fault(self.item(), Found::Nothing, why);
        }
        if let Some(findings) = self.findings.fields.get_mut(target.number).filter(|_| !self.dry) {
            findings.filled += u64::from(cell != NULL);
            findings.seen = self.findings.seen[target.number];
        }
        Ok(cell)
    }

    fn item(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.hit.token)
    }

    fn selected(&mut self, target: Target, first: usize) -> Outcome<Span> {
        let plan = target.plan;
        let slot = self.tries[target.transaction].slots[plan.slot];
        match (plan.path.base, slot) {
            (Base::Item, NONE) => {}
            (Base::Item, from) => {
                self.selector.select(&mut self.tape, &plan.steps, Hit::at(from), plan.reach())
            }
            _ => self.select_path(&plan.path, &plan.steps, plan.reach()),
        }
        let count = self.selector.hits.len() - first;
        if plan.path.end == End::Value {
            return self.value(target, self.selector.hits.get(first).map_or(NONE, |hit| hit.token));
        }
        if count == 0 {
            // An empty list has a count of 0; a missing one has none. No match joins to NULL.
            let has_list = match plan.path.base {
                Base::Item => self.has_list(slot, &plan.steps),
                _ => self.has_outer_list(&plan.path, &plan.steps),
            };
            if !has_list
                || (plan.path.end != End::Count
                    && plan.steps.iter().any(|it| matches!(it, Step::Filter(_))))
            {
                return Ok(NULL);
            }
        }
        self.findings.seen[target.number] = true;
        let End::Join(separator) = &plan.path.end else {
            let text = self.tape.append(itoa::Buffer::new().format(count).as_bytes());
            return self.convert(target, self.item(), Kind::ShortInteger, text);
        };
        let mut joined = Vec::new();
        for number in first..first + count {
            let token = self.selector.hits[number].token;
            joined.extend_from_slice(if number > first { separator.as_bytes() } else { b"" });
            let text = match self.tape[token].kind {
                Kind::Null => continue,
                kind if kind.is_container() => self.tape.compact(token),
                _ => self.tape.plain(token),
            };
            joined.extend_from_slice(self.tape.bytes(text));
            self.tape.mark_read(token);
        }
        let text = self.tape.append(&joined);
        self.convert(target, self.item(), Kind::EscapedString, text)
    }

    #[inline]
    fn value(&mut self, target: Target, token: u32) -> Outcome<Span> {
        if token == NONE {
            return Ok(NULL);
        }
        self.findings.seen[target.number] = true;
        match self.tape[token].kind {
            Kind::Null => Ok(NULL),
            _ if target.plan.rules.ty == Type::Json => {
                self.tape.mark_read(token);
                let text = self.tape.compact(token);
                self.within_limit(target, token, text)
            }
            kind if kind.is_container() => {
                let holds_values = (token..self.tape[token].next).any(|it| {
                    !self.tape[it].kind.is_container() && self.tape[it].kind != Kind::Null
                });
                match kind {
                    _ if target.plan.mapped_below || !holds_values => Ok(NULL),
                    Kind::Array => target.fault(token, Found::Container, "it is an array"),
                    _ => target.fault(token, Found::Container, "it is an object"),
                }
            }
            kind => {
                self.tape[token].flags &= !flag::UNREAD;
                let text = self.tape.plain(token);
                self.convert(target, token, kind, text)
            }
        }
    }

    #[inline]
    fn convert(&mut self, target: Target, token: u32, kind: Kind, mut text: Span) -> Outcome<Span> {
        let rules = &target.plan.rules;
        if self.plan.strip_nul && kind == Kind::EscapedString {
            text = self
                .tape
                .derive(text, |text, out| out.extend(text.iter().filter(|byte| **byte != 0)));
        }
        let bytes = self.tape.bytes(text);
        let fit = if rules.accepted_kinds() & kind.bit() != 0 {
            Ok(Fit::Same(0..bytes.len()))
        } else {
            rules.fit(kind, bytes)
        };
        if self.purpose == Purpose::DryRun && !self.dry && fit != Ok(Fit::Null) {
            let findings = &mut self.findings.fields[target.number];
            let trimmed = &bytes[rules.cleaned(bytes).unwrap_or_default()];
            findings.stats.observe(kind, trimmed, &self.plan.observer.recognizer);
            findings.converted += u64::from(
                fit.is_ok()
                    && kind.is_string()
                    && (rules.ty.is_numeric() || rules.ty == Type::Boolean),
            );
        }
        let cell = match fit {
            Ok(Fit::Null) => return Ok(NULL),
            // Only what a path makes itself comes here, such as a joined text or a key.
            Ok(Fit::Same(range)) if rules.ty == Type::Json => self
                .tape
                .derive(text.part(range), |text, out| out.extend(quoted(as_text(text)).bytes())),
            Ok(Fit::Same(range)) => text.part(range),
            Ok(Fit::Rewritten(iso)) => self.tape.append(iso.as_bytes()),
            Err(cause) => return target.fault(token, Found::Text(text), cause),
        };
        self.within_limit(target, token, cell)
    }

    #[inline]
    fn within_limit(&self, target: Target, token: u32, cell: Span) -> Outcome<Span> {
        match target.plan.limit.as_ref().map(|limit| limit.check(self.tape.bytes(cell))) {
            Some(Err(cause)) => target.fault(token, Found::Text(cell), cause),
            _ => Ok(cell),
        }
    }

    #[inline]
    fn meta(&mut self, target: Target, meta: Meta) -> Outcome<Span> {
        self.findings.seen[target.number] = true;
        let Some(frame) = self.frame_at(target.plan.path.base) else { return Ok(NULL) };
        let (kind, text) = match meta {
            Meta::Id => return Ok(counter(frame.link.id)),
            Meta::Parent => return Ok(counter(frame.link.parent)),
            Meta::Above => return Ok(counter(frame.link.above)),
            // The record's own document was numbered by the run that rejected it.
            Meta::Document if let Some(number) = self.replayed_document => return Ok(number),
            Meta::Document if self.envelope.is_some() => return Ok(NULL),
            Meta::Document => {
                return Ok(counter(self.batch.counts[self.plan.transactions.len()] + 1));
            }
            Meta::Key if !frame.hit.keyed => return Ok(NULL),
            Meta::Key => (Kind::EscapedString, self.tape[frame.hit.item].key),
            Meta::Source => (Kind::String, self.source),
            Meta::Index | Meta::Depth => {
                let number = if meta == Meta::Index { frame.hit.index.max(1) } else { frame.depth };
                let text = self.tape.append(itoa::Buffer::new().format(number).as_bytes());
                return self.within_limit(target, frame.hit.token, text);
            }
        };
        self.convert(target, frame.hit.token, kind, text)
    }

    /// In a dry run, keeps the value in its cell and remembers why it does not fit.
    pub(in crate::engine) fn note_misfit(
        &mut self,
        chunk: &Chunk,
        fault: &Fault,
        field: usize,
        cell: usize,
    ) -> Span {
        if self.dry {
            return NULL;
        }
        let transaction = &self.plan.transactions[fault.transaction];
        let number = transaction.first_field + field;
        if self.findings.fields[number].first_misfit.is_none() {
            self.findings.fields[number].first_misfit = Some(self.explain(chunk, fault));
        }
        let cause = self.describe(fault);
        self.batch.misfits.push(Misfit { table: transaction.table, cell, cause });
        let findings = &mut self.findings.fields[number];
        findings.seen = self.findings.seen[number];
        match fault.found {
            Found::Text(text) => {
                findings.misfits += 1;
                let bytes = self.tape.bytes(text);
                findings.note_misfit_text(as_text(
                    &bytes[transaction.fields[field].rules.cleaned(bytes).unwrap_or_default()],
                ));
                text
            }
            Found::Container => {
                findings.containers += 1;
                self.tape.compact(fault.token)
            }
            Found::Nothing => NULL,
        }
    }

    pub(in crate::engine) fn describe(&self, fault: &Fault) -> String {
        let transaction = &self.plan.transactions[fault.transaction];
        let Some(field) = fault.field.map(|field| &transaction.fields[field]) else {
            return format!("an item of `{}` does not fit: {}", transaction.name, fault.cause);
        };
        let short = |text| shortened(as_text(self.tape.bytes(text)), 40);
        let value = match fault.found {
            Found::Text(text) if self.tape[fault.token].kind.is_string() => {
                format!("\"{}\"", short(text))
            }
            Found::Text(text) => short(text),
            Found::Container => "the value".to_owned(),
            Found::Nothing => "NULL".to_owned(),
        };
        format!(
            "{value} does not fit the {} field `{}` of `{}`: {}",
            field.rules.ty, field.name, transaction.name, fault.cause
        )
    }

    pub(in crate::engine) fn explain(&self, chunk: &Chunk, fault: &Fault) -> Error {
        let offset = self.tape.offset(fault.token);
        let place = match &chunk.context {
            // The context's tokens come first on the tape.
            Some(context)
                if (self.tape.offset(0)..self.tape[0].text.range().end).contains(&offset) =>
            {
                context.locate_own(offset - self.tape.offset(0))
            }
            _ => chunk.locate(&self.tape.text, offset),
        };
        let mut message = self.describe(fault);
        let top =
            std::iter::successors(Some(fault.transaction), |at| self.plan.transactions[*at].parent)
                .last()
                .unwrap_or(0);
        let is_in_list =
            |frame: &&super::walk::Frame| frame.hit.token != self.document && frame.depth == 1;
        if let Some(record) = self.frames.first().filter(is_in_list) {
            message += &format!(
                " (record {} of `{}`)",
                crate::base::words::grouped(record.hit.index.into()),
                self.plan.transactions[top].name
            );
        }
        Error::new(message).at(place)
    }
}
