//! Random formulas on random rows, here and in PostgreSQL.

mod grammar;

use fastrand::Rng;
use postgres::{Client, NoTls, SimpleQueryMessage};
use serde_json::{Value, json};

use crate::databases::Postgres;
use crate::support::{Folder, seeds};

const FORMULAS: usize = 150;
const ROWS: usize = 12;

/// Each with its type here and there.
const COLUMNS: [(&str, &str, &str); 10] = [
    ("id", "Integer", "integer"),
    ("i", "Integer", "integer"),
    ("j", "Integer", "integer"),
    ("d", "Decimal", "numeric"),
    ("f", "Float", "float8"),
    ("s", "Text", "text"),
    ("u", "Text", "text"),
    ("b", "Boolean", "boolean"),
    ("dd", "Date", "date"),
    ("ts", "Timestamp", "timestamptz"),
];

/// NULL stands for an error, so a formula's own NULL is made text first.
const SETUP: &str = "SET timezone = 'UTC';
    CREATE FUNCTION attempt(formula text, wanted integer) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE result text;
    BEGIN
        EXECUTE 'SELECT ' || formula || ' FROM t WHERE id = ' || wanted INTO result;
        RETURN result;
    EXCEPTION WHEN data_exception THEN RETURN NULL;
    END $$";

fn random_row(rng: &mut Rng, id: usize) -> Value {
    let mut text = || -> String {
        (0..rng.usize(..8))
            .map(|_| rng.choice(Vec::from_iter("aabAB  éÅ1%_-".chars())).unwrap())
            .collect()
    };
    let (s, u) = (text(), text());
    let mut day = || {
        let first = jiff::civil::date(rng.i16(1998..2033), rng.i8(1..=12), 1);
        if rng.bool() {
            first.last_of_month()
        } else {
            first + jiff::Span::new().days(rng.i8(0..28))
        }
    };
    let (dd, ts) = (day(), day());
    let mut row = json!({
        "i": rng.i32(-4..9), "j": rng.i32(-30..30), "s": s, "u": u, "b": rng.bool(),
        "d": format!("{:.*}", rng.usize(..4), f64::from(rng.i32(1..9999) * [1, -1][rng.usize(..2)]) / 8.0 + 0.5),
        "f": f64::from(rng.i32(-999..999)) / 16.0, "dd": dd.to_string(),
        "ts": format!("{ts}T{:02}:{:02}:{:02}.{}Z", rng.u8(..24), rng.u8(..60), rng.u8(..60), rng.u8(..100)),
    });
    for value in row.as_object_mut().unwrap().values_mut() {
        if rng.usize(..9) == 0 {
            *value = Value::Null;
        }
    }
    let items = (0..rng.usize(..4))
        .map(|_| json!({"q": rng.choice([None, Some(1), Some(2), Some(7)]).unwrap()}));
    row["l"] = items.collect();
    row["id"] = id.into();
    row
}

fn here(rows: &Value, formulas: &[String]) -> Vec<Value> {
    let mut fields = Vec::new();
    for (name, ty, _) in COLUMNS {
        fields.push(format!("(name: \"{name}\", path: \"{name}\", type: {ty}, hidden: true)"));
    }
    for (number, formula) in formulas.iter().enumerate() {
        fields.push(format!("(name: \"r{number}\", formula: {formula:?}, on_misfit: Null)"));
    }
    let transaction = format!(
        r#"(name: "t", fields: [{}], children: [
        (name: "l", path: "l[]", hidden: true, fields: [(name: "q", path: "q", type: Integer)])])"#,
        fields.join(",\n")
    );
    let ran =
        Folder::mapped(&rows.to_string(), &transaction, "").run("run p.ron --to - --format jsonl");
    ran.ok().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn load(client: &mut Client, rows: &Value) {
    let columns = COLUMNS.map(|(name, _, ty)| format!("{name} {ty}")).join(", ");
    let sql = format!(
        "DROP TABLE IF EXISTS t, l;
        CREATE TABLE t AS SELECT * FROM json_to_recordset('{rows}') AS r({columns}, l json);
        CREATE TABLE l AS SELECT id AS parent, (item->>'q')::integer AS q FROM t, json_array_elements(t.l) item"
    );
    client.batch_execute(&sql).unwrap();
}

fn there(client: &mut Client, formula: &str) -> Vec<Option<String>> {
    let query = format!("SELECT attempt($f${formula}$f$, id) FROM t ORDER BY id");
    let answer = client.simple_query(&query).unwrap_or_else(|error| panic!("{formula}: {error:?}"));
    let mut results = Vec::new();
    for message in answer {
        if let SimpleQueryMessage::Row(row) = message {
            results.push(row.get(0).map(str::to_owned));
        }
    }
    results
}

#[test]
#[ignore = "needs PostgreSQL"]
fn random_formulas_give_what_postgres_gives() {
    // This locale orders text by code point, and knows the case of every letter.
    let (server, name) = (Postgres::server(), format!("t{}", fastrand::u64(..)));
    let create =
        format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8'");
    Postgres::psql(&format!("{server}/postgres"), &create).ok();
    let mut client = Client::connect(&format!("{server}/{name}"), NoTls).unwrap();
    client.batch_execute(SETUP).unwrap();
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let rows: Value = (0..ROWS).map(|id| random_row(rng, id)).collect();
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..FORMULAS).map(|_| grammar::formula(rng)).unzip();
        let results = here(&rows, &ours);
        load(&mut client, &rows);
        let mut differences = Vec::new();
        for (number, formula) in theirs.iter().enumerate() {
            let expected = there(&mut client, formula);
            let found = |row: usize| results[row][format!("r{number}")].as_str();
            if let Some(row) = (0..ROWS).find(|row| found(*row) != expected[*row].as_deref()) {
                let (here, there) = (found(row), &expected[row]);
                differences
                    .push(format!("{here:?}, not {there:?}: {} on {}", ours[number], rows[row]));
            }
        }
        differences.sort_by_key(String::len);
        assert!(differences.is_empty(), "seed {seed}\n{}", differences.join("\n"));
    }
}
