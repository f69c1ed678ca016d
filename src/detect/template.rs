//! A template document: its values give fields their types, and its keys their order.

use super::Proposer;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::profile::Profile;
use crate::project::{Project, Transaction};
use crate::source::{Input, Inputs};

/// The template may have the shape of a whole document, or of one record.
pub fn apply(project: &mut Project, text: &str) -> Result<()> {
    let inputs =
        Inputs::listed(vec![Input::bytes("the template", text.as_bytes())], &Default::default());
    let root = Profile::scan(&inputs, project, &Control::default(), |_| {})?.root;
    let first = &project.transactions[0];
    let (name, steps) = (first.name.clone(), first.steps(true));
    let record = root.follow(&steps).unwrap_or_else(|| root.item());
    let proposer = Proposer::new(project);
    let mut model = proposer.contents(&record, &steps);
    proposer.name_tables(&mut model.children, &steps, &name, &mut Default::default());
    conform(project, &name, model);
    Ok(())
}

fn conform(project: &mut Project, name: &str, model: Transaction) {
    let Some(own) = project.transaction_mut(name) else { return };
    let links = own.fields.iter().take_while(|field| field.path.as_meta().is_some()).count();
    for (at, mut wanted) in
        (links..).zip(model.fields.into_iter().filter(|field| field.path.as_meta().is_none()))
    {
        let Some(own) = project.transaction_mut(name) else { return };
        if let Some(found) = own.fields.iter().position(|field| field.path == wanted.path) {
            let detected = own.fields.remove(found);
            if wanted.untyped || wanted.ty == detected.ty {
                wanted = detected;
            }
        }
        wanted.pinned = !wanted.untyped;
        project.add_fields(name, Some(at), vec![wanted]);
    }
    for child in model.children {
        let own = project
            .transaction(name)
            .and_then(|own| own.children.iter().find(|it| it.path == child.path));
        match own.map(|own| own.name.clone()) {
            Some(own) => conform(project, &own, child),
            None => drop(project.add_transaction(Some(name), child)),
        }
    }
}
