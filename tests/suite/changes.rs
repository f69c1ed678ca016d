//! `refresh` and `hoist`.

use serde_json::Value;

use crate::support::Folder;

/// Each change as `kind transaction path action records`.
#[track_caller]
pub fn listed(folder: &Folder) -> Vec<String> {
    let ran = folder.run("refresh p.ron --json");
    let changes: Vec<Value> =
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err));
    ran.exits(if changes.is_empty() { 0 } else { 3 });
    changes
        .iter()
        .map(|it| {
            ["kind", "transaction", "path", "action", "records"]
                .map(|key| it[key].to_string())
                .join(" ")
                .replace('"', "")
        })
        .collect()
}

/// Refreshes from `old` to `new`, and gives the changes and then the tables.
#[track_caller]
fn refreshed(old: &str, new: &str) -> (Vec<String>, String) {
    let folder = Folder::detected(old);
    let project = folder.read("p.ron");
    let changes = listed(folder.write("in.json", new));
    assert_eq!(folder.read("p.ron"), project);
    folder.run("refresh p.ron --apply").ok();
    (changes, folder.tables_of("run p.ron", 0))
}

#[test]
fn new_fields_and_transactions() {
    let (changes, tables) = refreshed(
        r#"{"o":[{"a":1}]}"#,
        r#"{"o":[{"a":1,"d":{"c":"X"},"r":[{"m":2}]},{"a":2,"d":{"c":"Y"}}],"on":5}"#,
    );
    assert_eq!(
        changes,
        [
            "new_transaction document / apply 1",
            "new_field o d/c apply 2",
            "new_transaction o r[] apply 1"
        ]
    );
    assert_eq!(
        tables,
        "document:\n_document,on\n1,5\no:\n_id,_document,a,d_c\n1,1,1,X\n2,1,2,Y\nr:\n_parent_id,_index,m\n1,1,2\n"
    );
}

