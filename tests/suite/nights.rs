//! Night after night, two jobs load lists that come and go into one target, with faults and kills.
//! After each night the target is what a simple model says, or the run failed and changed nothing.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::databases::Database;
use crate::generate::pick;
use crate::support::{files_in, seeds};

const NIGHTS: u32 = 10;

/// Each job's main list, a list in it, a list in that, and another list in the main one.
const JOBS: [[&str; 4]; 2] =
    [["orders", "lines", "serials", "notes"], ["returns", "parts", "marks", "reasons"]];

#[derive(Clone, Copy, PartialEq, Debug)]
enum Target {
    Folder,
    Sqlite,
    Postgres,
}

#[derive(Clone, Default)]
struct Model {
    /// Each job's records.
    records: [Vec<Value>; 2],
    /// The tables that each job has in the target.
    tables: [BTreeSet<String>; 2],
    /// Whether a merge made the job's main table, and without children, so with the Key as its
    /// primary key.
    is_keyed: [bool; 2],
}

/// The rows of each table, without their NULLs.
type Tables = BTreeMap<String, Vec<BTreeMap<String, String>>>;

/// Every value is another in each night and place, so a row under the wrong parent shows.
fn records(rng: &mut Rng, job: usize, night: u32) -> Vec<Value> {
    let [_, lines, serials, notes] = JOBS[job];
    // Now and then a job has a list with the name of the other job's.
    let notes = if rng.u32(..6) == 0 { JOBS[1 - job][3] } else { notes };
    let has = [rng.bool(), rng.bool(), rng.bool()];
    let list = |rng: &mut Rng, stem: &str| -> Vec<Value> {
        (0..rng.u32(..3)).map(|at| json!({"v": format!("{stem}.{at}")})).collect()
    };
    let mut keys = ["a", "b", "c", "d"];
    rng.shuffle(&mut keys);
    let mut records = Vec::new();
    for key in keys.into_iter().take(rng.usize(1..4)) {
        let stem = format!("{job}{key}{night}");
        let mut record = json!({"no": key, "v": stem, "night": night});
        if has[0] {
            let mut items = list(rng, &format!("{stem}l"));
            for item in items.iter_mut().filter(|_| has[1]) {
                item[serials] = list(rng, item["v"].as_str().unwrap()).into();
            }
            record[lines] = items.into();
        }
        if has[2] {
            record[notes] = list(rng, &format!("{stem}n")).into();
        }
        records.push(record);
    }
    records
}

/// Adds a line for each item, with its table and the values of the items above it.
fn facts_of(table: &str, items: &[Value], above: &str, facts: &mut Vec<(String, String)>) {
    for item in items {
        let own = format!("{above}/{}", item["v"].as_str().unwrap());
        for (key, inner) in item.as_object().unwrap() {
            facts_of(key, inner.as_array().map_or(&[], Vec::as_slice), &own, facts);
        }
        facts.push((table.to_owned(), own));
    }
}

impl Model {
    fn facts(&self) -> Vec<(String, String)> {
        let mut facts = Vec::new();
        for (names, records) in JOBS.iter().zip(&self.records) {
            facts_of(names[0], records, "", &mut facts);
        }
        facts.sort();
        facts
    }

    /// `None` if the run must be refused.
    fn after(&self, target: Target, job: usize, mode: &str, records: &[Value]) -> Option<Model> {
        let mut facts = Vec::new();
        facts_of(JOBS[job][0], records, "", &mut facts);
        let tables: BTreeSet<_> = facts.into_iter().map(|(table, _)| table).collect();
        let comes_again = |old: &Value| records.iter().any(|new| new["no"] == old["no"]);
        let repeats_key =
            mode == "append" && self.is_keyed[job] && self.records[job].iter().any(comes_again);
        if repeats_key || !tables.is_disjoint(&self.tables[1 - job]) {
            return None;
        }
        let mut model = self.clone();
        model.is_keyed[job] |= self.tables[job].is_empty() && mode == "merge" && tables.len() == 1;
        model.records[job].retain(|old| match mode {
            "replace" => false,
            "merge" => !comes_again(old),
            _ => true,
        });
        model.records[job].extend_from_slice(records);
        if target == Target::Folder {
            model.tables[job].clear();
        }
        model.tables[job].extend(tables);
        Some(model)
    }

