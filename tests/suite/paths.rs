//! The path language, the types, and what counts as left behind.

use crate::support::{Folder, converted, fields, types};

/// The rows, without the header, of one transaction with these field paths.
#[track_caller]
fn read(json: &str, entry: &str, paths: &[&str]) -> String {
    let folder = Folder::mapped(
        json,
        &format!("(name: \"t\", path: {entry:?}, {})", fields(paths)),
        "on_new_field: Ignore",
    );
    folder.tables_of("run p.ron", 0).splitn(3, '\n').nth(2).unwrap().to_owned()
}

#[test]
fn keys_positions_and_filters() {
    let json = r#"{"a.b":1,"in/out":{"n":2},"l":[{"k":"x","t":{"r":0},"v":3},{"k":"y","t":{"r":2.50},"v":4}]}"#;
    let paths = [
        "a.b",
        "\"in/out\"/n",
        "l[]/v",
        "l[2]/v",
        "l[k='y']/v",
        "l[t/r!=0]/v",
        "l[t/r=2.5]/k",
        "l[3]/v",
        "l[k=null]/v",
    ];
    assert_eq!(read(json, "/", &paths), "1,2,3,4,4,4,y,,\n");
    assert_eq!(read(json, "/l[k!='x']", &["v", "#index"]), "4,2\n");
}

