//! Turns chunks into batches. From the top down: `evaluator` takes a chunk through its portions,
//! `record` keeps or rejects each record, `walk` goes through a record's items, `row_maker` fills each
//! one's row, and `make_cell` makes each cell that has no shortcut.

mod evaluator;
mod header;
mod make_cell;
mod manner;
mod misfit;
mod purpose;
mod record;
mod reject;
mod reject_line;
mod replay;
mod row_maker;
mod rows;
mod scope;
mod unread;
mod walk;
mod window;

pub use evaluator::Evaluator;
pub use purpose::Purpose;
