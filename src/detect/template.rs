//! A template document: its values give fields their types, and its keys their order.

use foldhash::HashMap;

use super::proposer::Proposer;
use crate::base::error::Result;
use crate::profile::Profile;
use crate::project::{Edit, Field, Project, Transaction, TransactionId};

/// The template may have the shape of a whole document, or of one record.
pub fn apply(project: &mut Project, text: &str) -> Result<()> {
    let root = Profile::of_text("the template", text, project)?.root;
    let name = project.transactions[0].name.clone();
    let steps = project.transactions[0].steps(true);
    let record = root.follow(&steps).unwrap_or_else(|| root.item());
    let proposer = Proposer::new(project);
    let mut model = proposer.contents(&record, &steps);
    proposer.name_tables(&mut model.children, &steps, &name, &mut Default::default());
    conform(project, project.transactions[0].id, model);
    Ok(())
}

/// Gives the transaction the fields and children of `model`.
fn conform(project: &mut Project, id: TransactionId, model: Transaction) {
    conform_fields(project, id, model.fields);
    for child in model.children {
        let children = &transaction(project, id).children;
        match children.iter().find(|detected| detected.path == child.path).map(|found| found.id) {
            Some(detected) => conform(project, detected, child),
            None => project.apply(&[Edit::add_transaction(Some(id), child)]),
        }
    }
}

/// Puts the `wanted` fields after the links, in place of those that were detected for their paths.
fn conform_fields(project: &mut Project, id: TransactionId, wanted: Vec<Field>) {
    let detected = transaction(project, id);
    let links = detected.fields.iter().take_while(|field| field.path.as_meta().is_some()).count();
    let mut index_of = HashMap::default();
    for (index, field) in detected.fields.iter().enumerate() {
        index_of.entry(field.path.clone()).or_insert(index);
    }
    let mut columns = project.column_names(id);
    // For each field that the template has, its place there.
    let mut ranks = HashMap::default();
    for mut field in wanted.into_iter().filter(|field| field.path.as_meta().is_none()) {
        let fields = &mut transaction(project, id).fields;
        let index = match index_of.get(&field.path) {
            None => {
                field.name = columns.take_like(&field.name);
                fields.push(field);
                fields.len() - 1
            }
            Some(&index) if field.untyped || field.ty == fields[index].ty => index,
            Some(&index) if field.name == fields[index].name => {
                fields[index] = field;
                index
            }
            Some(&index) => {
                // The detected name is free again, and may be the next one like the wanted name.
                fields[index].name.clear();
                columns = project.column_names(id);
                field.name = columns.take_like(&field.name);
                transaction(project, id).fields[index] = field;
                index
            }
        };
        let field = &mut transaction(project, id).fields[index];
        field.pinned = !field.untyped;
        ranks.insert(field.path.clone(), (ranks.len(), field.id));
    }
    let rank = |field: &Field| match ranks.get(&field.path) {
        Some((rank, id)) if *id == field.id => *rank,
        _ => ranks.len(),
    };
    // The sort is stable, so the other fields follow in the order that they had.
    transaction(project, id).fields[links..].sort_by_cached_key(rank);
}

fn transaction(project: &mut Project, id: TransactionId) -> &mut Transaction {
    project.find_mut(id).expect("the id was taken from this project")
}
