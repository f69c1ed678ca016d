//! Works out what a project needs whole, and so where large documents may be cut.

use crate::path::{Base, Path, Step};
use crate::pipeline::Needs;
use crate::project::{Header, Placed, Transaction};

pub fn needs(placed: &[Placed]) -> Needs {
    let mut needs = Needs::default();
    let roots = placed.iter().filter(|it| it.parent.is_none()).count();
    for own in placed {
        let transaction = own.transaction;

        let absolute = paths(transaction).filter(|path| path.base.is_absolute());
        needs.absolute.extend(absolute.map(|path| path.steps));
        if own.parent.is_some() {
            continue;
        }
        let guide = &mut needs.guide;
        let mut record = own.steps.clone();
        if transaction.header == Some(Header::FirstRow) {
            let list = &own.steps[..own.steps.len().saturating_sub(1)];
            match list {
                _ if own.steps.is_empty() => needs.first_line = true,
                _ if list.iter().all(|step| matches!(step, Step::Key(_) | Step::Position(_))) => {
                    needs.absolute.push([list, &[Step::Position(1)]].concat())
                }
                _ => record = list.to_vec(),
            }
        }
        // What `#via` reads lies outside the record, in an item that must then be whole too.
        let via = paths(transaction)
            .filter(|path| path.as_meta().is_none())
            .filter_map(|path| if let Base::Via(list) = path.base { Some(list) } else { None });
        if let Some((end, _)) = via.min().and_then(|list| {
            record.iter().enumerate().filter(|(_, step)| step.is_list()).nth(list - 1)
        }) {
            record.truncate(end + 1);
        }
        match transaction.path.base {
            _ if !transaction.is_at_root() => guide.records.push(record),
            Base::Document if roots == 1 => guide.records.push(Vec::new()),
            Base::Document => guide.kept.extend(read_from_item(transaction, 0)),
            _ => {
                guide.records_in_array.push(record);
                guide.kept_in_object.extend(if roots == 1 {
                    vec![Vec::new()]
                } else {
                    read_from_item(transaction, 0)
                });
            }
        }
    }
    needs.absolute.sort_by_cached_key(|steps| Path::relative(steps.clone()).to_string());
    needs.absolute.dedup();
    needs.guide.kept.extend(needs.absolute.iter().cloned());
    needs
}

/// Every path that is read for a row, other than those of children.
pub fn paths(transaction: &Transaction) -> impl Iterator<Item = Path> {
    let header = match &transaction.header {
        Some(Header::From(path)) => Some(path.clone()),
        _ => None,
    };
    transaction.fields.iter().map(|field| field.effective_path()).chain(header)
}

/// The steps that `transaction` and its family take from the item `levels` above it.
fn read_from_item(transaction: &Transaction, levels: usize) -> Vec<Vec<Step>> {
    let base = if levels == 0 { Base::Item } else { Base::Up(levels) };
    let own = paths(transaction).filter(|path| path.base == base && path.as_meta().is_none());
    let mut all: Vec<_> = own.map(|path| path.steps).collect();
    if levels == 0 {
        let lists = transaction
            .children
            .iter()
            .map(|it| &it.path)
            .chain(transaction.hoisted.iter().map(|it| &it.path));
        all.extend(lists.chain(&transaction.recurs).map(|path| path.steps.clone()));
        all.extend(transaction.header.is_some().then(Vec::new));
    }
    all.extend(transaction.children.iter().flat_map(|child| read_from_item(child, levels + 1)));
    all
}
