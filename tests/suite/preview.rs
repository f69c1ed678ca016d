//! The preview has the run's rows, ids and exit status.

use crate::support::Folder;

const FIELDS: &str = r##"(name: "id", path: "#id", type: Integer), (name: "n", path: "n", type: Decimal, digits: (3, 1))"##;

/// The cells of the table that a preview drew, as CSV.
fn cells(drawn: &str) -> String {
    let lines = drawn.lines().filter(|line| line.starts_with('│'));
    let cells =
        |line: &str| line.trim_matches('│').split('┆').map(str::trim).collect::<Vec<_>>().join(",");
    lines.map(|line| cells(line) + "\n").collect()
}

fn folder(json: &str, more: &str, settings: &str) -> Folder {
    Folder::mapped(json, &format!(r#"(name: "t", fields: [{FIELDS}], {more})"#), settings)
}

#[test]
fn it_fails_where_the_run_does() {
    let hoisted = r#"hoisted: [(path: "l[]", count: 1)]"#;
    for (json, more, settings, words) in [
        (r#"[{"n":1,"l":[null,2]}]"#, hoisted, "", "has 2 items, but only 1 hoisted"),
        (r#"[{"n":1.25}]"#, "", "", "raise the field's `digits`"),
        (r#"[{"n":1,"new":2}]"#, "", "on_new_field: Fail", "nothing in the project reads"),
        (r#"[{"n":"x"},{"n":"y"}]"#, "", "on_error: Reject, max_rejects: 1", "`max_rejects`"),
    ] {
        let folder = folder(json, more, settings);
        folder.replace("p.ron", r#"to: "out""#, r#"to: "out", format: Parquet"#);
        let preview = folder.run("preview p.ron").exits(1).says(words);
        assert_eq!(preview.err, folder.run("run p.ron").exits(1).err);
    }
}

#[test]
fn it_has_the_rows_and_ids_of_the_run() {
    for (json, settings, status) in [
        (r#"[{"n":1.25}]"#, "", 0),
        (r#"[{"n":1},{"n":"x"},{"n":3}]"#, "on_error: Reject", 3),
        (r#"[{"n":1,"new":2}]"#, "", 3),
        (r#"[{"n":1,"new":2}]"#, "on_new_field: Add", 0),
    ] {
        let folder = folder(json, "", settings);
        let preview = folder.run("preview p.ron").exits(status);
        assert_eq!(folder.names(""), ["in.json", "p.ron"]);
        assert_eq!(cells(&preview.out), folder.run("run p.ron --to -").exits(status).out, "{json}");
    }
}
