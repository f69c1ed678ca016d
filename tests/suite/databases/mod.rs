//! Loading into SQLite, and into the PostgreSQL that `tests/run` starts.

use std::process::Command;

use crate::formats::AWKWARD;
use crate::support::{Folder, Ran};

/// A folder with a project, and an empty database.
pub struct Database {
    pub folder: Folder,
    /// The URL, for PostgreSQL.
    pub url: Option<String>,
}

pub fn psql(url: &str, sql: &str) -> String {
    Ran::from(
        Command::new("psql")
            .args([url, "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql])
            .env("PGTZ", "UTC")
            .output()
            .unwrap(),
    )
    .ok()
    .out
}

impl Database {
    pub fn new(on_server: bool, sample: &str) -> Database {
        let url = on_server.then(|| {
            let (server, name) = (
                std::env::var("ROWSMITH_TEST_POSTGRES").expect("tests/run starts the server"),
                format!("t{}", fastrand::u64(..)),
            );
            psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
            format!("{server}/{name}")
        });
        Database { folder: Folder::detected(sample), url }
    }

    pub fn target(&self) -> &str {
        self.url.as_deref().unwrap_or("a.sqlite")
    }

    pub fn line(&self, options: &str) -> String {
        format!("run p.ron --to {} {options}", self.target())
    }

    pub fn load(&self, json: &str, options: &str) -> Ran {
        self.folder.write("in.json", json).run(&self.line(options))
    }

    pub fn convert(&self, json: &str, options: &str) -> Ran {
        self.folder.write("in.json", json);
        self.folder.run(&format!("convert in.json --to {} {options}", self.target()))
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        if let Some(url) = &self.url {
            return psql(url, sql).trim_end().replace('\n', " ");
        }
        let connection = rusqlite::Connection::open(self.folder.path("a.sqlite")).unwrap();
        // As in SQLite's own shell.
        connection.pragma_update(None, "foreign_keys", false).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        let columns = statement.column_count();
        let cell = |value: rusqlite::types::Value| match value {
            rusqlite::types::Value::Integer(number) => number.to_string(),
            rusqlite::types::Value::Real(number) => number.to_string(),
            rusqlite::types::Value::Text(text) => text,
            _ => String::new(),
        };
        let rows = statement.query_map([], |row| {
            Ok((0..columns).map(|at| cell(row.get(at).unwrap())).collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect::<Vec<_>>().join(" ")
    }

    fn joined(&self) -> String {
        self.query(r#"SELECT o."no", l.q, s.value FROM "in" o LEFT JOIN l ON l._parent_id = o._id LEFT JOIN s ON s._parent_id = l._id ORDER BY 1, 2, 3"#)
    }
}

const FIRST: &str =
    r#"[{"no":"A","l":[{"q":1,"s":["a"]},{"q":2}]},{"no":"B","l":[{"q":3,"s":["b"]}]}]"#;

fn modes(on_server: bool) {
    let db = Database::new(on_server, FIRST);
    db.load(FIRST, "").ok();
    db.load(FIRST, "").exits(1).says("has rows").says("--mode");
    db.load(r#"[{"no":"C","l":[{"q":4,"s":["c"]}]}]"#, "--mode append").ok();
    let appended = "A|1|a A|2| B|3|b C|4|c";
    assert_eq!(db.joined(), appended);
    db.load(FIRST, "--mode merge").exits(1).says("no Key");
    db.folder.replace("p.ron", "\"no\", type: Text", "\"no\", type: Text, key: true");
    db.load(r#"[{"no":"A"},{"no":null}]"#, "--mode merge").exits(1).says("a Key needs a value");
    db.load(r#"[{"no":"Z"},{"no":"Y","l":[{"q":0.5}]}]"#, "--mode replace").exits(1);
    db.load("[]", "--mode replace").exits(1).says("--allow-empty");
    assert_eq!(db.joined(), appended);
    db.load(
        r#"[{"no":"A","l":[{"q":5,"s":["lost"]}]},{"no":"D"},{"no":"A","l":[{"q":6,"s":["e"]}]}]"#,
        "--mode merge",
    )
    .ok()
    .says("1 record had a key that came again");
    assert_eq!(
        (&db.joined()[..], &db.query("SELECT count(*) FROM s")[..]),
        ("A|6|e B|3|b C|4|c D||", "3")
    );
    db.load(r#"[{"no":"E","new":"x"}]"#, "--mode replace --on-new-field add").ok();
    db.load(r#"[{"no":"F"}]"#, "--mode append").ok();
    assert_eq!(db.query(r#"SELECT * FROM "in" ORDER BY 1"#), "1|E|x 2|F|");
}

fn trees_merge_whole(on_server: bool) {
    let tree = r#"[{"no":"A","k":[{"no":"x","k":[{"no":"y"}]}]},{"no":"B","k":[{"no":"A"}]}]"#;
    let db = Database::new(on_server, tree);
    db.folder.replace("p.ron", "\"no\", type: Text", "\"no\", type: Text, key: true");
    db.load(tree, "--mode merge").ok();
    db.load(r#"[{"no":"A","k":[{"no":"z"}]}]"#, "--mode merge").ok();
    assert_eq!(db.query(r#"SELECT n."no", coalesce(up."no", '') FROM "in" n LEFT JOIN "in" up ON up._id = n._parent_id ORDER BY n._id"#), "B| A|B A| z|A");
}

fn runs_at_once_keep_their_links(on_server: bool) {
    let db = Database::new(on_server, FIRST);
    let start = |number: u32| {
        let json = format!(r#"{{"no":"{number}","l":[{{"q":{number}}}]}}"#).repeat(300);
        db.folder
            .write(&format!("{number}.json"), json)
            .command(&db.line(&format!("--mode append {number}.json")))
            .spawn()
            .unwrap()
    };
    (0..4)
        .map(start)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|child| drop(Ran::from(child.wait_with_output().unwrap()).ok()));
    assert_eq!(db.query(r#"SELECT count(*) FROM "in" o JOIN l ON l._parent_id = o._id AND CAST(l.q AS TEXT) = o."no""#), "1200");
}

#[test]
fn sqlite_modes() {
    modes(false);
    trees_merge_whole(false);
    other_tables_keep_their_links(false);
    runs_at_once_keep_their_links(false);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_modes() {
    modes(true);
    trees_merge_whole(true);
    other_tables_keep_their_links(true);
    runs_at_once_keep_their_links(true);
}

#[test]
fn sqlite_keys_and_existing_columns() {
    let db = Database::new(false, r#"[{"zip":"1","l":[1]}]"#);
    db.query(r#"CREATE TABLE "in" (_id INTEGER, ZIP NUMERIC)"#);
    db.load(r#"[{"zip":"00417"}]"#, "").exits(1).says("in.json:1:9").says("ALTER TABLE");
    db.load(r#"[{"zip":"417"}]"#, "").ok();
    assert_eq!(
        db.query("SELECT name FROM pragma_table_info('l') WHERE pk > 0"),
        "_parent_id _index"
    );
}

#[test]
fn ddl_in_every_dialect() {
    let folder = Folder::detected(r#"[{"a]`\"":1.5,"l":[{"on":"2031-03-04"}]}]"#);
    let ddl = |dialect: &str| folder.run(&format!("ddl p.ron --dialect {dialect}")).ok().out;
    rusqlite::Connection::open_in_memory().unwrap().execute_batch(&ddl("sqlite")).unwrap();
    assert!(ddl("postgres").contains(r#"FOREIGN KEY ("_parent_id") REFERENCES "in" ("_id")"#));
    assert!(
        ddl("sqlserver").contains("[a]]`\"] DECIMAL(18, 4)")
            && ddl("mysql").contains("`a]``\"` DECIMAL(18, 4)")
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_gets_every_value_and_name() {
    let db = Database::new(true, AWKWARD);
    db.load(AWKWARD, "--schema 'my \"schema'").ok();
    let first = "1|1|123456789012345678901234567891|4400112233.123456789|3e-07|t|00912|1880-01-01|10:20:30.5|2031-03-04 10:00:00|2031-03-04 04:30:00+00|=1+1\t\\ |7001002003004005006";
    let second = "2|2|9223372036854775809|0.10|NaN|f||2031-03-04||2031-03-04 10:00:00.123456|2031-03-04 10:00:00+00|12E4567|5";
    assert_eq!(
        db.query(r#"SELECT * FROM "my ""schema"."in" ORDER BY "select", "a""; drop table x; --""#),
        format!("{first} {second}")
    );
    assert_eq!(db.query(r#"SELECT contype FROM pg_constraint WHERE conrelid = '"my ""schema".l'::regclass AND contype <> 'n' ORDER BY 1"#), "f p");
    db.query(&db.folder.run("ddl p.ron --dialect postgres").ok().out);
    db.load(AWKWARD, "").ok();

    let long = format!(r#"[{{"{0}1":1,"{0}2":2,"s":"ab\u0000cd"}}]"#, "é".repeat(40));
    let db = Database::new(true, &long);
    db.load(&long, "").exits(1).says("record 1").says("--strip-nul");
    db.load(&long, "--strip-nul").ok();
    db.load(&long, "--strip-nul --mode append").ok();
    assert_eq!(db.query(r#"SELECT * FROM "in""#), "1|2|abcd 1|2|abcd");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_tables_keep_their_types_grants_and_views() {
    let db = Database::new(true, r#"[{"d":1.5,"n":1,"s":"x","at":"2031-03-04T10:00:00"}]"#);
    db.query(r#"CREATE TABLE "in" (d numeric(5,2), n smallint, s varchar(3), at timestamp(0), mine int DEFAULT 9); CREATE VIEW v AS SELECT d, mine FROM "in"; GRANT SELECT ON "in" TO PUBLIC"#);
    for (json, widened) in [
        (r#"{"d":1.555}"#, "\"d\" TYPE numeric"),
        (r#"{"n":40000}"#, "\"n\" TYPE bigint"),
        (r#"{"s":"abc "}"#, "\"s\" TYPE text"),
        (r#"{"at":"2031-03-04T10:00:00.5"}"#, "\"at\" TYPE timestamp"),
    ] {
        db.load(json, "--mode replace")
            .exits(1)
            .says("in.json:1:")
            .says(&format!("ALTER TABLE \"public\".\"in\" ALTER COLUMN {widened}"));
    }
    db.load(r#"{"d":1.50,"n":29.00}"#, "--mode replace").ok();
    assert_eq!(
        db.query(r#"SELECT *, has_table_privilege('public', '"in"', 'SELECT') FROM v"#),
        "1.50|9|t"
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_is_unchanged_by_a_kill_an_interrupt_or_a_dropped_connection() {
    let db = Database::new(true, r#"[{"no":1,"l":[{"q":2}]}]"#);
    db.folder.run(&db.line("")).ok();
    let half_way = || crate::files::half_way(&db.folder, &db.line("--mode replace -"));
    crate::files::interrupt(half_way()).exits(1);
    let mut killed = half_way();
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let cut_off = half_way();
    db.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowsmith'");
    Ran::from(cut_off.wait_with_output().unwrap()).exits(1);
    assert_eq!(db.query(r#"SELECT * FROM "in", l"#), "1|1|1|1|2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_tls_variables_and_passwords() {
    let db = Database::new(true, "{\"n\":1}");
    let url = url::Url::parse(db.url.as_ref().unwrap()).unwrap();
    let (port, ca) = (url.port().unwrap().to_string(), std::env::var("ROWSMITH_TEST_CA").unwrap());
    let variables = [
        ("PGHOST", "localhost"),
        ("PGPORT", &port),
        ("PGUSER", url.username()),
        ("PGDATABASE", &url.path()[1..]),
        ("PGSSLMODE", "verify-full"),
    ];
    let run = |more: &[(&str, &str)]| {
        Ran::from(
            db.folder
                .command("run p.ron --to postgres://")
                .envs(variables)
                .envs(more.iter().copied())
                .output()
                .unwrap(),
        )
    };
    run(&[("PGPASSWORD", url.password().unwrap())]).exits(1).says("certificate");
    assert!(
        !run(&[("PGPASSWORD", "wrong-one"), ("PGSSLROOTCERT", &ca)])
            .exits(1)
            .says("password authentication failed")
            .err
            .contains("wrong-one")
    );
    run(&[("PGPASSWORD", url.password().unwrap()), ("PGSSLROOTCERT", &ca)]).ok();
    let ran = db.folder.run(&db.line("--mode append --report r.json")).ok();
    assert!(!(ran.err + &db.folder.read("r.json")).contains(url.password().unwrap()));
}

fn other_tables_keep_their_links(on_server: bool) {
    let db = Database::new(on_server, FIRST);
    db.load(FIRST, "").ok();
    db.load(FIRST, "--mode replace --table in").exits(1).says("is not part of this run");
    db.load(FIRST, "--mode replace --table s").exits(1).says("without its parent");
    db.query(r#"CREATE TABLE notes (o bigint REFERENCES "in" ON DELETE CASCADE)"#);
    db.query("INSERT INTO notes VALUES (1)");
    db.load(FIRST, "--mode replace").exits(1).says("notes");
    ["in", "l", "s"].iter().for_each(|table| {
        _ = db.query(&format!(r#"ALTER TABLE "{table}" RENAME TO "old {table}""#))
    });
    db.load(FIRST, "").ok();
}

#[test]
fn sqlite_merges_keys_by_value_and_keeps_booleans_in_text_columns() {
    let db = Database::new(false, r#"[{"k":1.5,"b":true}]"#);
    db.folder.replace("p.ron", "type: Decimal", "type: Decimal, key: true");
    db.query(r#"CREATE TABLE "in" (k TEXT, b TEXT)"#);
    db.load(r#"[{"k":1.5,"b":false},{"k":1.50,"b":true}]"#, "--mode merge").ok();
    assert_eq!(db.query(r#"SELECT * FROM "in""#), "1.5|true");
}

#[test]
fn sqlite_decimals_are_numbers_unless_a_float_would_change_one() {
    let prices = r#"[{"p":9.50},{"p":100.00}]"#;
    let long = r#"[{"p":0.12345678901234567891}]"#;
    let db = Database::new(false, prices);
    db.load(prices, "").ok();
    assert_eq!(db.query(r#"SELECT max(p), sum(p) FROM "in""#), "100|109.5");
    db.load(long, "--mode append")
        .exits(1)
        .says("in.json:1:7")
        .says("`exact: true`")
        .says("ALTER TABLE");
    db.query(r#"DROP TABLE "in""#);
    db.load(long, "").exits(1).says("`exact: true`");
    db.folder.run("refresh p.ron --apply").ok();
    db.load(long, "").ok();
    // A text column keeps getting the source's text, whatever the field says.
    db.folder.replace("p.ron", ", exact: true", "");
    db.load(prices, "--mode append").ok();
    assert_eq!(db.query(r#"SELECT p FROM "in""#), "0.12345678901234567891 9.50 100.00");

    let db = Database::new(false, long);
    db.load(long, "").ok();
    assert_eq!(db.query(r#"SELECT p FROM "in""#), "0.12345678901234567891");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_columns_of_other_types_take_only_what_they_give_back() {
    let db = Database::new(true, r#"[{"v":"x"}]"#);
    db.query("CREATE TYPE size AS ENUM ('S'); CREATE DOMAIN code AS char(3); CREATE DOMAIN own_code AS code");
    let cases = [
        ("bytea", Some(r"\x00ff"), r"a\\b"),
        ("inet", Some("10.0.0.1/8"), "010.0.0.1"),
        ("inet", Some("2001:db8::1"), "10.0.0.1/32"),
        ("interval", None, "1 2:03"),
        ("jsonb", Some(r#"{"a": [1.50, "\\"]}"#), r#"{"a":1,"a":2}"#),
        ("uuid", Some("0a1b2c3d-0000-4000-8000-00000000000f"), "0a1b2c3d00004000800000000000000f"),
        ("own_code", Some("abc"), "ab "),
        ("integer[]", None, "{01}"),
        ("size", Some("S"), "XL"),
    ];
    for (ty, kept, changed) in cases {
        db.query(&format!(r#"DROP TABLE IF EXISTS "in"; CREATE TABLE "in" (v {ty})"#));
        let load = |text: &str| db.load(&serde_json::json!([{"v": text}]).to_string(), "");
        load(changed).exits(1).says(if ty == "size" { "XL" } else { "would change or refuse" });
        if let Some(text) = kept {
            load(text).ok();
            assert_eq!(db.query(r#"SELECT v FROM "in""#), text);
        }
    }
}
