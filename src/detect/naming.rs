//! Names tables after their keys. Those that clash take the fewest further keys that tell them apart.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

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
            let first = transactions.iter().find(|first| first.files == transaction.files);
            let stem = match first {
                Some(first) if !first.files.is_empty() && !first.name.is_empty() => {
                    (&first.name[..], true)
                }
                _ => (stem, false),
            };
            self.add_namings(transaction, steps, stem, &mut namings);
        }
        let mut names = distinguish(&namings, self.preferences.options, taken);
        let paths = namings.into_iter().map(|naming| naming.steps);
        taken.settle_by_path(paths.zip(&mut names).collect());
        let mut names = names.into_iter();
        for transaction in transactions {
            transaction.visit_mut(&mut |visited| {
                visited.name = names.next().expect("both walks take parents first");
            });
        }
    }

    /// Adds `transaction` and everything under it, parents first.
    fn add_namings(
        &self,
        transaction: &Transaction,
        parent: &[Step],
        (stem, is_of_file): (&str, bool),
        all: &mut Vec<Naming>,
    ) {
        let steps = [parent, &transaction.path.steps].concat();
        let table_words = self.table_words.borrow();
        let named = table_words.get(&transaction.id).unwrap_or(&steps);
        let mut words: Vec<_> = named.iter().filter_map(Step::as_key).map(str::to_owned).collect();
        // The lists of different files may have the same path.
        if words.is_empty() || is_of_file {
            words.insert(0, stem.to_owned());
        }
        let mut fewest = 1;
        // A list directly inside an item has no key of its own.
        if !parent.is_empty() && transaction.path.steps.iter().all(|step| step.as_key().is_none()) {
            let is_view = transaction.path.steps.iter().any(|step| matches!(step, Step::View(_)));
            words.push(if is_view { "rows" } else { "item" }.to_owned());
            fewest = 2;
        }
        if !transaction.name.is_empty() {
            (words, fewest) = (vec![transaction.name.clone()], 1);
        }
        // The entry point `/` is a list of documents.
        let to_items = if steps.is_empty() { vec![Step::Each] } else { steps.clone() };
        all.push(Naming { steps, words, fewest });
        for child in &transaction.children {
            self.add_namings(child, &to_items, (stem, is_of_file), all);
        }
    }
}

/// How many further keys are tried in every combination, and among how many of the last.
const MOST_FURTHER_WORDS: usize = 3;
const MOST_WORDS_TRIED: usize = 10;

/// A transaction on its way to a name.
struct Naming {
    steps: Vec<Step>,
    words: Vec<String>,
    /// How many of the last words every name of it has: at least one, at most all.
    fewest: usize,
}

impl Naming {
    /// The names that it could have: the shortest first, and of those the ones of nearer keys.
    fn choices(&self, options: &Detection) -> Vec<String> {
        let (earlier, last) = self.words.split_at(self.words.len() - self.fewest);
        let earlier = &earlier[earlier.len().saturating_sub(MOST_WORDS_TRIED)..];
        // Bit 0 stands for the nearest word.
        let mut picks: Vec<u32> = (1..1 << earlier.len()).collect();
        picks.retain(|pick| pick.count_ones() as usize <= MOST_FURTHER_WORDS);
        picks.sort_by_key(|pick| pick.count_ones());
        let name = |pick: u32| {
            let picked = (0..earlier.len()).rev().filter(|bit| pick >> bit & 1 == 1);
            let words = picked.map(|bit| &earlier[earlier.len() - 1 - bit]).chain(last);
            options.name(&words.cloned().collect::<Vec<_>>())
        };
        picks.into_iter().map(name).chain([options.name(&self.words)]).collect()
    }

    fn shortest(&self, options: &Detection) -> String {
        options.name(&self.words[self.words.len() - self.fewest..])
    }
}

/// A longer name goes to the one with the shortest path among those that it could stand for.
fn distinguish(namings: &[Naming], options: &Detection, taken: &Taken) -> Vec<String> {
    let mut names: Vec<_> = namings.iter().map(|naming| naming.shortest(options)).collect();
    let mut users: HashMap<String, usize> = HashMap::default();
    for name in &names {
        *users.entry(name.to_lowercase()).or_default() += 1;
    }
    let mut clashing = Vec::new();
    // For each longer name, the fewest words of any claimant, and how many have so few.
    let mut claims: HashMap<String, (usize, usize)> = HashMap::default();
    for (naming, name) in namings.iter().zip(&mut names) {
        if users[&name.to_lowercase()] == 1 && !taken.has(name) {
            continue;
        }
        let choices = naming.choices(options);
        for choice in choices.iter().map(|it| it.to_lowercase()).collect::<HashSet<_>>() {
            let claim = claims.entry(choice).or_insert((usize::MAX, 0));
            match naming.words.len().cmp(&claim.0) {
                Ordering::Less => *claim = (naming.words.len(), 1),
                Ordering::Equal => claim.1 += 1,
                Ordering::Greater => {}
            }
        }
        clashing.push((naming, name, choices));
    }
    for (naming, name, choices) in clashing {
        let is_own = |choice: &&String| {
            let lower = choice.to_lowercase();
            claims[&lower] == (naming.words.len(), 1)
                && !users.contains_key(&lower)
                && !taken.has(choice)
        };
        // Where two have the same words, no further one helps, and a number must.
        let has_twin = claims[&choices[choices.len() - 1].to_lowercase()].1 > 1;
        let otherwise = if has_twin { choices.first() } else { choices.last() };
        *name = choices.iter().find(is_own).or(otherwise).expect("there is one").clone();
    }
    names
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
            (r#"[{"a":{"x":{"y":{"l":[1]}}},"b":{"x":{"y":{"l":[1]}}}}]"#, "stem a_l b_l"),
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
