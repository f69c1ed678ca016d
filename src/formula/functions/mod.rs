//! Every function and operator, as tables of signatures with their bodies.

mod cache;
mod calendar;
mod comparison;
mod dates;
mod number_template;
mod numbers;
mod patterns;
mod signature;
mod text;
mod time_template;

pub use numbers::add;
pub use signature::{Function, Parameter, within_limit};

pub fn all() -> impl Iterator<Item = &'static Function> {
    let tables = [
        comparison::FUNCTIONS,
        numbers::FUNCTIONS,
        text::FUNCTIONS,
        patterns::FUNCTIONS,
        dates::FUNCTIONS,
        calendar::FUNCTIONS,
        number_template::FUNCTIONS,
        time_template::FUNCTIONS,
    ];
    tables.into_iter().flatten()
}

pub fn named(name: &str) -> impl Iterator<Item = &'static Function> {
    all().filter(move |function| function.name == name)
}

/// Whether it is no operator.
pub fn is_called_by_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && !name.starts_with(|first: char| first.is_ascii_uppercase())
}
