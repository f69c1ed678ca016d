//! For tests: tables of a sample and what detection makes of it.

use crate::detect::propose;
use crate::path::Meta;
use crate::profile::Profile;
use crate::project::{Header, Project, Transaction};

/// Each case gives the transactions as `path(fields children)`, without the link fields.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    check_with(&Project::default(), cases);
}

pub fn transactions(json: &str) -> Vec<Transaction> {
    let settings = Project::default();
    let profile = Profile::of_text("sample", json, &settings).unwrap();
    propose(&profile, &settings, "sample").unwrap().transactions
}

/// Each case gives the tables as `name(columns)`, without the numbers that link them.
#[track_caller]
pub fn check_names(cases: &[(&str, &str)]) {
    for (json, expected) in cases {
        let mut tables: Vec<(&str, Vec<&str>)> = Vec::new();
        let transactions = transactions(json);
        for member in transactions.iter().flat_map(Transaction::family) {
            if !member.repeats_parent {
                tables.push((&member.name, Vec::new()));
            }
            let shown =
                member.fields.iter().filter(|it| !it.path.as_meta().is_some_and(Meta::is_number));
            tables.last_mut().unwrap().1.extend(shown.map(|field| &field.name[..]));
        }
        let tables: Vec<_> =
            tables.iter().map(|(name, columns)| format!("{name}({})", columns.join(" "))).collect();
        assert_eq!(tables.join(" "), *expected, "{json}");
    }
}

#[track_caller]
pub fn check_with(settings: &Project, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (json, expected) in cases {
        let profile = Profile::of_text("sample", json, settings).unwrap();
        let project = propose(&profile, settings, "sample").unwrap();
        let found = project.transactions.iter().map(describe).collect::<Vec<_>>().join(" ");
        if found != *expected {
            wrong.push(format!("{json} gives {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn describe(transaction: &Transaction) -> String {
    let mut words = Vec::new();
    match &transaction.header {
        Some(Header::FirstRow) => words.push("header:first".to_owned()),
        Some(Header::From(path)) => words.push(format!("header:{path}")),
        Some(Header::Cells(arrays)) => {
            words.extend(arrays.iter().map(|(cells, names)| format!("{cells}:{names}")));
        }
        None => {}
    }
    if transaction.parallel {
        words.push("parallel".to_owned());
    }
    for way_down in &transaction.recurs {
        words.push(format!("recurs:{way_down}"));
    }
    let values = transaction.fields.iter().filter(|field| field.path.as_meta().is_none());
    words.extend(values.map(|field| field.path.to_string()));
    words.extend(transaction.children.iter().map(describe));
    let repeats = if transaction.repeats_parent { "repeats " } else { "" };
    format!("{repeats}{}({})", transaction.path, words.join(" "))
}
