//! Everything that would stop a run or make it need a look, each with where to go for it.

use super::context::Context;
use super::widgets::sentence;
use crate::base::words::counted;
use crate::project;

pub struct Problem {
    /// It would stop a run.
    pub is_error: bool,
    pub place: String,
    pub text: String,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// A transaction's number, and perhaps a field's.
    Mapping(usize, Option<usize>),
    Source,
    Unmapped,
}

/// Whether a field's path finds nothing although its transaction has items. The higher positions
/// of a hoist are empty by design.
pub fn finds_nothing(cx: &Context, transaction: usize, at: usize) -> bool {
    let owner = cx.placed[transaction].transaction;
    cx.sample.current().is_some_and(|dry_run| {
        dry_run.complete
            && dry_run.items(transaction) > 0
            && !dry_run.fields[transaction][at].seen
            && !owner.is_spare(&owner.fields[at])
    })
}

fn cause_of(cx: &Context, fault: &project::Problem) -> Cause {
    let Some((id, _)) = fault.transaction else { return Cause::Source };
    let number = cx.project.number_of(id).expect("the problem is this project's");
    let transaction = cx.placed[number].transaction;
    Cause::Mapping(number, fault.field.as_ref().and_then(|(id, _)| transaction.number_of(*id)))
}

pub fn gather(cx: &Context) -> Vec<Problem> {
    let mut all = Vec::new();
    let mut add = |is_error, cause, text: &str| {
        let place = match cause {
            Cause::Mapping(at, None) => cx.placed[at].transaction.name.clone(),
            Cause::Mapping(at, Some(field)) => format!(
                "{} › {}",
                cx.placed[at].transaction.name, cx.placed[at].transaction.fields[field].name
            ),
            Cause::Source => "Source".to_owned(),
            Cause::Unmapped => "Not mapped".to_owned(),
        };
        all.push(Problem { is_error, place, text: sentence(text), cause });
    };
    let faults = cx.project.problems();
    for fault in &faults {
        add(true, cause_of(cx, fault), &fault.cause);
    }
    let failure = cx.sample.scan_error.as_ref().or(cx
        .sample
        .dry_run_error
        .as_ref()
        .filter(|_| faults.is_empty()));
    failure.inspect(|error| add(true, Cause::Source, &error.to_string()));
    let Some(dry_run) = cx.sample.current() else { return all };
    dry_run
        .missing_entry
        .iter()
        .for_each(|error| add(true, Cause::Mapping(0, None), &error.to_string()));
    dry_run.findings().first_reject.iter().for_each(|error| {
        add(
            false,
            Cause::Source,
            &format!(
                "a run would reject {}. The first: {error}",
                counted(dry_run.findings().rejected_records, "line")
            ),
        )
    });
    for (transaction, own) in cx.placed.iter().enumerate() {
        for (at, (field, found)) in
            own.transaction.fields.iter().zip(&dry_run.fields[transaction]).enumerate()
        {
            if let Some(error) = &found.first_misfit {
                let line =
                    error.location().map(|at| format!(", line {}", at.line)).unwrap_or_default();
                let more = (found.misfits + found.containers)
                    .checked_sub(1)
                    .filter(|more| *more > 0)
                    .map(|more| format!("; and {} more", crate::base::words::grouped(more)));
                add(
                    true,
                    Cause::Mapping(transaction, Some(at)),
                    &format!("{}{line}{}", error.message(), more.unwrap_or_default()),
                );
            } else if finds_nothing(cx, transaction, at) {
                add(
                    false,
                    Cause::Mapping(transaction, Some(at)),
                    &format!("the path {} is not in the sample", field.path),
                );
            }
        }
    }
    for (&(transaction, hoist), overflow) in &dry_run.findings().overflows {
        let hoist = &cx.placed[transaction.0].transaction.hoisted[hoist];
        add(
            true,
            Cause::Unmapped,
            &format!(
                "the list {} has up to {}, but only {} hoisted",
                hoist.path,
                counted(overflow.most_items, "item"),
                hoist.count
            ),
        );
    }
    for path in &dry_run.left_behind {
        let why =
            if path.repeated_key { "a later value has the same key" } else { "nothing reads it" };
        add(
            false,
            Cause::Unmapped,
            &format!(
                "{} would be left behind at {}: {why}",
                counted(path.count, "value"),
                path.path
            ),
        );
    }
    all.sort_by_key(|problem| !problem.is_error);
    all
}
