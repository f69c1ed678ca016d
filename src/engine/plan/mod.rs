//! A project in the checked form that the hot loop trusts.

mod compile;
mod cutting;
mod mapped;
mod reads;
mod transaction;
mod trie;

pub use compile::Plan;
pub use reads::{Read, ReadFor};
pub use transaction::{FieldPlan, HeaderPlan, HoistPlan, Shortcut, TransactionPlan};
pub use trie::Trie;
