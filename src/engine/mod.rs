//! Compiles a project to a plan, and turns chunks into batches of rows.

mod batch;
mod evaluate;
mod findings;
mod plan;

pub use batch::Batch;
pub use evaluate::{Evaluator, Purpose};
pub use findings::{FieldFindings, Findings, LeftBehind};
pub use plan::{Column, DEFAULT_DIGITS, Plan, Table};
