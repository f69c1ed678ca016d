//! Works out from a project's reads where large documents may be cut.

use super::reads::{Read, ReadFor};
use crate::json::{CutPlan, InnerRead, ListReader};
use crate::path::{Base, End, Path, Step};
use crate::project::{Header, Placed, Placement};

pub fn cut_plan(placed: &Placement, reads: &[Read], rejects: bool) -> CutPlan {
    let mut plan = CutPlan { rejects, ..CutPlan::default() };
    let reads: Vec<&Read> = reads.iter().filter(|read| read.reads_document()).collect();
    for read in &reads {
        if read.is_absolute() {
            plan.absolute.push(read.steps.clone());
        }
        add_inner_reads(&mut plan.inner, read, &placed[read.transaction], rejects);
    }
    let top_levels: Vec<_> = placed.indexed().filter(|(_, it)| it.parent.is_none()).collect();
    // Whether a document's values are left behind may then depend on its own row.
    let is_document_one_record = top_levels.len() == 1
        || (top_levels.iter().all(|(_, top)| top.transaction.is_at_root())
            && placed.iter().any(|placed| placed.transaction.filter.is_some()));
    for &(index, top) in &top_levels {
        // A transaction's descendants come right after it.
        let first = reads.partition_point(|read| read.transaction < index);
        let count =
            reads[first..].partition_point(|read| placed.is_within(read.transaction, index));
        add_top_level(&mut plan, top, &reads[first..first + count], is_document_one_record);
    }
    plan.absolute.sort_by_cached_key(|steps| Path::relative(steps.clone()).to_string());
    plan.absolute.dedup();
    plan.outer.extend(plan.absolute.iter().cloned());
    plan
}

/// An aggregate of `own` needs all the items of `child` before the row of `own` is made.
pub fn hold_items(plan: &mut CutPlan, own: &Placed, child: &Placed) {
    add_value(&mut plan.inner, &own.steps, &child.steps[own.steps.len()..]);
}

/// `reads` are those of `top` and its descendants.
fn add_top_level(plan: &mut CutPlan, top: &Placed, reads: &[&Read], is_document_one_record: bool) {
    let mut record = top.steps.clone();
    if top.transaction.header == Some(Header::FirstRow) {
        match top.steps.split_last() {
            None => plan.needs_first_line = true,
            Some((_, list)) if list.iter().all(leads_to_one_value) => {
                plan.absolute.push([list, &[Step::Position(1)]].concat());
            }
            // There may be many such lists, each with a header of its own.
            Some((_, list)) => record.truncate(list.len()),
        }
    }
    // An item that `#via` or a filter reads is needed for each of the records in it.
    let own_reads = reads.iter().filter(|read| read.transaction == reads[0].transaction);
    for read in own_reads.filter(|read| matches!(read.path.base, Base::Via(_))) {
        record.truncate(read.to_start.len());
    }
    if let Some(filter) = record.iter().position(|step| matches!(step, Step::Filter(_))) {
        record.truncate(filter + 1);
    }
    if !top.transaction.is_at_root() {
        plan.records.push(record);
        return;
    }
    // Beside other transactions, the document must be opened for their sake. Its own row is then
    // made from the outer values.
    let from_document =
        if is_document_one_record { vec![Vec::new()] } else { read_from_item(top, reads) };
    if top.transaction.path.base != Base::Document {
        plan.records_in_array.push(record);
        plan.outer_in_object.extend(from_document);
    } else if is_document_one_record {
        plan.records.push(Vec::new());
    } else {
        plan.outer.extend(from_document);
    }
}

/// The paths of the plan's outer values, as far as each position that only keys and positions lead to.
pub fn outer_positions(plan: &CutPlan) -> Vec<Vec<Step>> {
    let mut paths = Vec::new();
    for steps in plan.outer.iter().chain(&plan.outer_in_object) {
        let plain = &steps[..steps.iter().take_while(|step| leads_to_one_value(step)).count()];
        for (index, step) in plain.iter().enumerate() {
            if matches!(step, Step::Position(_)) && !paths.contains(&plain[..=index].to_vec()) {
                paths.push(plain[..=index].to_vec());
            }
        }
    }
    paths
}

fn leads_to_one_value(step: &Step) -> bool {
    matches!(step, Step::Key(_) | Step::Position(_))
}

/// The steps that `reads` take from the item of `top`.
fn read_from_item(top: &Placed, reads: &[&Read]) -> Vec<Vec<Step>> {
    if top.transaction.header.is_some() {
        return vec![Vec::new()];
    }
    // The first is the one that gives that item.
    let mut paths = Vec::new();
    for read in reads[1..].iter().filter(|read| !read.is_absolute()) {
        // A child's items are kept whole, but not an item that its path picks on the way to them.
        if read.to_start == top.steps || matches!(read.path.base, Base::Via(_)) {
            paths.push(read.steps_from_root().split_off(top.steps.len()));
        }
    }
    paths
}

