//! Follows a path whose item depends on the row: `[#index]`, or `[id=$author]`.
//!
//! Each list is gone through once, for an index, so that the time does not grow with rows times items.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::scope::{ListIndex, ReadStart, Scope};
use crate::base::words::{counted, quoted, shortened};
use crate::engine::plan::{FieldPlan, TransactionPlan};
use crate::json::{Hit, Reach, Span};
use crate::path::{End, Step};
use crate::value::{Kind, Number, as_text, is_code};

/// What a row looks for.
#[derive(Clone, Copy)]
pub enum Sought {
    Position(u32),
    /// The text of its field, and whether that is a number. `None` for NULL, which finds nothing.
    Key(Option<Span>, bool),
}

/// The one spelling of all that a filter takes for the same. `None` if it equals no number.
fn comparable(text: &[u8], as_number: bool) -> Option<Cow<'_, [u8]>> {
    let is_plain_integer = !is_code(text) && text.iter().all(u8::is_ascii_digit);
    if !as_number || (is_plain_integer && (1..38).contains(&text.len())) {
        return Some(Cow::Borrowed(text));
    }
    if is_code(text) {
        return None;
    }
    Some(Cow::Owned(Number::parse(text)?.plain().into_bytes()))
}

fn hash_of(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

impl Scope<'_> {
    /// Adds the hits of the field with this number among all. `Err` says why the row can have none.
    pub fn select_for_row(
        &mut self,
        number: usize,
        field: &FieldPlan,
        sought: Sought,
    ) -> Result<(), String> {
        let (read, first) = (&field.read, self.selector.hits.len());
        if let Sought::Position(position) = sought {
            self.own_positions[read.transaction].insert(position);
        }
        if self.line_answering(read.path.base).is_some() {
            self.select_kept(field, sought)?;
        } else if let Some(start) = self.start_of(read.path.base) {
            let index = match self.list_indexes.remove(&number) {
                Some(index)
                    if index.start == start
                        && index.only_in_portion.is_none_or(|own| own == self.portions) =>
                {
                    index
                }
                stale => self.index_list(field, start, sought, stale),
            };
            self.select_indexed(field, &index, sought);
            let (length, other_length) = (index.items.len(), index.other_length);
            self.list_indexes.insert(number, index);
            if let Some(own) = other_length {
                self.mark_hits(read, first);
                let items = counted(length, "item");
                return Err(format!("it has {items}, and the parallel list of the rows has {own}"));
            }
        }
        if self.recorded.is_some() && field.read.is_outer() {
            self.record(field, sought, first);
        }
        Ok(())
    }

    /// Opens the texts of a chunk's context that hold such lists, so that one index serves all portions.
    pub fn open_context(&mut self, context: Option<u32>) {
        let plan = self.plan;
        if let Some(root) = context {
            for field in plan.transactions.iter().flat_map(|transaction| &transaction.fields) {
                if let Some(step) = field.row_step
                    && field.read.is_absolute()
                {
                    let hits = self.select_items(&field.read.steps[..step], root);
                    self.selector.hits.truncate(hits.start);
                }
            }
        }
        self.lasting_tokens = self.tape.tokens.len() as u32;
    }

    fn index_list(
        &mut self,
        field: &FieldPlan,
        start: ReadStart,
        sought: Sought,
        stale: Option<ListIndex>,
    ) -> ListIndex {
        let (read, step) = (&field.read, field.row_step.expect("it has one"));
        let mut items = stale.map_or(Vec::new(), |stale| stale.items);
        items.clear();
        let (to_list, first) = (&read.steps[..step], self.selector.hits.len());
        // A position is one in the first list, as it is for `[2]`. A key may be in any.
        let reach = if matches!(sought, Sought::Position(_)) { Reach::First } else { Reach::All };
        self.selector.select(&mut self.tape, to_list, Hit::at(start.token), reach);
        let lists = self.selector.hits.split_off(first);
        for list in &lists {
            let hits = self.select_items(&[Step::Each], list.token);
            items.extend(self.selector.hits.drain(hits).map(|hit| (0, hit.token)));
        }
        if let (Step::Filter(filter), Sought::Key(_, as_number)) = (&read.steps[step], sought) {
            items.retain_mut(|(hash, item)| {
                let Some(text) = self.key_of(&filter.steps, *item) else { return false };
                let Some(key) = comparable(self.tape.bytes(text), as_number) else { return false };
                *hash = hash_of(&key);
                true
            });
            // Stable, so that the items of one key keep their order.
            items.sort_by_key(|(hash, _)| *hash);
            // The list is a table of codes: an item that no row asks for is not left behind.
            self.mark_taken_from(read, start.token);
        }
        let mut other_length = None;
        if let Some(own_list) = &self.plan.transactions[read.transaction].own_list
            && matches!(sought, Sought::Position(_))
            && lists.iter().any(|list| self.tape[list.token].kind != Kind::Null)
        {
            self.select(own_list);
            other_length = Some(self.selector.hits.drain(first..).len());
            other_length.take_if(|length| *length == items.len());
        }
        let is_lasting = items.iter().all(|(_, item)| *item < self.lasting_tokens);
        let only_in_portion = (!is_lasting).then_some(self.portions);
        ListIndex { start, only_in_portion, items, other_length }
    }

    fn key_of(&mut self, steps: &[Step], item: u32) -> Option<Span> {
        let token = self.selector.first_present(&mut self.tape, steps, item)?;
        if self.tape[token].is_value() { Some(self.tape.plain(token)) } else { None }
    }

    fn select_indexed(&mut self, field: &FieldPlan, index: &ListIndex, sought: Sought) {
        let (step, rest) = field.read.steps[field.row_step.expect("it has one")..]
            .split_first()
            .expect("it is one");
        let reach = if field.read.path.end == End::Value { Reach::First } else { Reach::All };
        match (sought, step) {
            (Sought::Position(position), _) => {
                if let Some((_, item)) = index.items.get(position as usize - 1) {
                    self.selector.select(&mut self.tape, rest, Hit::at(*item), reach);
                }
            }
            (Sought::Key(Some(text), as_number), Step::Filter(filter)) => {
                let Some(hash) =
                    comparable(self.tape.bytes(text), as_number).map(|it| hash_of(&it))
                else {
                    return;
                };
                let first = index.items.partition_point(|(own, _)| *own < hash);
                for (_, item) in index.items[first..].iter().take_while(|(own, _)| *own == hash) {
                    let own = self.key_of(&filter.steps, *item).expect("it was indexed by that");
                    let key = |text| comparable(self.tape.bytes(text), as_number);
                    if key(own) == key(text) {
                        self.selector.select(&mut self.tape, rest, Hit::at(*item), reach);
                    }
                }
            }
            (Sought::Key(..), _) => {}
        }
    }

    /// As a line of the rejects file names it. `None` for NULL.
    fn text_of(&self, sought: Sought) -> Option<String> {
        match sought {
            Sought::Position(position) => Some(position.to_string()),
            Sought::Key(text, _) => Some(as_text(self.tape.bytes(text?)).to_owned()),
        }
    }

    /// Notes the hits from `first` on, for a line of the rejects file.
    fn record(&mut self, field: &FieldPlan, sought: Sought, first: usize) {
        let Some(name) = self.text_of(sought) else { return };
        let tokens: Vec<_> = self.selector.hits[first..].iter().map(|hit| hit.token).collect();
        let values: Vec<_> = tokens.into_iter().map(|token| self.json(token)).collect();
        let start = format!(r#"{{"for":{},"values":["#, quoted(&name));
        let entry = [start.as_bytes(), &values.join(&b','), b"]}"].concat();
        self.recorded
            .as_mut()
            .expect("it is recording")
            .insert((field.read.path.to_string(), entry));
    }

    fn select_kept(&mut self, field: &FieldPlan, sought: Sought) -> Result<(), String> {
        let Some(name) = self.text_of(sought) else { return Ok(()) };
        let line = self.line_answering(field.read.path.base).expect("the caller has asked");
        let entries = line.kept_values(&self.tape, &field.read.path);
        for entry in Vec::from_iter(entries.into_iter().flat_map(|it| self.tape.each_child(it))) {
            let own = self.tape.member(entry, "for").map(|own| self.tape.plain(own));
            if own.is_some_and(|own| self.tape.bytes(own) == name.as_bytes())
                && let Some(values) = self.tape.member(entry, "values")
                && self.tape[values].kind == Kind::Array
            {
                self.selector.hits.extend(self.tape.each_child(values).map(Hit::at));
                return Ok(());
            }
        }
        let name = shortened(&name, 40);
        Err(format!(
            "the rejects file did not keep the item for '{name}'; run the original input again"
        ))
    }

    /// Marks what the row would take from its own item.
    pub fn mark_own_fields(&mut self, transaction: &TransactionPlan) {
        for field in transaction.fields.iter().filter(|field| field.route.is_some()) {
            self.mark_taken(&field.read);
        }
    }

    /// For an item without a row: marks as read what would not be marked with the item as a whole.
    pub fn mark_outer_fields(&mut self, transaction: &TransactionPlan) {
        if transaction.has_unfiltered_peers {
            self.mark_own_fields(transaction);
        }
        for &field in &transaction.outer_fields {
            let (number, field) = (transaction.first_field + field, &transaction.fields[field]);
            if field.reads_own_position() {
                let first = self.selector.hits.len();
                let position = Sought::Position(self.frame().hit.index.max(1));
                // It fails only for what a rejects file lacks, where nothing is left behind.
                _ = self.select_for_row(number, field, position);
                self.mark_hits(&field.read, first);
            } else if let Some(start) = self.start_of(field.read.path.base)
                && self.marked[number].replace(start) != Some(start)
            {
                // Once for all the items that share the start, since the list there may be long.
                self.mark_taken_from(&field.read, start.token);
            }
        }
    }
}
