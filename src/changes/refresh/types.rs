//! Changes to fields that the project has already: their types, and whether they still occur.

use crate::base::words::{quoted, shortened};
use crate::changes::edit::{Edit, FieldEdit, HoistEdit};
use crate::changes::{Action, Change, ChangeKind};
use crate::drive::DryRun;
use crate::engine::FieldFindings;
use crate::project::{Field, Project};
use crate::value::{Recognizer, Stats, Type, Typing, is_code};

pub fn example(stats: &Stats) -> String {
    match &stats.example {
        Some((text, true)) => quoted(&shortened(text, 40)),
        Some((text, false)) => shortened(text, 40),
        None => "null".to_owned(),
    }
}

/// Settles the fields without a type that `dry run` found text in. That is no change to review.
pub fn confirm_text(project: &mut Project, dry_run: &DryRun) {
    let recognizer = project.reading.recognizer(&project.detection);
    let mut findings = dry_run.fields.iter();
    for top in &mut project.transactions {
        top.visit_mut(&mut |transaction| {
            let found = findings.next().expect("the dry run is of this project");
            for (field, FieldFindings { stats, .. }) in transaction.fields.iter_mut().zip(found) {
                if stats.values() > 0 && stats.typing(&recognizer).ty == Type::Text {
                    field.untyped = false;
                }
            }
        });
    }
}

pub fn changed_types(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let recognizer = project.reading.recognizer(&project.detection);
    let mut changes = Vec::new();
    for (at, own) in project.placed().iter().enumerate() {
        let name = &own.transaction.name;
        for (field, found) in own.transaction.fields.iter().zip(&dry_run.fields[at]) {
            changes.extend(retype(name, field, found, &recognizer));
        }
        for (number, hoist) in own.transaction.hoisted.iter().enumerate() {
            let Some(&(most, records)) = dry_run.findings.overfull.get(&(at, number)) else {
                continue;
            };
            let edit = |action, edit| {
                (action, vec![Edit::Hoist { of: name.clone(), path: hoist.path.clone(), edit }])
            };
            let choices = vec![
                edit(Action::Apply, HoistEdit::Count(most)),
                edit(Action::DropExtras, HoistEdit::DropExtras),
                edit(Action::RestoreChild, HoistEdit::Restore),
                (Action::Skip, Vec::new()),
            ];
            changes.push(Change {
                detail: format!("{} → {most}", hoist.count),
                records,
                ..Change::new(ChangeKind::MoreThanHoisted, name, &hoist.path, choices)
            });
        }
    }
    changes
}

fn retype(
    transaction: &str,
    field: &Field,
    found: &FieldFindings,
    recognizer: &Recognizer,
) -> Option<Change> {
    let stats = &found.stats;
    let edit = |action, edit| (action, vec![Edit::field(transaction, &field.name, edit)]);
    let change = |kind, typing: Typing, chosen: bool| {
        let detail = match (typing.digits, field.digits) {
            (new, old) if typing.exact && new == old => "Decimal → exact Decimal".to_owned(),
            (Some(new), Some(old)) => format!("digits {old:?} → {new:?}"),
            _ if typing.nanoseconds && typing.ty == field.ty => {
                "microseconds → nanoseconds".to_owned()
            }
            _ => format!("{} → {}", field.ty, typing.ty),
        };
        let mut choices =
            vec![edit(Action::Apply, FieldEdit::Retype(typing)), (Action::Skip, Vec::new())];
        choices.rotate_left(usize::from(chosen));
        Change {
            detail,
            example: example(stats),
            records: stats.values(),
            ..Change::new(kind, transaction, &field.path, choices)
        }
    };
    if field.untyped && field.ty == Type::Text && stats.values() > 0 {
        let typing = stats.typing(recognizer);
        return (typing.ty != Type::Text).then(|| change(ChangeKind::FirstValues, typing, false));
    }
    if found.misfits > 0 {
        // A type edited in the file has no `pinned`, but shows in what detection never does: it
        // gives quoted numbers no numeric type, and gives `digits` to every Decimal and nothing else.
        // A code such as `007` shows that the quoted numbers beside it were codes too.
        let has_codes = found.misfit_texts.iter().any(|text| is_code(text.as_bytes()));
        let only_quoted = found.converted > 0
            && stats.strings == stats.values()
            && field.digits.is_none()
            && !has_codes;
        let chosen = field.pinned
            || field.untyped
            || only_quoted
            || (field.digits.is_some() && field.ty != Type::Decimal);
        let mut change =
            change(ChangeKind::TypeTooNarrow, stats.widened(field.ty, field.digits), chosen);
        let first = &found.misfit_texts[0];
        let is_number =
            crate::value::Number::parse(first.as_bytes()).is_some() && stats.strings == 0;
        change.example =
            if is_number { shortened(first, 40) } else { quoted(&shortened(first, 40)) };
        change.records = found.misfits;
        change.choices.extend(
            found
                .knows_all_misfits()
                .then(|| edit(Action::TreatAsNull, FieldEdit::Nulls(found.misfit_texts.clone()))),
        );
        return Some(change);
    }
    // These fit the type, but not an output that fixes the scale or the unit.
    if field.ty == Type::Decimal
        && stats.numbers == stats.values()
        && !stats.fits_digits(field.digits.unwrap_or(crate::engine::DEFAULT_DIGITS))
    {
        let typing =
            Some(stats.widened(field.ty, field.digits)).filter(|it| it.ty == Type::Decimal)?;
        return Some(change(
            ChangeKind::TypeTooNarrow,
            typing,
            field.pinned && field.digits.is_some(),
        ));
    }
    if field.ty == Type::Decimal && !field.exact && stats.is_lost_in_float() {
        let typing =
            Typing { ty: field.ty, digits: field.digits, exact: true, ..Typing::default() };
        return Some(change(ChangeKind::TypeTooNarrow, typing, false));
    }
    let typing = stats.typing(recognizer);
    (stats.needs_nanoseconds()
        && !field.nanoseconds
        && field.format.is_none()
        && field.ty.is_temporal())
    .then(|| change(ChangeKind::TypeTooNarrow, typing, field.pinned))
}

/// The fields and transactions that the sample does not have.
pub fn absent(project: &Project, dry_run: &DryRun) -> Vec<Change> {
    let mut changes = Vec::new();
    for (at, own) in project.placed().iter().enumerate() {
        let (transaction, name) = (own.transaction, &own.transaction.name);
        let mut report = |path: &dyn ToString, edit| {
            changes.push(Change::new(
                ChangeKind::NotInSample,
                name,
                path.to_string(),
                vec![(Action::Keep, Vec::new()), (Action::Remove, vec![edit])],
            ));
        };
        if dry_run.items[at] > 0 {
            // Higher positions of a hoist are empty by design.
            let is_hoisted = |field: &Field| {
                transaction.hoisted.iter().any(|hoist| {
                    crate::changes::hoist::position_in(hoist, &field.path.steps)
                        .is_some_and(|(position, _)| position > 1)
                })
            };
            let absent = transaction
                .fields
                .iter()
                .zip(&dry_run.fields[at])
                .filter(|(field, found)| !found.seen && !is_hoisted(field));
            absent.for_each(|(field, _)| {
                report(&field.path, Edit::field(name, &field.name, FieldEdit::Remove))
            });
        } else if own
            .parent
            .map_or(at > 0 || dry_run.missing_entry.is_some(), |parent| dry_run.items[parent] > 0)
        {
            report(&transaction.path, Edit::RemoveTransaction(name.clone()));
        }
    }
    changes
}
