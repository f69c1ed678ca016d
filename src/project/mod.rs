//! The mapping as plain data; edits on it; load, check and save.

mod check;
mod edit;
mod field;
mod file;
mod hoist;
mod ids;
mod indexes;
mod layout;
mod mapping;
mod model;
pub mod names;
mod output;
mod secret;
mod settings;
mod source;
mod transaction;
mod web;

pub use check::Problem;
pub use edit::{Edit, FieldEdit, HoistEdit, TransactionEdit};
pub use field::Field;
pub use file::has_comments;
pub use hoist::{Extras, Hoist};
pub use ids::{FieldId, TransactionId};
pub use indexes::{FieldIndex, PerTransaction, TransactionIndex};
pub use mapping::{Placed, Placement, steps_from_root};
pub use model::{Project, VERSION};
pub use output::*;
pub use settings::{Arrays, Detection, OnError, OnNewField, Reading};
pub use source::*;
pub use transaction::{Header, Transaction};
pub use web::*;

/// Such values are left out of a project file.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
