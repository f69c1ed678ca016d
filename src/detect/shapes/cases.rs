//! For tests: tables of a sample and what detection makes of it.

use crate::detect::propose;
use crate::profile::Profile;
use crate::project::{Header, Project, Transaction};

/// Each case gives the transactions as `path(fields children)`, without the link fields.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    check_with(&Project::default(), cases);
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
        None => {}
    }
    if let Some(way_down) = &transaction.recurs {
        words.push(format!("recurs:{way_down}"));
    }
    let values = transaction.fields.iter().filter(|field| field.path.as_meta().is_none());
    words.extend(values.map(|field| field.path.to_string()));
    words.extend(transaction.children.iter().map(describe));
    format!("{}({})", transaction.path, words.join(" "))
}
