//! Lists whose first row names the columns of the others.

use crate::support::Folder;

fn with_header(json: &str, settings: &str) -> Folder {
    let fields = r#"(name: "a", path: "a", key: true), (name: "b", path: "b", type: Integer)"#;
    let transaction =
        format!(r#"(name: "t", path: "/rows[]", header: FirstRow, fields: [{fields}])"#);
    Folder::mapped(json, &transaction, settings)
}

#[test]
fn a_first_item_that_is_no_array_is_a_row() {
    for options in ["", "--chunk-bytes 1"] {
        let line = format!("run p.ron --to - {options}");
        let objects = with_header(r#"{"rows":[{"a":"x","b":1},{"a":"y","b":2}]}"#, "");
        assert_eq!(objects.run(&line).ok().out, "a,b\nx,1\ny,2\n");
        let mixed = with_header(r#"{"rows":[{"a":"a","b":1},["y",2]]}"#, "");
        mixed.run(&line).exits(1).says("its header is missing");
    }
}

#[test]
fn a_list_that_comes_twice_never_takes_the_others_header() {
    let twice = |second: &str| {
        with_header(&format!(r#"{{"rows":[["a","b"],["x",1]],"rows":{second}}}"#), "")
    };
    let expected = "a,b\nx,1\ny,2\n";
    let swapped = twice(r#"[["b","a"],[2,"y"]]"#);
    assert_eq!(swapped.run("run p.ron --to -").ok().out, expected);
    swapped.run("run p.ron --chunk-bytes 1").exits(1).says("`/rows` twice, with different headers");
    let alike = twice(r#"[["a", "b"],["y",2]]"#);
    assert_eq!(alike.run("run p.ron --to - --chunk-bytes 1").ok().out, expected);
}

#[test]
fn a_reject_names_its_key_and_counts_no_header() {
    let settings = r#"on_error: Reject, rejects: "bad.jsonl""#;
    let folder = with_header(r#"{"rows":[["a","b"],["x","one"],["y",2]]}"#, settings);
    folder.run("run p.ron").exits(3);
    assert!(folder.read("bad.jsonl").contains(r#""keys":{"a":"x"}"#));

    let child = r#"(name: "l", path: "l[]", header: FirstRow, fields: [(name: "a", path: "a")])"#;
    let parent = format!(
        r#"(name: "t", fields: [(name: "n", path: "n", type: Integer)], children: [{child}])"#
    );
    let folder = Folder::mapped(r#"[{"n":"x","l":[["a"],[1]]}]"#, &parent, settings);
    folder.run("run p.ron --report r.json").exits(3);
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert_eq!(report["transactions"][1]["rejected"], 1);
}
