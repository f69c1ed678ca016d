//! Bad input gets a message with the place and the cause, and changes nothing.

use crate::support::{Folder, files_in};

const GOOD: &str = "{\"orders\": [\n  {\"qty\": 1},\n  {\"qty\": 2}\n]}";

#[track_caller]
fn fails(prepare: impl Fn(&Folder), words: &[&str]) {
    let folder = Folder::detected(GOOD);
    folder.run("run p.ron").ok();
    let before = (files_in(&folder.path("out")), folder.names("out"));
    prepare(&folder);
    for options in ["", "--chunk-bytes 5 --threads 3"] {
        let mut ran = folder.run(&format!("run p.ron {options}")).exits(1);
        for expected in words {
            ran = ran.says(expected);
        }
        assert_eq!((files_in(&folder.path("out")), folder.names("out")), before);
    }
}

#[track_caller]
fn refuses(json: impl AsRef<[u8]>, words: &[&str]) {
    fails(|folder| _ = folder.write("in.json", &json), words);
}

#[test]
fn a_missing_file() {
    fails(
        |it| std::fs::rename(it.path("in.json"), it.path("in.jsn")).unwrap(),
        &["cannot read in.json", "did you mean in.jsn?"],
    );
    Folder::new().run("convert '*.json' --to out").exits(1).says("no file matches *.json");
}

#[test]
fn a_value_that_does_not_fit() {
    refuses(
        GOOD.replace("2}", "2.75}"),
        &[
            "in.json:3:11",
            "2.75 does not fit the Integer field `qty` of `orders`",
            "fraction",
            "record 2",
        ],
    );
    refuses(GOOD.replace("2}", "{\"n\":1}}"), &["in.json:3:11", "it is an object"]);
}

#[test]
fn broken_json() {
    refuses("{\"orders\": [\n  {\"qty\": 1},\n  {\"qty\": 2\n", &["in.json:3:12", "cut off"]);
    refuses(GOOD.replace("2}", "2},"), &["in.json:3:13", "trailing comma"]);
    refuses(GOOD.replace("},", "}"), &["in.json:3:3", "expected `,` or `]`"]);
    refuses(GOOD.replace("1}", "01}"), &["in.json:2:11", "leading zeros"]);
    refuses("{\"orders\": [{\"é\": 'x'}]}", &["in.json:1:19", "double quotes"]);
    refuses("{\"orders\": [] // none\n}", &["in.json:1:15", "no comments"]);
    refuses("{\"orders\": [{\"qty\": None}]}", &["Python"]);
    refuses(b"{\"orders\": [{\"s\": \"cr\xe8me\"}]}", &["in.json:1:22", "not UTF-8", "--encoding"]);
    refuses("<!DOCTYPE html><html>Bad gateway</html>", &["in.json:1:1", "HTML"]);
    refuses(" \n", &["in.json", "empty"]);
}

#[test]
fn a_cut_line_of_json_lines_is_blamed_on_its_own_line() {
    Folder::with("{\"a\":1}\n{\"a\":\n{\"a\":3}\n{\"a\":4}\n")
        .run("convert in.json --to out")
        .exits(1)
        .says("in.json:2:6")
        .says("cut off");
}

#[test]
fn a_bad_project() {
    let edit = |old: &'static str, new: &'static str| {
        move |folder: &Folder| _ = folder.replace("p.ron", old, new)
    };
    fails(
        edit("path: \"qty\"", "path: \"qty[0]\""),
        &["p.ron:9:", "bad path `qty[0]` at character 5", "positions count from 1"],
    );
    fails(
        edit("type: Integer", "tpye: Integer"),
        &["p.ron:9:44", "unknown key `tpye`", "did you mean `type`?"],
    );
    fails(edit("Integer", "Intger"), &["p.ron:9:50", "did you mean `Integer`?"]);
    fails(
        edit("path: \"qty\"", "path: \"../qty\""),
        &["p.ron:9:", "field `qty` of `orders`", "above the top"],
    );
    fails(
        edit("version: 1,", "version: 2, wings: true,"),
        &["p.ron:2:5", "version 2", "newer Rowsmith"],
    );
    fails(
        edit("/orders[]", "/ordres[]"),
        &["no document contains the entry point", "did you mean `/orders[]`?"],
    );
}

#[test]
fn check_reads_no_data() {
    let folder = Folder::detected(GOOD);
    std::fs::remove_file(folder.path("in.json")).unwrap();
    folder.run("check p.ron").ok().says("1 transaction, 1 field");
    folder
        .replace("p.ron", "type: Integer", "type: Date, format: \"%H\"")
        .run("check p.ron")
        .exits(1)
        .says("format `%H`");
}

