//! Values that would be easy to change or lose without a word.

use crate::changes::listed;
use crate::support::{Folder, converted, fields};

#[test]
fn a_code_does_not_fit_a_numeric_field_and_a_refresh_makes_it_text() {
    for sample in ["12345", "1.5", "1e-20"] {
        let folder = Folder::detected(format!(r#"[{{"zip":{sample}}}]"#));
        folder.write("in.json", r#"[{"zip":"01234"},{"zip":"+4420794"},{"zip":"75001"}]"#);
        for target in ["a.jsonl", "a.sqlite", "a.parquet", "a.xlsx", "a.csv"] {
            folder.run(&format!("run p.ron --to {target}")).exits(1).says("leading zero");
        }
        assert_eq!(listed(&folder), ["type_too_narrow in zip apply 2"]);
        folder.run("refresh p.ron --apply").ok();
        assert_eq!(folder.tables_of("run p.ron", 0), "in:\nzip\n01234\n+4420794\n75001\n");
    }
}

#[test]
fn a_code_does_not_match_a_number_in_a_filter() {
    let transaction = format!(r#"(name: "t", path: "/[k=7]", {})"#, fields(&["v"]));
    let folder = Folder::mapped(r#"[{"k":"007","v":1},{"k":"7","v":2}]"#, &transaction, "");
    assert_eq!(folder.tables_of("run p.ron", 3), "t:\na\n2\n");
}

#[test]
fn date_formats_read_the_right_value_or_none() {
    let run = |ty: &str, format: &str, text: &str| {
        let field = format!(r#"(name: "v", path: "v", type: {ty}, format: "{format}")"#);
        let transaction = format!(r#"(name: "t", fields: [{field}])"#);
        Folder::mapped(&format!(r#"{{"v":"{text}"}}"#), &transaction, "").run("run p.ron --to -")
    };
    assert_eq!(run("Time", "Hmm", "130").ok().out, "v\n01:30:00\n");
    assert_eq!(
        run("Timestamp", "dd.MM.yyyy HH:mmXXX", "02.05.2031 08:11Z").ok().out,
        "v\n2031-05-02T08:11:00+00:00\n"
    );
    run("Date", "MMddyy", "11224").exits(1).says("does not match the format");
    run("DateTime", "dd/MM/yyyy HH:MM", "02/05/2031 08:11").exits(1).says("`mm` the minute");
    run("Time", "HH:mm:ss", "23:59:60").exits(1);
    run("Time", "HH:mm a", "13:30 AM").exits(1);
}

#[test]
fn lists_are_always_linked_to_their_document() {
    let folder = Folder::detected(r#"{"id":"A","results":[{"v":1}]}"#);
    folder.write("b.json", r#"{"id":"B","results":[{"v":2}]}"#);
    assert_eq!(
        folder.tables_of("run p.ron in.json b.json", 0),
        "document:\n_document,id\n1,A\n2,B\nresults:\n_document,v\n1,1\n2,2\n"
    );
    assert_eq!(
        converted("{\"total\":6,\"items\":[{\"v\":6}]}\n{\"total\":2,\"items\":[{\"v\":2}]}", ""),
        "document:\n_document,total\n1,6\n2,2\nitems:\n_document,v\n1,6\n2,2\n"
    );
}

#[test]
fn an_entry_point_keeps_the_keys_that_it_passes_through() {
    assert_eq!(
        converted(
            r#"{"days":{"2031-01-01":[{"v":1}],"2031-01-02":[{"v":2}]}}"#,
            "--entry '/days{}[]'"
        ),
        "days:\ndays_key,v\n2031-01-01,1\n2031-01-02,2\n"
    );
    assert_eq!(
        converted(
            r#"{"sites":{"north":{"days":{"mon":[{"v":1}]}}}}"#,
            "--entry '/sites{}/days{}[1]'"
        ),
        "days:\nsites_key,days_key,v\nnorth,mon,1\n"
    );
}

#[test]
fn the_order_of_keys_does_not_decide_which_name_gets_a_suffix() {
    let pairs = [
        (r#""ship_to":1"#, r#""ship":{"to":2}"#, "ship_to", "ship_to_2"),
        (r#""id":1"#, r#""ID":2"#, "id", "ID_2"),
    ];
    for (first, second, plain, suffixed) in pairs {
        for members in [format!("{first},{second}"), format!("{second},{first}")] {
            let folder = Folder::detected(r#"[{"no":0}]"#);
            folder.write("in.json", format!(r#"[{{"no":0,{members}}}]"#));
            for line in ["convert in.json", "convert in.json --arrays rows", "run p.ron"] {
                let ran = folder.run(&format!("{line} --to - --format jsonl --on-new-field add"));
                let row: serde_json::Value = serde_json::from_str(&ran.ok().out).unwrap();
                assert_eq!(row, serde_json::json!({"no": 0, plain: 1, suffixed: 2}), "{line}");
            }
        }
    }
    assert_eq!(converted(r#"[{"l":[1],"L":[2]}]"#, ""), converted(r#"[{"L":[2],"l":[1]}]"#, ""));
}

#[test]
fn every_key_gets_a_usable_name() {
    assert_eq!(
        converted(r#"[{"SYS.INPUTFILE":1,"\u0000":2,"\u0001 ":[3]}]"#, ""),
        "blank:\n_parent_id,_index,value\n1,1,3\nin:\n_id,SYS_INPUTFILE,blank\n1,1,2\n"
    );
    assert_eq!(
        converted(r#"[{"sys":{"inputfile":1}}]"#, "--separator ."),
        "in:\nsys_inputfile\n1\n"
    );
}

#[test]
fn a_json_field_is_always_valid_json() {
    let paths = ["tags[]/join(', ')", "#key", "#source", "odd"];
    let fields = paths
        .iter()
        .zip('a'..)
        .map(|(path, name)| format!(r#"(name: "{name}", path: {path:?}, type: Json)"#));
    let transaction = format!(
        r#"(name: "t", path: "/{{}}", fields: [{}])"#,
        fields.collect::<Vec<_>>().join(",")
    );
    let json = r#"{"k\"":{"tags":["a","b"],"odd":[NaN,"\"NaN",-Infinity]}}"#;
    let ran = Folder::mapped(json, &transaction, "").run("run p.ron --to - --format jsonl").ok();
    assert_eq!(
        ran.out.trim(),
        r#"{"a":"a, b","b":"k\"","c":"in.json","d":["NaN","\"NaN","-Infinity"]}"#
    );
}

#[test]
fn a_value_that_an_output_cannot_convert_is_an_error() {
    let transaction =
        r##"(name: "t", fields: [(name: "n", path: "#id", type: Decimal, digits: (1, 0))])"##;
    let folder = Folder::mapped(&"{}".repeat(10), transaction, "");
    folder.run("run p.ron --to a.parquet").exits(1).says("`n` cannot be written");
}

#[test]
fn each_transaction_on_a_list_has_its_own_header() {
    let table = |name: &str, header: &str, paths: &[&str]| {
        format!(r#"(name: "{name}", path: "/rows[]", {header} {})"#, fields(paths))
    };
    let transactions = [
        table("en", r#"header: From("/en[]"),"#, &["city"]),
        table("fr", r#"header: From("/fr[]"),"#, &["ville"]),
        table("plain", "", &["ville", "[1]"]),
    ];
    let json = r#"{"en":["city"],"fr":["ville"],"rows":[["Ghent"]]}"#;
    assert_eq!(
        Folder::mapped(json, &transactions.join(","), "").tables_of("run p.ron", 0),
        "en:\na\nGhent\nfr:\na\nGhent\nplain:\na,b\n,Ghent\n"
    );
}

#[test]
fn a_late_root_value_is_read_in_a_large_document_as_in_a_small_one() {
    let run = |json: &str, path: &str, code| {
        let transaction = format!(r#"(name: "t", path: "/rows[]", {})"#, fields(&["v", path]));
        Folder::mapped(json, &transaction, "").tables_of("run p.ron", code)
    };
    assert_eq!(run(r#"{"a":null,"rows":[{"v":1}],"b":"late"}"#, "/a|b", 0), "t:\na,b\n1,late\n");
    assert_eq!(run(r#"{"a":"early","rows":[{"v":1}],"a":"late"}"#, "/a", 3), "t:\na,b\n1,late\n");
    assert_eq!(run(r#"{"a":{"x":5},"rows":[{"v":1}],"a":[6,7,8,9]}"#, "/a/x", 3), "t:\na,b\n1,\n");
}

#[test]
fn a_root_value_that_no_row_takes_is_left_behind() {
    let folder = Folder::with(r#"{"items":[{"a":1}],"owner":"north"}"#);
    folder.run("detect in.json -o p.ron --arrays rows").ok();
    folder.write("b.json", r#"{"items":[],"owner":"south"}"#);
    assert_eq!(folder.tables_of("run p.ron in.json b.json", 3), "items:\nitems_a,owner\n1,north\n");
    folder.run("run p.ron b.json --to -").exits(3).says("/owner  1 value");
    folder.run("run p.ron in.json b.json --on-new-field fail").exits(1).says("b.json:1:21");
}

#[test]
fn json_lines_may_have_one_line_or_none() {
    let folder = Folder::new();
    folder
        .write("feed.jsonl", r#"{"id":1,"lines":[{"q":2}]}"#)
        .run("detect feed.jsonl -o p.ron")
        .ok();
    let tables = "feed:\n_id,id\n1,1\nlines:\n_parent_id,_index,q\n1,1,2\n";
    assert_eq!(folder.tables_of("run p.ron", 0), tables);
    folder.write("none.jsonl", "").write("none.json", "");
    assert_eq!(folder.tables_of("run p.ron none.jsonl feed.jsonl", 0), tables);
    folder.run("run p.ron none.jsonl").exits(1).says("--allow-empty");
    folder.run("convert none.jsonl --to a.db --mode append").ok();
    folder.run("run p.ron none.json feed.jsonl").exits(1).says("is empty");
}