    /// The same lines as `facts`, by following the links in `tables`.
    fn facts_in(&self, tables: &Tables) -> Vec<(String, String)> {
        let parent_of = |table: &str| {
            let owner = usize::from(self.tables[1].contains(table));
            match JOBS.iter().find_map(|names| names.iter().position(|name| *name == table)) {
                Some(0) => None,
                Some(2) => Some(JOBS[owner][1]),
                _ => Some(JOBS[owner][0]),
            }
        };
        let mut facts = Vec::new();
        for (name, row) in
            tables.iter().flat_map(|(name, rows)| rows.iter().map(move |row| (name, row)))
        {
            let (mut table, mut row, mut line) = (&name[..], row, format!("/{}", row["v"]));
            while let Some(parent) = parent_of(table) {
                let is_parent =
                    |other: &&BTreeMap<_, _>| other.get("_id") == Some(&row["_parent_id"]);
                let found: Vec<_> =
                    tables.get(parent).into_iter().flatten().filter(is_parent).collect();
                let [only] = found[..] else {
                    line.insert_str(0, "without one parent");
                    break;
                };
                (table, row, line) = (parent, only, format!("/{}{line}", only["v"]));
            }
            facts.push((name.clone(), line));
        }
        facts.sort();
        facts
    }
}

fn read(target: Target, db: &Database) -> Tables {
    let mut tables = Tables::new();
    match target {
        Target::Folder if db.folder.path("out").exists() => {
            for (file, bytes) in files_in(&db.folder.path("out")) {
                let rows = csv::Reader::from_reader(&bytes[..]).into_deserialize();
                tables.insert(file.replace(".csv", ""), rows.map(Result::unwrap).collect());
            }
        }
        Target::Sqlite if db.folder.path(db.target()).exists() => {
            let connection = rusqlite::Connection::open(db.folder.path(db.target())).unwrap();
            for name in JOBS.as_flattened() {
                let Ok(mut query) = connection.prepare(&format!("SELECT * FROM {name}")) else {
                    continue;
                };
                let cells = |row: &rusqlite::Row| {
                    let ids = ["_id", "_parent_id"]
                        .map(|id| Some((id.to_owned(), row.get::<_, i64>(id).ok()?.to_string())));
                    Ok(ids.into_iter().flatten().chain([("v".to_owned(), row.get("v")?)]).collect())
                };
                tables.insert(
                    (*name).to_owned(),
                    query.query_map([], cells).unwrap().map(Result::unwrap).collect(),
                );
            }
        }
        Target::Postgres => {
            let mut client = postgres::Client::connect(db.target(), postgres::NoTls).unwrap();
            // A killed run's last statement may still be under way.
            client
                .batch_execute("SELECT pg_advisory_lock(hashtext('rowsmith'), hashtext('public'))")
                .unwrap();
            for name in JOBS.as_flattened() {
                let Ok(answer) = client.simple_query(&format!("SELECT * FROM {name}")) else {
                    continue;
                };
                let rows = tables.entry((*name).to_owned()).or_default();
                for message in answer {
                    let postgres::SimpleQueryMessage::Row(row) = message else { continue };
                    let cell = |at: usize| {
                        Some((row.columns()[at].name().to_owned(), row.get(at)?.to_owned()))
                    };
                    rows.push((0..row.len()).filter_map(cell).collect());
                }
            }
        }
        Target::Folder | Target::Sqlite => {}
    }
    tables
}

/// The options for strace that kill a run at some step of writing to `target`.
fn kill(rng: &mut Rng, target: Target) -> String {
    let steps: &[(&str, u32)] = match target {
        Target::Folder => &[("rename", 8), ("rename", 5), ("fdatasync", 9), ("unlink", 1)],
        Target::Sqlite => &[("pwrite64", 20), ("fsync", 4), ("rename", 2), ("unlink", 1)],
        Target::Postgres => &[("sendto", 200)],
    };
    let (call, most) = pick(rng, steps);
    format!("-e trace={call} -e inject={call}:signal=KILL:when={}", rng.u32(1..=most))
}

