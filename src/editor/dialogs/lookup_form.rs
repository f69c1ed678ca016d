//! The project's tables of codes.

use eframe::egui::Ui;

use super::form;
use crate::formula::Missing;
use crate::project::{CodeList, Lookup};
use crate::value::Type;

#[derive(Clone, Copy, PartialEq)]
enum MissingChoice {
    Fail,
    Null,
    Keep,
    Use,
}

const MISSING: [(MissingChoice, &str); 4] = [
    (MissingChoice::Fail, "Does not fit"),
    (MissingChoice::Null, "Gives NULL"),
    (MissingChoice::Keep, "Stays as it is"),
    (MissingChoice::Use, "Gives a default"),
];

const PLACES: [(bool, &str); 2] = [(false, "In the project"), (true, "In a CSV or JSON file")];

pub fn lookups(ui: &mut Ui, lookups: &mut Vec<Lookup>) {
    let mut removed = None;
    for (number, lookup) in lookups.iter_mut().enumerate() {
        ui.push_id(number, |ui| {
            settings(ui, lookup);
            if form::row(ui, "", |ui| ui.button("Remove this lookup")).clicked() {
                removed = Some(number);
            }
        });
        ui.separator();
    }
    if let Some(number) = removed {
        lookups.remove(number);
    }
    if form::row(ui, "", |ui| ui.button("Add a lookup")).clicked() {
        lookups.push(Lookup { codes: Some(CodeList::default()), ..Lookup::default() });
    }
    form::hint(ui, "A formula turns a code into its value with lookup('name', code).");
}

fn settings(ui: &mut Ui, lookup: &mut Lookup) {
    form::text(ui, "Lookup name", &mut lookup.name, "countries");
    let mut is_file = lookup.file.is_some();
    form::choice(ui, "Its codes are", &mut is_file, &PLACES);
    // A setting that has no row any more must not stay behind unseen.
    if is_file {
        lookup.codes = None;
        form::text(ui, "File", lookup.file.get_or_insert_default(), "Relative to the project");
        form::optional(ui, "Column of codes", &mut lookup.code, "The first of two");
        form::optional(ui, "Column of values", &mut lookup.value, "The second of two");
        form::choice(ui, "Delimiter", &mut lookup.delimiter, &form::DELIMITERS);
    } else {
        lookup.file = None;
        lookup.code = None;
        lookup.value = None;
        lookup.delimiter = None;
        form::pairs(ui, "Codes", &mut lookup.codes.get_or_insert_default().0);
    }
    let types = Type::ALL.into_iter().filter(|ty| *ty != Type::Json);
    let names: Vec<_> = types.map(|ty| (ty, ty.to_string())).collect();
    let options: Vec<_> = names.iter().map(|(ty, name)| (*ty, &name[..])).collect();
    form::choice(ui, "Type of its values", &mut lookup.ty, &options);
    missing(ui, &mut lookup.missing);
}

fn missing(ui: &mut Ui, missing: &mut Missing) {
    let (mut choice, mut default) = match std::mem::take(missing) {
        Missing::Fail => (MissingChoice::Fail, String::new()),
        Missing::Null => (MissingChoice::Null, String::new()),
        Missing::Keep => (MissingChoice::Keep, String::new()),
        Missing::Use(default) => (MissingChoice::Use, default),
    };
    form::choice(ui, "A missing code", &mut choice, &MISSING);
    *missing = match choice {
        MissingChoice::Fail => Missing::Fail,
        MissingChoice::Null => Missing::Null,
        MissingChoice::Keep => Missing::Keep,
        MissingChoice::Use => {
            form::text(ui, "Default", &mut default, "");
            Missing::Use(default)
        }
    };
}
