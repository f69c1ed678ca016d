//! The values that formulas read: those of the current item of each transaction.

use crate::engine::cell::Cell;
use crate::engine::plan::Plan;
use crate::formula::{Datum, Failure, Input, Outcome, Row, Short};
use crate::project::TransactionIndex;
use crate::value::Type;

/// What has been worked out for one field. It holds no limit of an output yet.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Text or NULL, never a row number.
    Fits(Cell),
    /// The value did not fit, and the field takes NULL for that.
    Nulled,
    /// The number of a misfit in `RowMaker::misfits`: its own, or that of a field which it reads.
    Misfit(usize),
}

pub struct SlotRow<'a> {
    pub plan: &'a Plan,
    /// The tape's.
    pub text: &'a [u8],
    /// For the fields of all transactions.
    pub slots: &'a [Slot],
    pub shorts: &'a [Option<Short>],
    /// Those of the formula at hand.
    pub aggregates: &'a [Outcome<'static>],
}

impl Row for SlotRow<'_> {
    #[inline(always)]
    fn field(&self, input: Input) -> Outcome<'_> {
        let first = self.plan.transactions[TransactionIndex(input.transaction)].first_field;
        if let Some(short) = self.short(input) {
            return Ok(short.as_datum(input.ty == Type::Integer));
        }
        match self.slots[first + input.field] {
            Slot::Fits(cell) => match cell.span() {
                Some(span) => Datum::of_cell(&self.text[span.range()], input.ty),
                None => Ok(Datum::Null),
            },
            Slot::Nulled => Ok(Datum::Null),
            Slot::Misfit(number) => Err(Failure::of_input(number)),
        }
    }

    #[inline(always)]
    fn short(&self, input: Input) -> Option<Short> {
        let first = self.plan.transactions[TransactionIndex(input.transaction)].first_field;
        self.shorts[first + input.field]
    }

    fn aggregate(&self, number: usize) -> Outcome<'_> {
        self.aggregates[number].as_ref().map(Datum::borrowed).map_err(Failure::clone)
    }

    fn lookup<'a>(&'a self, table: usize, code: Datum<'a>) -> Outcome<'a> {
        self.plan.lookups[table].find(code)
    }
}
