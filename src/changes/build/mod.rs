//! Makes one table from what the user picks: what a row is, and which values it has.

mod catalogue;
mod leaving_out;
mod offers;
mod picking;

pub use catalogue::Catalogue;
pub use offers::{Offer, Way};
pub use picking::{Pick, Picking};
