//! The ways in which JSON spells a table, a file for each.
//!
//! A shape looks at the evidence in a summary and says what it found, as plain data; the proposer
//! makes fields and transactions of that. The first shape that recognises something wins.

#[cfg(test)]
mod cases;
mod coordinates;
pub mod envelope;
mod found;
mod header_beside;
mod header_row;
pub mod keyed;
mod list;
pub mod main_list;
pub mod page;
mod row_lines;
mod rows;
mod series;
mod site;
pub mod tree;

pub use found::{DocumentShape, ItemShape, ValueShape, by_key, by_position};
pub use site::{ListHolder, ListSite, RootSite, Site};

/// What a value in a record is. Without a shape it gives a column, or one for each key.
pub fn of_value<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let shapes = [coordinates::recognise, list::recognise, keyed::recognise];
    shapes.iter().find_map(|recognise| recognise(site))
}

/// What the items of a list are. Without a shape, each is a record.
pub fn of_items(site: &ListSite) -> Option<ItemShape> {
    let shapes =
        [header_beside::recognise, header_row::recognise, rows::recognise, tree::recognise];
    shapes.iter().find_map(|recognise| recognise(site))
}

/// What the documents are. Without a shape, they only hold the lists of records.
pub fn of_documents(documents: &RootSite) -> Option<DocumentShape> {
    let shapes = [row_lines::recognise, list::at_root, series::recognise, tree::at_root];
    shapes.iter().find_map(|recognise| recognise(documents))
}