/// What `read`, which is for `owner`, needs of a record that is taken apart.
fn add_inner_reads(inner: &mut Vec<InnerRead>, read: &Read, owner: &Placed, rejects: bool) {
    // A reject keeps all that its record reads from outside, even the items of a count.
    let may_go_into_reject = rejects && !matches!(read.path.base, Base::Item | Base::Up(_));
    if read.reader == ReadFor::Items {
        add_items(inner, read, owner);
    } else if read.path.end == End::Count && is_plain_list(&read.steps) && !may_go_into_reject {
        // A hole knows how many members it has.
        let steps = read.steps_from_root();
        inner.push(InnerRead { streamed: steps.len(), steps, needs_value: false, reader: None });
    } else {
        add_value(inner, &read.to_start, &read.steps);
    }
}

fn add_items(inner: &mut Vec<InnerRead>, read: &Read, owner: &Placed) {
    let (steps, transaction) = (read.steps_from_root(), owner.transaction);
    for (index, step) in steps.iter().enumerate().skip(read.to_start.len()) {
        if let Step::Filter(filter) = step {
            add_value(inner, &steps[..=index], &filter.steps);
        }
    }
    if let (Some(Header::FirstRow), Some((_, list))) = (&transaction.header, steps.split_last()) {
        add_value(inner, list, &[]);
    }
    let reader = ListReader {
        transaction: read.transaction.0,
        inherited: owner.parent.is_some().then_some(read.to_start.len()),
        shares_table: transaction.repeats_parent,
    };
    inner.push(InnerRead {
        streamed: steps.len(),
        steps,
        // A header gives keys to all of an array. In a tree, `#above` could name any earlier item,
        // while a window knows only the latest of each transaction.
        needs_value: transaction.header.is_some() || transaction.is_tree(),
        reader: Some(reader),
    });
}

fn add_value(inner: &mut Vec<InnerRead>, to_start: &[Step], steps: &[Step]) {
    let mut add = |steps| {
        inner.push(InnerRead { steps, streamed: to_start.len(), needs_value: true, reader: None });
    };
    // The cutter would take a choice of longer paths to need all of its object. Spelling out only
    // the first keeps the number of paths small.
    let is_long_choice = |step: &Step| matches!(step, Step::Either(_)) && !step.is_choice_of_keys();
    match steps.iter().position(is_long_choice).map(|index| (index, &steps[index])) {
        Some((index, Step::Either(choices))) => {
            for choice in choices {
                add([to_start, &steps[..index], choice, &steps[index + 1..]].concat());
            }
        }
        _ => add([to_start, steps].concat()),
    }
}

/// Whether `steps` are keys, and then all of a list.
fn is_plain_list(steps: &[Step]) -> bool {
    let Some((Step::Each | Step::Members, keys)) = steps.split_last() else { return false };
    keys.iter().all(|step| step.as_key().is_some() || step.is_choice_of_keys())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    /// Each kind of path that the plan has, with those paths.
    fn described(transactions: &str) -> String {
        let text = format!("Project(version: 1, transactions: [{transactions}])");
        let project: Project = text.parse().unwrap();
        let placed = project.placed();
        let plan = cut_plan(&placed, &Read::all(&placed), false);
        let kinds = [
            ("records", plan.records),
            ("records in an array", plan.records_in_array),
            ("outer", plan.outer),
            ("outer in an object", plan.outer_in_object),
        ];
        let mut lines = Vec::new();
        for (kind, paths) in kinds.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            let paths: Vec<_> =
                paths.into_iter().map(|it| Path::absolute(it).to_string()).collect();
            lines.push(format!("{kind} {}", paths.join(" ")));
        }
        lines.join("; ")
    }

    #[test]
    fn records_are_as_large_as_their_rows_need() {
        let with = |path: &str, more: &str, field: &str| {
            format!(
                "(name: {path:?}, path: {path:?}, {more} fields: [(name: \"f\", path: {field:?})]),"
            )
        };
        let cases = [
            (with("/rows[]", "", "a"), "records /rows[]"),
            (with("/rows[]", "", "/day"), "records /rows[]; outer /day"),
            (with("/a[]/b[]", "", "#via(1)/id"), "records /a[]"),
            (with("/a[]/b[]", "", "#via(1)/#index"), "records /a[]/b[]"),
            (with("/a[k=1]/b[]", "", "x"), "records /a[k=1]"),
            (with("/a[]", "header: FirstRow,", "x"), "records /a[]; outer /a[1]"),
            (with("/a[]/b[]", "header: FirstRow,", "x"), "records /a[]/b"),
            (with("/", "", "x"), "records in an array /[]; outer in an object /"),
            (
                with("/rows[]", "", "a") + &with("/", "", "day"),
                "records /rows[]; records in an array /[]; outer in an object /day",
            ),
        ];
        for (transactions, expected) in cases {
            assert_eq!(described(&transactions), expected, "{transactions}");
        }
    }
}
