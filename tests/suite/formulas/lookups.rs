//! Tables of codes.

use super::table;
use crate::support::Folder;

fn looking_up(lookup: &str) -> Folder {
    let fields = r#"(name: "c", path: "c"), (name: "v", formula: "lookup('l', c)")"#;
    let lookups = format!("lookups: [(name: \"l\", {lookup})]");
    table(r#"[{"c":"NO"},{"c":null},{"c":"007"}]"#, fields, &lookups)
}

#[test]
fn a_missing_code_does_what_the_project_says() {
    let codes = r#"codes: {"NO": "Norway", "7": "seven"}"#;
    looking_up(codes).run("run p.ron").exits(1).says("007");
    for (missing, cell) in [("Null", ""), ("Keep", "007"), ("Use(\"other\")", "other")] {
        let tables = looking_up(&format!("{codes}, missing: {missing}")).tables_of("run p.ron", 0);
        assert_eq!(tables, format!("t:\nc,v\nNO,Norway\n,\n007,{cell}\n"));
    }
}

#[test]
fn a_file_gives_the_same_codes_however_it_was_saved() {
    for (name, settings, content) in [
        ("c.csv", "", "code,name\nNO,Norway\n007,Åland"),
        ("c.csv", "", "\u{feff}code,name,\r\n\"NO\",Norway,\r\n\r\n007,Åland,\r\n,,\r\n"),
        ("c.csv", r#"delimiter: ';', code: "B", value: "a""#, "a;b;c\nNorway;NO;1\nÅland;007;2\n"),
        ("c.csv", "", "code;name\nNO;Norway\n007;Åland\n"),
        ("c.tsv", "", "code\tname\nNO\tNorway\n007\tÅland\n"),
        ("c.json", "", r#"{"NO":"Norway","007":"Åland"}"#),
        (
            "c.json",
            r#"code: "k", value: "v""#,
            r#"[{"k":"NO","v":"Norway"},{"v":"Åland","k":"007"}]"#,
        ),
    ] {
        let folder = looking_up(&format!("file: \"{name}\", {settings}"));
        let tables = folder.write(name, content).tables_of("run p.ron", 0);
        assert_eq!(tables, "t:\nc,v\nNO,Norway\n,\n007,Åland\n", "{content}");
    }
}

#[test]
fn a_file_that_could_be_read_in_two_ways_is_refused() {
    for (content, words) in [
        ("code,name\nNO,Norway\nNO,Norge\n", "NO"),
        ("code,name\nNO,\"Norway\nSE,Sweden\n", "line 2: it has a quote"),
        ("code|name\nNO|Norway\n", "delimiter"),
        ("code,name,more\nNO,Norway,1\n", "`code` and `value`"),
        ("code,name\nKR,Korea, South\n", "line 2"),
    ] {
        looking_up(r#"file: "c.csv""#)
            .write("c.csv", content)
            .run("check p.ron")
            .exits(1)
            .says(words);
    }
}