#[test]
fn wrong_usage() {
    let folder = Folder::with(r#"[{"a":[1]}]"#);
    folder.run("convert in.json").exits(2).says("--to");
    folder.run("convert in.json --to a.csv").exits(2).says("2 tables");
    folder.run("convert in.json --to out --mode append").exits(2).says("for databases");
    folder.run("convert in.json --to out --table b").exits(2).says("no table `b`");
    assert_eq!(folder.names(""), ["in.json"]);
}

#[test]
fn limits_are_refused_by_name() {
    let nested =
        |depth: usize| Folder::with(format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth)));
    assert!(nested(512).tables_of("convert in.json --to out", 0).ends_with("\n1\n"));
    nested(513).run("convert in.json --to out").exits(1).says("limit of 512 levels");
    Folder::with("[".repeat(1 << 20))
        .run("convert in.json --to out")
        .exits(1)
        .says("limit of 512 levels");
    let record = |count: usize, value: &dyn Fn(usize) -> String| {
        let letters = |number: usize| {
            number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>()
        };
        format!(
            "[{{{}}}]",
            (0..count)
                .map(|at| format!("\"{}\":{}", letters(at), value(at)))
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    // Plain values among the members keep the keys from being taken for data.
    let pair = |at: usize| {
        if at.is_multiple_of(2) { "1".to_owned() } else { r#"{"x":1,"y":2}"#.to_owned() }
    };
    Folder::with(record(10_700, &pair)).run("detect in.json").exits(1).says("limit of 16,000");
    Folder::with(record(4004, &|at| if at.is_multiple_of(2) { "1" } else { "[\"a\"]" }.to_owned()))
        .run("detect in.json")
        .exits(1)
        .says("limit of 2,000");
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_among_many_is_an_error() {
    let folder = Folder::new();
    folder.write("in/a.json", "{\"a\":1}");
    std::os::unix::fs::symlink("nowhere", folder.path("in/b.json")).unwrap();
    folder.run("convert in --to out").exits(1).says("cannot read in/b.json");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with("{\"a\":\"some text\"}\n".repeat(100_000));
    let mut child = folder.command("convert in.json --to -").spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(crate::support::Ran::from(child.wait_with_output().unwrap()).ok().err, "");
}

#[test]
fn a_misfit_in_a_late_absolute_field_is_found_where_it_is() {
    let transactions =
        r#"(name: "t", path: "/d", fields: [(name: "m", path: "/m", type: Integer)])"#;
    let folder = Folder::mapped("{\"d\":[{},\n{},{}],\n\"m\":\"x\"}", transactions, "");
    for options in ["", "--chunk-bytes 6"] {
        folder.run(&format!("run p.ron {options}")).exits(1).says("in.json:3:5");
    }
}

#[test]
fn a_pattern_that_matches_nothing_is_named() {
    Folder::with(GOOD).run("detect in.json --include qty").exits(1).says("matches nothing");
    Folder::with(GOOD)
        .run("detect in.json --exclude orders/qyt")
        .ok()
        .says("`orders/qyt` matches nothing");
}

#[test]
fn members_that_are_too_many_for_columns_are_not_silently_made_rows() {
    let members: Vec<_> = (0..16_001).map(|at| format!("\"k{at}\":1")).collect();
    let folder = Folder::with(format!("[{{\"id\":1,\"m\":{{{}}}}}]", members.join(",")));
    folder.run("detect in.json --not-keyed m").exits(1).says("limit of 16,000");
}

#[test]
fn yaml_and_templates_in_other_encodings_are_read_or_explained() {
    let folder = Folder::with(r#"[{"n":1}]"#);
    folder
        .write("a.yaml", b"n: 1\nname: Zo\xeb\n")
        .run("convert a.yaml --to -")
        .exits(1)
        .says("line 2")
        .says("--encoding");
    let wide: Vec<_> =
        "\u{feff}{\"n\":\"text\"}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let detected = folder.write("t.json", wide).run("detect in.json --template t.json").ok();
    assert!(detected.out.contains("type: Text"), "{}", detected.out);
}

#[test]
fn a_flat_table_always_has_a_column() {
    let json = r#"[{"l":[]},{"l":[{}]}]"#;
    assert_eq!(crate::support::converted(json, "--arrays rows"), "in:\n_id\n1\n2\n");
    let bare = r#"(name: "t", fields: [], children: [(name: "l", path: "l[]", repeats_parent: true, fields: [])])"#;
    Folder::mapped(json, bare, "").run("run p.ron").exits(1).says("it has no fields");
}

#[test]
fn a_caller_can_tell_the_kinds_of_error_apart() {
    use rowsmith::{Control, ErrorKind, Project};
    let folder = Folder::detected(GOOD);
    let kind = |control: &Control| {
        let project = Project::load(folder.path("p.ron")).unwrap();
        project.run(control).err().map(|error| error.kind())
    };
    let cancelled = Control::default();
    cancelled.cancel();
    assert_eq!(kind(&cancelled), Some(ErrorKind::Cancelled));
    folder.write("in.json", "{");
    assert_eq!(kind(&Control::default()), Some(ErrorKind::Failed));
    folder.replace("p.ron", "to: \"out\"", "to: \"out.xls\"");
    assert_eq!(kind(&Control::default()), Some(ErrorKind::Usage));
}