#[test]
fn a_renamed_key_is_read_under_either_name() {
    let json = r#"[{"old":1},{"new":2},{"old":null,"new":3},{"in":{"new":4}}]"#;
    assert_eq!(read(json, "/", &["old|new", "(old|in/new)"]), "1,1\n2,\n3,\n,4\n");
    assert_eq!(read(r#"{"b":[1]} {"a":[2]}"#, "/a|b", &["."]), "1\n2\n");
}

#[test]
fn functions() {
    let json = r#"[{"t":["a",null,"b"],"p":"{\"id\": [7, 8]}"},{"t":[]},{}]"#;
    assert_eq!(
        read(json, "/", &["t[]/join('|')", "t[]/count()", "p/json()/id[2]"]),
        "a||b,3,8\n\"\",0,\n,,\n"
    );
}

#[test]
fn what_the_run_knows_about_a_row() {
    let json = r#"{"u":{"k1":{"l":[5,6]},"k2":{"l":7}}} {"u":{"k3":{"l":[8]}}}"#;
    let child = fields(&["#id", "#parent", "#index", "../#key", "#document", "#source", "."]);
    let transactions = format!(
        r##"(name: "u", path: "/u{{}}", fields: [(name: "SYS.INPUTFILE", path: "x")], children: [(name: "l", path: "l[]", {child})])"##
    );
    let expected = "l:\na,b,c,d,e,f,g\n1,1,1,k1,1,in.json,5\n2,1,2,k1,1,in.json,6\n3,2,1,k2,1,in.json,7\n4,3,1,k3,2,in.json,8\nu:\nSYS.INPUTFILE\nin.json\nin.json\nin.json\n";
    assert_eq!(Folder::mapped(json, &transactions, "").tables_of("run p.ron", 0), expected);
}

#[test]
fn absolute_fields_may_come_after_the_records_even_on_standard_input() {
    let json = r#"{"r":[{"n":1},{"n":2}],"on":"mon"}{"on":"tue","r":[{"n":3}]}"#;
    let folder = Folder::mapped(
        json,
        r#"(name: "r", path: "/r", fields: [(name: "n", path: "n"), (name: "on", path: "on", relative: false)])"#,
        "",
    );
    assert_eq!(folder.tables_of("run p.ron", 0), "r:\nn,on\n1,mon\n2,mon\n3,tue\n");
    assert_eq!(
        folder.pipe(json, "run p.ron - --to - --chunk-bytes 8").ok().out,
        "n,on\n1,mon\n2,mon\n3,tue\n"
    );
}

#[test]
fn entry_points_chain() {
    assert_eq!(
        read(r#"[{"page":1},[{"n":1},{"n":2}]]"#, "/[2][]", &["n", "/[1]/page"]),
        "1,1\n2,1\n"
    );
    assert_eq!(read(r#"{"x":{"n":1},"y":{"n":2}}"#, "/{}", &["#key", "n"]), "x,1\ny,2\n");
    let nested = r#"{"a":[{"k":"p","b":[1,2]},{"k":"q","b":[3]}]}"#;
    assert_eq!(
        read(nested, "/a[]/b[]", &[".", "#via(1)/#index", "#via(1)/k"]),
        "1,1,p\n2,1,p\n3,2,q\n"
    );
}

#[test]
fn typed_entry_points_are_saved_in_the_projects_form() {
    let folder = Folder::with(r#"{"result":{"items":[{"a":1}],"x.y":[[{"b":2}]]},"other":1}"#);
    for (typed, saved) in [
        ("result.items", "/result/items[]"),
        ("$.result.items[*]", "/result/items[]"),
        ("result.x.y", "/result/x.y[]"),
        ("$.result['x.y'][0][*]", "/result/x.y[1][]"),
    ] {
        let project = folder.run(&format!("detect in.json --entry \"{typed}\"")).ok().out;
        assert!(
            project.contains(&format!("path: \"{saved}\"")) && project.contains("\"other\""),
            "{typed}: {project}"
        );
    }
    folder
        .run("detect in.json --entry result.itmes")
        .exits(1)
        .says("did you mean `/result/items[]`?");
}

#[test]
fn types_are_detected() {
    let json = r#"[{"b":true,"i":-4,"d":1.50,"f":1e3,"day":"2031-03-04","t":"10:20:30","dt":"2031-03-04T10:20:30.5","ts":"2031-03-04T10:20:30+05:30","n":null}]"#;
    assert_eq!(
        types(json, ""),
        "b:Boolean i:Integer d:Decimal f:Float day:Date t:Time dt:DateTime ts:Timestamp n:Text"
    );
    assert_eq!(
        types(&format!(r#"[{{"long":{},"places":0.1234567891}}]"#, "9".repeat(39)), ""),
        "long:Text places:Float"
    );
}

#[test]
fn chosen_types_keep_the_sources_spelling() {
    let transactions = r#"(name: "t", fields: [(name: "a", path: "a", type: Integer), (name: "b", path: "b", type: Decimal),
        (name: "c", path: "c", type: Timestamp, format: "epoch_millis"), (name: "d", path: "d", type: Date, format: "%d.%m.%Y"),
        (name: "e", path: "e", type: Json), (name: "f", path: "f", type: Integer, nulls: ["n/a"], trim: true)])"#;
    let json = r#"{"a":29.00,"b":"7.50","c":1930385700123,"d":"04.03.2031","e":{"x": [1, "a b"]},"f":" n/a "}"#;
    let expected = "t:\na,b,c,d,e,f\n29.00,7.50,2031-03-04T10:15:00.123Z,2031-03-04,\"{\"\"x\"\":[1,\"\"a b\"\"]}\",\n";
    assert_eq!(Folder::mapped(json, transactions, "").tables_of("run p.ron", 0), expected);
}

#[test]
fn well_known_dates_never_guess_between_day_and_month() {
    let json = r#"[{"sure":"25/03/2031","us":"03/25/2031","unsure":"03/04/2031","mail":"Tue, 04 Mar 2031 10:00:00 +0100"}]"#;
    assert_eq!(types(json, ""), "sure:Text us:Text unsure:Text mail:Text");
    assert_eq!(
        converted(json, "--parse-dates"),
        "in:\nsure,us,unsure,mail\n2031-03-25,2031-03-25,03/04/2031,2031-03-04T10:00:00+01:00\n"
    );
    Folder::with(json)
        .run("detect in.json --parse-dates")
        .ok()
        .says("Day and month cannot be told apart");
}

#[test]
fn values_that_nothing_reads_are_named_with_counts() {
    let json = r#"{"r":[{"a":1,"new":{"x":1},"l":[1,2,3],"Tx":1},{"a":2,"new":{"x":2},"nothing":null}],"loose":true}"#;
    let folder = Folder::mapped(
        json,
        &format!("(name: \"r\", path: \"/r\", {})", fields(&["a", "l[1]", "gone"])),
        r#"ignore: ["r/T*"]"#,
    );
    let ran = folder
        .run("run p.ron")
        .exits(3)
        .says("/r[]/new/x  2 values")
        .says("/r[]/l[3]  1 value")
        .says("/loose  1 value")
        .says("r.c");
    assert!(!ran.err.contains("Tx") && !ran.err.contains("nothing  "), "{}", ran.err);
    folder.run("run p.ron --on-new-field ignore").ok();
    folder.run("run p.ron --on-new-field fail").exits(1).says("in.json:1:").says("`/r[]/new/x`");
}

#[test]
fn allow_empty_takes_a_list_that_is_left_out_but_not_one_that_is_renamed() {
    let folder =
        Folder::detected(r#"{"messages":[{"id":"a"},{"id":"b"}],"labels":["x"],"size":2}"#);
    folder.run("run p.ron").ok();
    let full = folder.tables();

    for renamed in [r#"{"mails":[{"id":"c"}]}"#, r#"{"mails":{"101":{"id":"c"},"102":{"id":"d"}}}"#]
    {
        folder.write("in.json", renamed).run("run p.ron --allow-empty").exits(1).says("`/mails");
    }
    folder.write("in.json", r#"{"error":{"code":401}}"#);
    for new_fields in ["report", "ignore", "add"] {
        let line = format!("run p.ron --allow-empty --on-new-field {new_fields}");
        folder.run(&line).exits(1).says("the entry point `/messages[]`");
    }
    folder.write("in.json", r#"{"size":0}"#);
    folder.run("run p.ron").exits(1).says("the entry point `/messages[]`").says("`--allow-empty`");
    assert_eq!(folder.tables(), full);

    let tables = folder.tables_of("run p.ron --allow-empty", 0);
    assert!(
        tables.contains("size\n1,0\n") && tables.ends_with("messages:\n_document,id\n"),
        "{tables}"
    );
}

#[test]
fn allow_empty_does_not_excuse_a_missing_list_where_include_would_hide_its_new_name() {
    let folder = Folder::with(r#"{"messages":[{"id":"a"}]}"#);
    folder.run("detect in.json -o p.ron --include messages/id").ok();
    folder.write("in.json", r#"{"mails":[{"id":"b"}]}"#);
    folder.run("run p.ron --allow-empty").exits(1).says("the entry point `/messages[]`");
}
