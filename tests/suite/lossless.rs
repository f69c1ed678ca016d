//! An independent check of detection's promise: every value is in some cell, and every child row
//! is under its parent. It knows nothing of paths: the values of a row and of the rows linked to
//! it must be exactly those of one object or array in the input. Keys that are data are values too.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;

use crate::generate::{self, leaves};
use crate::support::{Folder, seeds};

#[derive(Deserialize)]
struct Project {
    transactions: Vec<Transaction>,
}

#[derive(Deserialize)]
struct Transaction {
    name: String,
    path: String,
    #[serde(default)]
    parallel: bool,
    fields: Vec<Field>,
    #[serde(default)]
    children: Vec<Transaction>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    path: String,
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

fn bag(mut values: Vec<String>) -> Vec<String> {
    values.sort();
    values
}

fn all_bags(value: &Value, bags: &mut HashSet<Vec<String>>) {
    bags.insert(bag(leaves(value).into_iter().map(spelled).collect()));
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|it| it.values()));
    for value in inner {
        all_bags(value, bags);
    }
}

/// The values of each row that is at the top of its table, by the row's `#parent`.
fn gather(
    folder: &Folder,
    transaction: &Transaction,
    bags: Option<&HashSet<Vec<String>>>,
    keys: &mut Vec<String>,
) -> BTreeMap<String, Vec<String>> {
    let mut children: Vec<_> =
        transaction.children.iter().map(|child| gather(folder, child, bags, keys)).collect();
    // Such a row has one value of each of several lists.
    let bags = if transaction.parallel || transaction.path.contains("()") { None } else { bags };
    let lines = folder
        .run(&format!(
            "run p.ron --to - --format jsonl --table={}",
            shlex::try_quote(&transaction.name).unwrap()
        ))
        .ok()
        .out;
    let (mut by_parent, mut by_above) =
        (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for row in lines.lines().rev().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let meta = |path: &str| {
            transaction
                .fields
                .iter()
                .find(|it| it.path == path)
                .map_or("null".to_owned(), |it| row[&it.name].to_string())
        };
        let own_keys = transaction.fields.iter().filter(|it| it.path == "#key");
        keys.extend(own_keys.map(|it| spelled(&row[&it.name])));
        let cells = transaction
            .fields
            .iter()
            .filter(|it| !it.path.starts_with('#'))
            .map(|it| &row[&it.name]);
        let mut values: Vec<_> = cells.flat_map(leaves).map(spelled).collect();
        values.extend(
            children
                .iter_mut()
                .chain([&mut by_above])
                .filter_map(|rows| rows.remove(&meta("#id")))
                .flatten(),
        );
        assert!(
            bags.is_none_or(|bags| bags.contains(&bag(values.clone()))),
            "a row of {} mixes items: {row}\n{}\n{}",
            transaction.name,
            folder.read("in.json"),
            folder.read("p.ron")
        );
        let (rows, link) = if meta("#above") == "null" {
            (&mut by_parent, meta("#parent"))
        } else {
            (&mut by_above, meta("#above"))
        };
        rows.entry(link).or_default().extend(values);
    }
    assert!(
        children.iter().chain([&by_above]).all(BTreeMap::is_empty),
        "rows under {} have no parent",
        transaction.name
    );
    by_parent
}