/// Gives how many nights were loaded, refused and cut short.
fn nights(target: Target, seed: u64) -> [u32; 3] {
    let rng = &mut Rng::with_seed(seed);
    let db = Database::new(target == Target::Postgres, "[{}]");
    let (folder, to) = (&db.folder, if target == Target::Folder { "out" } else { db.target() });
    // A job is a project that adds what it meets, or `convert`, which has no Key to merge by.
    let is_project = [rng.bool(), rng.bool()];
    for [name, ..] in JOBS {
        let fields = r#"(name: "no", path: "no", key: true), (name: "v", path: "v"), (name: "night", path: "night", type: Integer)"#;
        let transaction = format!(r#"(name: "{name}", path: "/{name}[]", fields: [{fields}])"#);
        folder.write(
            &format!("{name}.ron"),
            format!("Project(version: 1, on_new_field: Add, transactions: [{transaction}])"),
        );
    }
    let (mut model, mut counts, mut log) =
        (Model::default(), [0; 3], format!("seed {seed}, {target:?}"));
    for night in 0..NIGHTS {
        let job = rng.usize(..2);
        let name = JOBS[job][0];
        let modes = if target == Target::Folder { 1 } else { 2 + usize::from(is_project[job]) };
        let mode = pick(rng, &["replace", "append", "merge"][..modes]);
        let mut records = records(rng, job, night);
        let mut expected = model.after(target, job, mode, &records);
        if is_project[job] && rng.u32(..8) == 0 {
            records.push(json!({"no": "z", "night": "not a number"}));
            expected = None;
        }
        let (input, json) = (format!("{name}-{night}.json"), json!({name: records}).to_string());
        let command =
            if is_project[job] { format!("run {name}.ron") } else { "convert".to_owned() };
        let line = format!("{command} {input} --to {to} --mode {mode}");
        let killing = (rng.u32(..3) == 0).then(|| kill(rng, target));
        log += &format!("\n{line} {killing:?}\n  {json}");

        let before = read(target, &db);
        folder.write(&input, json);
        let ran =
            killing.map_or_else(|| folder.run(&line), |killing| folder.run_traced(&killing, &line));
        let mut now = read(target, &db);
        let is_killed = ran.code == -1;
        if is_killed && target == Target::Folder {
            // Files may be missing until the next run, but the old and the new are never both there.
            let is_old = |(name, rows): (&String, _)| before.get(name) == Some(rows);
            let own: Vec<_> = now
                .iter()
                .filter(|(name, _)| !model.tables[1 - job].contains(*name))
                .map(is_old)
                .collect();
            assert!(own.iter().all(|is_old| *is_old == own[0]), "old and new are mixed\n{log}");
            folder
                .write("broken.json", "{")
                .run(&format!("run {name}.ron broken.json --to out --on-new-field fail"))
                .exits(1);
            now = read(target, &db);
        }
        match expected {
            _ if is_killed && now == before => counts[2] += 1,
            Some(next) => {
                assert!(is_killed || ran.code == 0, "{}\n{log}", ran.err);
                (model, counts[0]) = (next, counts[0] + 1);
            }
            None => {
                assert_eq!((ran.code, &now), (1, &before), "{log}");
                counts[1] += 1;
            }
        }
        assert_eq!(model.facts_in(&now), model.facts(), "{log}");
        assert!(now.keys().eq(model.tables[0].union(&model.tables[1])), "{now:?}\n{log}");
    }
    counts
}

fn many_nights(target: Target) {
    let mut totals = [0; 3];
    for seed in seeds(12) {
        for (total, count) in totals.iter_mut().zip(nights(target, seed)) {
            *total += count;
        }
    }
    assert!(totals.iter().all(|total| *total >= 3), "loaded, refused and cut short: {totals:?}");
}

#[test]
#[ignore = "needs strace"]
fn in_a_folder() {
    many_nights(Target::Folder);
}

#[test]
#[ignore = "needs strace"]
fn in_sqlite() {
    many_nights(Target::Sqlite);
}

#[test]
#[ignore = "needs strace and PostgreSQL"]
fn in_postgres() {
    many_nights(Target::Postgres);
}
