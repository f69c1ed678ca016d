//! Finds what the names in formulas stand for.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::{FieldIndex, PerTransaction, Placement, TransactionIndex};
use crate::base::words::nearest;
use crate::formula::{FormulaError, Reference, spelled};

/// Names are in lower case.
pub struct Directory<'a> {
    pub placed: &'a Placement<'a>,
    transactions: HashMap<String, TransactionIndex>,
    /// Made for a transaction when it is first asked about.
    fields: PerTransaction<OnceCell<HashMap<String, usize>>>,
}

impl<'a> Directory<'a> {
    pub fn new(placed: &'a Placement<'a>) -> Directory<'a> {
        let names = placed.indexed().map(|(index, it)| (it.transaction.name.to_lowercase(), index));
        Directory { placed, transactions: names.collect(), fields: placed.map(|_| OnceCell::new()) }
    }

    pub fn field(&self, transaction: TransactionIndex, name: &str) -> Option<FieldIndex> {
        let numbers = self.fields[transaction].get_or_init(|| {
            let fields = &self.placed[transaction].transaction.fields;
            fields.iter().map(|field| field.name.to_lowercase()).zip(0..).collect()
        });
        Some(FieldIndex { transaction, field: *numbers.get(&name.to_lowercase())? })
    }

    /// For a formula of `own`: the transaction, and unless it ends in `*` the field.
    pub fn find(
        &self,
        own: TransactionIndex,
        reference: &Reference,
    ) -> Result<(TransactionIndex, Option<usize>), FormulaError> {
        let mut transaction = own;
        if let Some(name) = &reference.transaction {
            let Some(found) = self.transactions.get(&name.text.to_lowercase()) else {
                return Err(FormulaError::new(
                    name.span.clone(),
                    self.no_transaction(own, reference),
                ));
            };
            transaction = *found;
        }
        let Some(name) = &reference.field else { return Ok((transaction, None)) };
        let advice = "a formula names fields, not paths, and a text needs 'single quotes'";
        match self.field(transaction, &name.text) {
            Some(found) => Ok((transaction, Some(found.field))),
            None => Err(FormulaError::new(
                name.span.clone(),
                self.no_field(transaction, &name.text, advice),
            )),
        }
    }

    fn no_transaction(&self, own: TransactionIndex, reference: &Reference) -> String {
        let name = &reference.transaction.as_ref().expect("it names one").text;
        // `home.port` may be meant as a path, whose field is usually `home_port`.
        let joined = |separator| {
            let joined = format!("{name}{separator}{}", reference.field.as_ref()?.text);
            self.field(own, &joined).map(|_| joined)
        };
        let names = self.placed.iter().map(|placed| &placed.transaction.name);
        let near = joined('_').or_else(|| joined('.')).or_else(|| nearest(name, names).cloned());
        suggesting(format!("there is no transaction `{name}`"), near.map(|near| spelled(&near)))
    }

    /// `advice` is for where no name is near.
    pub fn no_field(&self, transaction: TransactionIndex, name: &str, advice: &str) -> String {
        let owner = self.placed[transaction].transaction;
        let mut relatives = self.placed.lineage(transaction).chain(self.placed.family(transaction));
        let elsewhere = relatives.find(|other| self.field(*other, name).is_some());
        let near = match elsewhere.map(|other| &self.placed[other].transaction.name) {
            Some(other) => Some(format!("{}.{}", spelled(other), spelled(name))),
            None => nearest(name, owner.fields.iter().map(|it| &it.name)).map(|it| spelled(it)),
        };
        let cause = format!("`{}` has no field `{name}`", owner.name);
        if near.is_none() {
            return format!("{cause}; {advice}");
        }
        suggesting(cause, near)
    }
}

fn suggesting(cause: String, near: Option<String>) -> String {
    match near {
        Some(near) => format!("{cause}; did you mean `{near}`?"),
        None => cause,
    }
}