/// The project with a table for each transaction, and the links that those need.
fn unfolded(project: &str) -> String {
    const CHILD_INDENT: usize = 20;
    let mut lines = Vec::new();
    for line in project.lines().filter(|line| line.trim() != "repeats_parent: true,") {
        lines.push(line);
        if line.trim() == "fields: [" {
            lines.push(r##"(name: "·id", path: "#id", type: Integer),"##);
            if line.len() - line.trim_start().len() >= CHILD_INDENT {
                lines.push(r##"(name: "·parent", path: "#parent", type: Integer),"##);
            }
        }
    }
    lines.join("\n")
}

/// The keys that lead to a value.
fn keys_in(value: &Value, keys: &mut Vec<String>) {
    for item in value.as_array().into_iter().flatten() {
        keys_in(item, keys);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        if !leaves(member).is_empty() {
            keys.push(key.clone());
        }
        keys_in(member, keys);
    }
}

/// What is left of `values` when each of `others` has taken one that is equal.
fn without(values: Vec<String>, others: &[String]) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for other in others {
        *counts.entry(other).or_default() += 1;
    }
    let mut left = Vec::new();
    for value in values {
        match counts.get_mut(&value) {
            Some(count @ 1..) => *count -= 1,
            _ => left.push(value),
        }
    }
    left
}

/// The keys that a path spells, bare or in quotes.
fn named_keys(transaction: &Transaction, named: &mut HashSet<String>) {
    for path in transaction.fields.iter().map(|it| &it.path).chain([&transaction.path]) {
        named.extend(path.split(|it| "/[]{}()|!".contains(it)).map(str::to_owned));
        for (start, _) in path.match_indices('"') {
            let mut strings =
                serde_json::Deserializer::from_str(&path[start..]).into_iter::<String>();
            named.extend(strings.next().and_then(Result::ok));
        }
    }
    for child in &transaction.children {
        named_keys(child, named);
    }
}

fn check(text: &str) {
    let folder = Folder::detected(text);
    folder.run("run p.ron").ok();
    folder.write("p.ron", unfolded(&folder.read("p.ron")));
    let documents = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
        .into_iter::<Value>();
    let documents: Value = documents.map(Result::unwrap).collect();
    let mut bags = HashSet::new();
    all_bags(&documents, &mut bags);
    let ron = folder.read("p.ron");
    let project: Project = ron::from_str(&ron).unwrap();
    // A cube repeats its labels, and has its positions in the order of its rows.
    if ron.contains("cube()") {
        return;
    }
    let (mut cells, mut key_cells, mut named) = (Vec::new(), Vec::new(), HashSet::new());
    for (at, transaction) in project.transactions.iter().enumerate() {
        let is_loose = at > 0 && ["/", "/."].contains(&&transaction.path[..]);
        let rows = gather(&folder, transaction, (!is_loose).then_some(&bags), &mut key_cells);
        cells.extend(rows.into_values().flatten());
        named_keys(transaction, &mut named);
    }
    let values: Vec<_> = leaves(&documents).into_iter().map(spelled).collect();
    assert_eq!(without(cells.clone(), &values), [""; 0], "invented\n{text}\n{ron}");
    // A header is in the paths of its columns.
    let mut lost = without(values, &cells);
    lost.retain(|value| !(ron.contains("header: ") && named.contains(value)));
    assert_eq!(lost, [""; 0], "lost\n{text}\n{ron}");

    // The keys in a Json cell, on the way down a tree or of a wrapper are in no path.
    if !["type: Json", "recurs: ", "unwrap()"].iter().any(|it| ron.contains(it)) {
        let mut keys = Vec::new();
        keys_in(&documents, &mut keys);
        let is_header =
            |key: &str| ron.lines().any(|it| it.contains("header: ") && it.contains(key));
        keys.retain(|key| !named.contains(key) && !is_header(key));
        assert_eq!(without(keys, &key_cells), [""; 0], "lost keys\n{text}\n{ron}");
    }
}

#[test]
fn random_documents() {
    for seed in seeds(120) {
        let rng = &mut Rng::with_seed(seed);
        let documents = generate::documents(rng);
        check(&generate::text(rng, &documents));
    }
}

/// The examples; and the files in the folder that `ROWSMITH_SAMPLES` names.
#[test]
fn sample_files() {
    let projects =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("projects")).unwrap();
    let folders = projects
        .map(|it| it.unwrap().path())
        .chain(std::env::var_os("ROWSMITH_SAMPLES").map(Into::into));
    let files =
        folders.flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|it| it.unwrap().path());
    let samples: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "json" || it == "jsonl"))
        .collect();
    assert!(samples.len() >= 4);
    for sample in samples {
        println!("{}", sample.display());
        check(&std::fs::read_to_string(sample).unwrap());
    }
}
