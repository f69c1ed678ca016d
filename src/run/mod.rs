//! Joins source, engine and output. A run, a preview and the library's reader all start from `Prepared`.

mod check;
mod export;
mod names;
mod open;
mod prepared;
mod preview;
mod rejects;
mod report;
mod upstream;
mod whole;

pub use check::check;
pub use export::{Subfolders, settle_subfolders};
pub use names::{output_options, target, variables};
pub use open::{Opening, open};
pub use prepared::Prepared;
pub use rejects::RejectedLines;
pub use report::{Nulled, Report, TransactionReport};
pub use whole::run;
