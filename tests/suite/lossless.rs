//! An independent check of detection's promise: every value is in some cell, and every child row
//! is under its parent. It knows nothing of paths: the values of a row and of the rows linked to
//! it must be exactly those of one object or array in the input.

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
) -> BTreeMap<String, Vec<String>> {
    let mut children: Vec<_> =
        transaction.children.iter().map(|child| gather(folder, child, bags)).collect();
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

fn check(text: &str) {
    let folder = Folder::detected(text);
    let documents = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
        .into_iter::<Value>();
    let documents: Value = documents.map(Result::unwrap).collect();
    let mut bags = HashSet::new();
    all_bags(&documents, &mut bags);
    let ron = folder.read("p.ron");
    let project: Project = ron::from_str(&ron).unwrap();
    let mut cells = Vec::new();
    for (at, transaction) in project.transactions.iter().enumerate() {
        let is_loose = at > 0 && ["/", "/."].contains(&&transaction.path[..]);
        cells.extend(
            gather(&folder, transaction, (!is_loose).then_some(&bags)).into_values().flatten(),
        );
        // A first row that is a header is in the column names.
        cells.extend(
            transaction
                .fields
                .iter()
                .filter(|_| at == 0 && ron.contains("FirstRow"))
                .map(|it| it.name.clone()),
        );
    }
    assert_eq!(
        bag(cells),
        bag(leaves(&documents).into_iter().map(spelled).collect()),
        "{text}\n{ron}"
    );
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
