//! Compiles a project to a plan, and turns chunks into batches of rows.

mod audit;
mod batch;
mod cell;
mod evaluate;
mod findings;
mod needs;
mod outer;
mod outline;
mod plan;
mod reject;
mod replay;
mod row;
mod trie;

pub use batch::Batch;
pub use evaluate::{Evaluator, Purpose};
pub use findings::{FieldFindings, Findings, LeftBehind};
pub use plan::{Column, DEFAULT_DIGITS, Plan, Table};