#[test]
fn types_widen_and_first_values_give_one() {
    let folder = Folder::detected(r#"[{"q":1,"n":null,"d":1.5,"b":true}]"#);
    folder.write("in.json", r#"[{"q":2.75,"n":"2031-03-04","d":0.123456,"b":"yes"}]"#);
    assert_eq!(
        listed(&folder),
        [
            "type_too_narrow in q apply 1",
            "first_values in n apply 1",
            "type_too_narrow in d apply 1",
            "type_too_narrow in b apply 1"
        ]
    );
    folder.run("refresh p.ron --apply").ok();
    folder.run("run p.ron --format parquet").ok();
    assert!(
        ["\"q\", type: Decimal", "\"n\", type: Date)", "\"b\", type: Text"]
            .iter()
            .all(|it| folder.read("p.ron").contains(it))
    );
}

#[test]
fn a_type_that_the_user_chose_is_kept() {
    let folder = Folder::detected(r#"[{"a":"1","b":1}]"#);
    folder.replace("p.ron", "type: Integer", "type: Integer, pinned: true").replace(
        "p.ron",
        "type: Text",
        "type: Integer",
    );
    assert_eq!(
        listed(folder.write("in.json", r#"[{"a":"2","b":1.5},{"a":"n/a","b":1}]"#)),
        ["type_too_narrow in a skip 1", "type_too_narrow in b skip 1"]
    );
}

#[test]
fn one_value_that_becomes_an_array_keeps_its_columns() {
    let (changes, tables) =
        refreshed(r#"[{"i":{"c":"A"}}]"#, r#"[{"i":{"c":"A"}},{"i":[{"c":1},{"c":2}]}]"#);
    assert_eq!(changes, ["shape_changed in i[] apply 1"]);
    assert_eq!(tables, "i:\n_parent_id,_index,c\n1,1,A\n2,1,1\n2,2,2\nin:\n_id,i_c\n1,A\n2,1\n");
}

#[test]
fn renamed_and_missing_fields_are_kept() {
    let (changes, tables) =
        refreshed(r#"[{"method":"card","gift":true}]"#, r#"[{"methodName":"cash"}]"#);
    assert_eq!(changes, ["probably_renamed in method keep_both 1", "not_in_sample in gift keep 0"]);
    assert_eq!(tables, "in:\nmethod,gift,methodName\n,,cash\n");
}

#[test]
fn refresh_takes_other_samples_and_keeps_a_copy_of_comments() {
    let folder = Folder::detected(r#"[{"a":1}]"#);
    folder.write("p.ron", format!("// nightly\n{}", folder.read("p.ron")));
    folder.pipe(r#"{"a":1,"b":2}"#, "refresh p.ron - --apply").ok().says("p.ron.bak");
    assert!(
        folder.read("p.ron").contains("path: \"b\"")
            && folder.read("p.ron.bak").starts_with("// nightly")
    );
}

const CHARGES: &str = r#"[{"c":[{"a":1,"t":["x","y"]},{"a":2,"t":["z"]}]},{"c":[{"a":3}]}]"#;

#[test]
fn a_hoisted_childs_own_children_lose_nothing() {
    let folder = Folder::detected(CHARGES);
    folder.run("hoist p.ron c").ok();
    assert_eq!(
        folder.tables_of("run p.ron", 0),
        "in:\n_id,c_1_a,c_2_a\n1,1,2\n2,3,\nt:\n_parent_id,c_index,_index,value\n1,1,1,x\n1,1,2,y\n1,2,1,z\n"
    );
    folder.run("hoist p.ron t").ok();
    assert_eq!(
        folder.tables_of("run p.ron", 0),
        "in:\n_id,c_1_a,c_2_a,c_1_t_1,c_1_t_2,c_2_t_1,c_2_t_2\n1,1,2,x,y,z,\n2,3,,,,,\n"
    );
}

#[test]
fn a_lower_count_drops_the_extras_and_says_so() {
    let folder = Folder::detected(r#"[{"t":["a","b","c"]},{"t":["d"]}]"#);
    folder.run("hoist p.ron t --count 1").ok().says("2 items");
    assert_eq!(folder.tables_of("run p.ron", 0), "in:\n_id,t_1\n1,a\n2,d\n");
    folder.run("hoist p.ron in").exits(1).says("no parent");
}

#[test]
fn an_extra_item_fails_the_run_until_a_refresh_raises_the_count() {
    let folder = Folder::detected(r#"[{"c":[{"a":1}]}]"#);
    folder.run("hoist p.ron c").ok();
    folder
        .write("in.json", r#"[{"c":[{"a":1,"n":true},{"a":2.5}]}]"#)
        .run("run p.ron")
        .exits(1)
        .says("in.json:1:25")
        .says("2 items, but only 1 hoisted");
    assert!(listed(&folder).contains(&"more_than_hoisted in c[] apply 1".to_owned()));
    folder.run("refresh p.ron --apply").ok();
    assert_eq!(
        folder.tables_of("run p.ron", 0),
        "in:\n_id,c_1_a,c_1_n,c_2_a,c_2_n\n1,1,true,2.5,\n"
    );
}

#[test]
fn a_renamed_entry_point_is_followed() {
    let (changes, tables) = refreshed(r#"{"d":[{"a":1}]}"#, r#"{"e":[{"a":2,"b":3}]}"#);
    assert_eq!(
        (&changes[0][..], &tables[..]),
        ("probably_renamed d /d[] repoint 1", "d:\na,b\n2,3\n")
    );
}

#[test]
fn nested_hoists_are_restored_in_any_order_with_their_flags() {
    let folder = Folder::detected(CHARGES);
    let before = folder
        .replace("p.ron", "\"a\", type: Integer", "\"a\", type: Integer, required: true")
        .read("p.ron");
    for step in ["c", "t", "c --restore", "t --restore"] {
        folder.run(&format!("hoist p.ron {step}")).ok();
    }
    assert_eq!(folder.read("p.ron"), before);
}

#[test]
fn a_lost_entry_point_is_re_pointed_only_to_a_list_that_is_plainly_it() {
    let old = r#"{"m":{"soup":{"steps":[{"d":"boil"}]}}}"#;
    let (_, tables) =
        refreshed(old, r#"{"m":{"cake":{"tools":[{"d":"tin"}],"steps":[{"d":"bake"}]}}}"#);
    assert_eq!(tables, "steps:\nd\nbake\ntools:\nd\ntin\n");
    for unclear in [
        r#"{"m":{"cake":{"tools":[{"d":"tin"}]}}}"#,
        r#"{"m":{"soup":{"tools":[{"d":"pot"}],"tips":[{"d":"stir"}]}}}"#,
        r#"{"m":{"cake":{"steps":[{"d":"bake"}]},"tea":{"steps":[{"d":"brew"}]}}}"#,
    ] {
        let changes = listed(Folder::detected(old).write("in.json", unclear));
        assert!(changes.iter().all(|change| change.contains(" keep_both ")), "{changes:?}");
    }
}

#[test]
fn what_is_no_change_is_not_listed_as_one() {
    let (changes, _) =
        refreshed(r#"[{"n":1,"email":{"S":"a@b"}}]"#, r#"[{"n":1,"colour":{"S":"red"}}]"#);
    assert_eq!(
        changes,
        ["new_field in colour/unwrap() apply 1", "not_in_sample in email/unwrap() keep 0"]
    );
    assert_eq!(refreshed(r#"[{"n":null}]"#, r#"[{"n":"x"}]"#).0, [""; 0]);
}

#[test]
fn with_arrays_as_json_a_new_key_is_one_new_column() {
    for (before, after) in [("", ""), (r#"{"in":"#, "}")] {
        let folder = Folder::with(format!(r#"{before}[{{"a":1}}]{after}"#));
        folder.run("detect in.json -o p.ron --arrays json").ok();
        folder.write("in.json", format!(r#"{before}[{{"a":1,"b":2}}]{after}"#));
        assert_eq!(folder.tables_of("run p.ron --on-new-field add", 0), "in:\na,b\n1,2\n");
        assert_eq!(listed(&folder), ["new_field in b apply 1"]);
    }
}

#[test]
fn after_any_change_of_shape_a_refresh_leads_to_a_run() {
    let cases = [
        (
            "--arrays json",
            r#"[{"t":"x"}]"#,
            r#"[{"t":["x","y"]}]"#,
            "in:\nt,t_2\nx,\"[\"\"x\"\",\"\"y\"\"]\"\n",
        ),
        (
            "--arrays rows",
            r#"{"l":[{"a":1}],"by":"x"}"#,
            r#"{"l":[{"a":1}],"by":["x","y"]}"#,
            "by:\nby\nx\ny\nl:\nl_a,by\n1,x\n",
        ),
        (
            "",
            r#"[{"o":{"l":[1]}}]"#,
            r#"[{"o":{"l":[1],"9f86d081884c7d65":2}}]"#,
            "in:\n_id,o_9f86d081884c7d65\n1,2\nl:\n_parent_id,_index,value\n1,1,1\n",
        ),
    ];
    for (options, old, new, tables) in cases {
        let folder = Folder::with(old);
        folder.run(&format!("detect in.json -o p.ron {options}")).ok();
        folder.write("in.json", new).run("refresh p.ron --apply").ok();
        assert_eq!(folder.tables_of("run p.ron", 0), tables);
    }
}

#[test]
fn an_ignored_object_at_a_deeper_level_of_a_tree_is_no_misfit() {
    let transaction =
        r#"(name: "t", path: "/l[]", recurs: "c[]", fields: [(name: "a", path: "a")])"#;
    let json = r#"{"l":[{"a":1,"c":[{"a":{"x":2}}]}]}"#;
    let folder = Folder::mapped(json, transaction, r#"ignore: ["*/c"]"#);
    assert_eq!(folder.tables_of("run p.ron", 0), "t:\na\n1\n\n");
}

#[test]
fn a_tree_that_starts_at_its_parents_item_ignores_the_same_at_every_level() {
    // `[]` takes an object as one item, so `t` and `outer` share the top of the tree.
    let tree = r#"(name: "t", path: "[]", recurs: "c[]", fields: [(name: "a", path: "a")])"#;
    let outer = format!(
        r#"(name: "outer", path: "/l[]", fields: [(name: "a", path: "a")], children: [{tree}])"#
    );
    let json = r#"{"l":[{"a":1,"x":1,"c":[{"a":2,"x":2,"c":[{"a":3,"x":3}]}]}]}"#;
    let folder = Folder::mapped(json, &outer, r#"ignore: ["l/x"]"#);
    assert_eq!(folder.tables_of("run p.ron", 0), "outer:\na\n1\nt:\na\n1\n2\n3\n");

    folder.write("in.json", r#"{"l":[{"a":1,"c":[{"a":2,"y":2}]}]}"#);
    folder.run("run p.ron").exits(3).says("/l[][]/y  1 value");
}

#[test]
fn a_tree_does_not_lead_through_what_becomes_a_table_of_its_own() {
    let cases = [
        // Only the lower level shows that the keys in `b` are data.
        (r#"{"b":{"k0":{"a":[{"b":{"k0":{"a":1},"k1":{"a":2},"k2":{"a":3}}}]}}}"#, ""),
        (r#"{"b":{"x":{"a":[{"b":{"x":{"a":1},"y":{"a":2}}}]}}}"#, "--keyed b"),
        // At the lower level, `b` is also an array.
        (r#"{"b":{"a":[{"b":{"a":[]}},{"b":[{"a":[1]}]}]}}"#, ""),
    ];
    for (document, options) in cases {
        let folder = Folder::with(format!("[{document}]"));
        folder.run(&format!("detect in.json -o p.ron {options}")).ok();
        folder.run("run p.ron").ok();
    }
}

#[test]
fn a_root_value_without_rows_to_repeat_on_can_be_ignored() {
    let folder = Folder::with(r#"{"items":[{"a":1}],"owner":"Ann","tags":{"x":1}}"#);
    folder.run("detect in.json -o p.ron --arrays rows --keep-json tags").ok();
    folder.write("in.json", r#"{"items":[],"owner":"Bob","tags":{"x":2},"day":5}"#);
    folder.run("run p.ron").exits(3).says("/owner  1 value");
    // Only a person may decide to drop values.
    folder.run("run p.ron --on-new-field add").exits(3).says("/owner  1 value");

    assert_eq!(
        listed(&folder),
        [
            "no_row items owner ignore 1",
            "no_row items tags ignore 1",
            "new_field items day apply 1",
            "no_row items day ignore 1"
        ]
    );
    folder.run("refresh p.ron --apply").ok();
    folder.run("run p.ron").ok();
    assert_eq!(listed(&folder), [""; 0]);

    folder.write("in.json", r#"{"items":[{"a":2}],"owner":"Cy","tags":3,"day":6}"#);
    assert_eq!(folder.tables_of("run p.ron", 0), "items:\nitems_a,owner,tags,day\n2,Cy,3,6\n");
}

#[test]
fn a_lifted_childs_index_may_have_a_name_that_the_hoisted_table_had() {
    let inner =
        r#"(name: "t", path: "t[]", repeats_parent: true, fields: [(name: "t", path: ".")])"#;
    let index = r##"(name: "c_index", path: "#index", type: Integer)"##;
    let child = format!(r#"(name: "c", path: "c[]", fields: [{index}], children: [{inner}])"#);
    let top = format!(r#"(name: "p", fields: [(name: "a", path: "a")], children: [{child}])"#);
    let folder = Folder::mapped(r#"[{"a":1,"c":[{"t":["x"]}]}]"#, &top, "");
    folder.run("hoist p.ron c").ok();
    assert_eq!(folder.tables_of("run p.ron", 0), "p:\na,c_index,t\n1,1,x\n");
}
