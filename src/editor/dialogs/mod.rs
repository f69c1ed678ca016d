//! Modal dialogs. Each works on its own copy, and gives edits for what differs when it is confirmed.

mod auth_form;
mod browse;
mod field;
mod form;
mod frame;
mod help;
mod message;
mod output_form;
mod paging_form;
mod palette;
mod paste;
mod path_prompt;
mod question;
mod review;
mod saving;
mod settings;
mod source_form;
mod source_test;
mod transaction;
mod web_form;
mod web_inputs;

pub use super::intent::{Dialog, Flow};
pub use browse::pick_to_open;
pub use field::{FieldDetails, RenamePrefix};
pub use frame::{buttons, focus_once, show_top, waiting};
pub use help::Help;
pub use message::Message;
pub use palette::Palette;
pub use paste::PasteJson;
pub use path_prompt::PathPrompt;
pub use question::Question;
pub use review::{Review, refresh, review_sample};
pub use saving::{ask_to_save, save, save_as};
pub use settings::{SettingsDialog, SettingsTab};
pub use transaction::TransactionForm;
