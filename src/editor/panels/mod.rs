//! Each panel is a small state and a `ui` method.

mod bottom;
mod diagram;
mod grid;
mod last_run;
mod menu_bar;
mod notices;
mod preview;
mod problem_list;
mod sample;
mod shapes;
mod start;
mod status_bar;
mod suggestions;
mod toolbar;
pub mod transaction_actions;
mod tree;
mod typing;

pub use bottom::{Bottom, BottomTab};
pub use grid::FieldGrid;
pub use last_run::{LastRun, copy_command};
pub use menu_bar::menus;
pub use notices::{before_detection, has_notices, notices};
pub use sample::SamplePanel;
pub use shapes::choices;
pub use start::StartScreen;
pub use status_bar::status_bar;
pub use suggestions::Suggestions;
pub use toolbar::Toolbar;
pub use tree::TransactionTree;
