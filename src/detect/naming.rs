//! Names tables after their keys; those that clash take the shortest distinguishing end of their path.

use foldhash::HashMap;

use super::proposer::Proposer;
use crate::path::Step;
use crate::project::names::Taken;
use crate::project::{Detection, Transaction};

impl Proposer<'_> {
    /// Names the nameless among `transactions`, whose parent's items are at `steps`.
    pub fn name_tables(
        &self,
        transactions: &mut [Transaction],
        steps: &[Step],
        stem: &str,
        taken: &mut Taken,
    ) {
        let mut namings = Vec::new();
        for transaction in transactions.iter() {
            add_namings(transaction, steps, stem, &mut namings);
        }
        let mut names = distinguish(&mut namings, self.preferences.options, taken);
        let paths = namings.into_iter().map(|naming| naming.steps);
        taken.settle_by_path(paths.zip(&mut names).collect());
        let mut names = names.into_iter();
        for transaction in transactions {
            transaction.visit_mut(&mut |visited| {
                visited.name = names.next().expect("both walks take parents first");
            });
        }
    }
}

/// A transaction on its way to a name.
struct Naming {
    steps: Vec<Step>,
    words: Vec<String>,
    /// How many of the last words make the name: at least one, at most all.
    used: usize,
}

impl Naming {
    fn of(transaction: &Transaction, parent: &[Step], stem: &str) -> Naming {
        let steps = [parent, &transaction.path.steps].concat();
        if !transaction.name.is_empty() {
            return Naming { steps, words: vec![transaction.name.clone()], used: 1 };
        }
        let mut words: Vec<_> = steps.iter().filter_map(Step::as_key).map(str::to_owned).collect();
        if words.is_empty() {
            words.push(stem.to_owned());
        }
        // A list directly inside an item has no key of its own.
        let has_no_key = !parent.is_empty() && transaction.path.steps.iter().all(Step::is_list);
        let after_last_key = steps.iter().rev().take_while(|step| step.as_key().is_none());
        let levels =
            after_last_key.filter(|step| matches!(step, Step::Each | Step::Members)).count();
        if !has_no_key || levels < 2 {
            return Naming { steps, words, used: 1 };
        }
        words.push(if levels == 2 { "item".to_owned() } else { format!("item{}", levels - 1) });
        Naming { steps, words, used: 2 }
    }

    fn name(&self, options: &Detection) -> String {
        options.name(&self.words[self.words.len() - self.used..])
    }
}

/// Adds `transaction` and everything under it, parents first.
fn add_namings(transaction: &Transaction, parent: &[Step], stem: &str, all: &mut Vec<Naming>) {
    let naming = Naming::of(transaction, parent, stem);
    // The entry point `/` is a list of documents.
    let to_items = if naming.steps.is_empty() { vec![Step::Each] } else { naming.steps.clone() };
    all.push(naming);
    for child in &transaction.children {
        add_namings(child, &to_items, stem, all);
    }
}

/// Lengthens the names that clash until they differ or have no more words.
fn distinguish(namings: &mut [Naming], options: &Detection, taken: &Taken) -> Vec<String> {
    loop {
        let names: Vec<_> = namings.iter().map(|naming| naming.name(options)).collect();
        let mut users: HashMap<String, usize> = HashMap::default();
        for name in &names {
            *users.entry(name.to_lowercase()).or_default() += 1;
        }
        let mut any_longer = false;
        for (naming, name) in namings.iter_mut().zip(&names) {
            let clashes = users[&name.to_lowercase()] > 1 || taken.has(name);
            if clashes && naming.used < naming.words.len() {
                naming.used += 1;
                any_longer = true;
            }
        }
        if !any_longer {
            return names;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::detect::propose;
    use crate::profile::Profile;
    use crate::project::Project;

    #[test]
    fn a_table_gets_the_shortest_name_that_tells_it_apart() {
        let cases = [
            (r#"[{"a":{"tags":[1]}}]"#, "stem tags"),
            (r#"[{"a":{"tags":[1]},"b":{"Tags":[1]}}]"#, "stem a_tags b_Tags"),
            (r#"[{"grid":[[[1]]]}]"#, "stem grid grid_item grid_item2"),
            (r#"[{"stem":[1]}]"#, "stem stem_2"),
        ];
        for (json, expected) in cases {
            let settings = Project::default();
            let profile = Profile::of_text("sample", json, &settings).unwrap();
            let project = propose(&profile, &settings, "stem").unwrap();
            let placed = project.placed();
            let names: Vec<_> = placed.iter().map(|table| &table.transaction.name[..]).collect();
            assert_eq!(names.join(" "), expected, "{json}");
        }
    }
}
