//! The PostgreSQL that `tests/run` starts, and the tests of what only it does.

use std::collections::BTreeMap;
use std::process::Command;

use super::support::{Database, NamedRow, System};
use crate::formats::AWKWARD;
use crate::support::Ran;

pub struct Postgres;

impl Postgres {
    /// Its URL, without a database.
    pub fn server() -> String {
        std::env::var("ROWSMITH_TEST_POSTGRES").expect("tests/run starts the server")
    }

    pub fn psql(url: &str, sql: &str) -> Ran {
        let mut psql = Command::new("psql");
        psql.args([url, "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql]).env("PGTZ", "UTC");
        psql.output().unwrap().into()
    }
}

impl System for Postgres {
    fn create(&self) -> String {
        let server = Postgres::server();
        let name = format!("t{}", fastrand::u64(..));
        Postgres::psql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}")).ok();
        format!("{server}/{name}")
    }

    fn query(&self, db: &Database, sql: &str) -> String {
        Postgres::psql(db.target(), sql).ok().out.trim_end().replace('\n', " ")
    }

    fn drop_table(&self, table: &str) -> String {
        format!("DROP TABLE {table} CASCADE")
    }

    fn read(&self, db: &Database, tables: &[&str]) -> BTreeMap<String, Vec<NamedRow>> {
        let mut client = postgres::Client::connect(db.target(), postgres::NoTls).unwrap();
        // A killed run's last statement may still be under way.
        let wait = "SELECT pg_advisory_lock(hashtext('rowsmith'), hashtext('public'))";
        client.batch_execute(wait).unwrap();
        let mut found = BTreeMap::new();
        for table in tables {
            let Ok(answer) = client.simple_query(&format!("SELECT * FROM {table}")) else {
                continue;
            };
            let named: &mut Vec<_> = found.entry((*table).to_owned()).or_default();
            for message in answer {
                let postgres::SimpleQueryMessage::Row(row) = message else { continue };
                let cell = |column: usize| {
                    Some((row.columns()[column].name().to_owned(), row.get(column)?.to_owned()))
                };
                named.push((0..row.len()).filter_map(cell).collect());
            }
        }
        found
    }

    fn writing_calls(&self) -> &'static [(&'static str, u32)] {
        &[("sendto", 200)]
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn gets_every_value_and_name() {
    let db = Database::on(&Postgres, AWKWARD);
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
    let db = Database::on(&Postgres, &long);
    db.load(&long, "").exits(1).says("record 1").says("--strip-nul");
    db.load(&long, "--strip-nul").ok();
    db.load(&long, "--strip-nul --mode append").ok();
    assert_eq!(db.query(r#"SELECT * FROM "in""#), "1|2|abcd 1|2|abcd");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tables_keep_their_types_grants_and_views() {
    let db = Database::on(&Postgres, r#"[{"d":1.5,"n":1,"s":"x","at":"2031-03-04T10:00:00"}]"#);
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
fn is_unchanged_by_a_kill_an_interrupt_or_a_dropped_connection() {
    let db = Database::on(&Postgres, r#"[{"no":1,"l":[{"q":2}]}]"#);
    db.folder.run(&db.line("")).ok();
    let half_way = || crate::files::half_way(&db.folder, &db.line("--mode replace -"));
    crate::files::interrupt(half_way()).exits(1);
    let mut killed = half_way();
    killed.kill().unwrap();
    killed.wait().unwrap();
    let cut_off = half_way();
    db.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowsmith'");
    Ran::from(cut_off.wait_with_output().unwrap()).exits(1);
    assert_eq!(db.query(r#"SELECT * FROM "in", l"#), "1|1|1|1|2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_variables_and_passwords() {
    let db = Database::on(&Postgres, "{\"n\":1}");
    let url = url::Url::parse(db.target()).unwrap();
    let port = url.port().unwrap().to_string();
    let ca = std::env::var("ROWSMITH_TEST_CA").unwrap();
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

#[test]
#[ignore = "needs PostgreSQL"]
fn columns_of_other_types_take_only_what_they_give_back() {
    let db = Database::on(&Postgres, r#"[{"v":"x"}]"#);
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
